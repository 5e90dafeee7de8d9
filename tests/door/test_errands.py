"""What the terminal does for the console."""

from contextlib import closing

import pytest

from appliance.access.person import Level, Side
from appliance.errors import HandgateError
from appliance.terminal.messages import Errand
from appliance.terminal.prompts import Prompt
from tests.door.unit import NEWCOMER, OWNER, STRANGER, Unit

BY = "console user ada"


@pytest.fixture
def new(tmp_path, millimetres):
    yield (unit := Unit(tmp_path, millimetres))
    unit.close()


def begin(unit, typed_id, hand=Side.RIGHT):
    unit.keeper.begin(Errand(BY, unit.person(typed_id), hand, "1357"))
    return unit


def test_enrolling_again_replaces_the_hand(new):
    begin(new.staffed(), "42", Side.LEFT).keys("1357#1").place_and_lift(*[NEWCOMER] * 5)
    assert (new.keeper.errand.answer, new.person("42").hand) == ("Enrolled: 42", Side.LEFT)
    assert not new.visit("42", OWNER).is_unlocked
    assert new.visit("42", NEWCOMER).is_unlocked


@pytest.mark.parametrize(
    ("spoil", "answer"),
    [
        (
            lambda x: x.keys("1#"),
            "Not enrolled: Wrong code: start again",
        ),  # as whoever comes next would
        (lambda x: x.skip(90), "Not enrolled: Timed out or cancelled"),
        (lambda x: x.keys("1357#2"), "Not enrolled: Consent was not given"),
        (lambda x: x.keys("1357#1").place_and_lift(STRANGER).keeper.cancel_errand(), "Cancelled"),
        (
            lambda x: x.keys("1357#1").change("42", level=Level.ADMINISTRATOR),
            "Not enrolled: Their details were changed meanwhile",
        ),
    ],
)
def test_an_enrolment_that_goes_wrong_leaves_the_old_hand(new, spoil, answer):
    spoil(begin(new.staffed(), "42"))
    new.place_and_lift(*[STRANGER] * 5)
    assert (new.keeper.errand.answer, "enrolled" in new.outcomes) == (answer, False)
    assert new.visit("42", OWNER).is_unlocked


def test_it_never_cuts_into_a_visit_and_a_late_cancel_ends_none(new):
    begin(new.staffed(), "42").keys("*").keys("42#")
    with pytest.raises(HandgateError, match="someone is using the terminal"):
        begin(new, "42")
    new.keeper.cancel_errand()
    assert new.place(OWNER).is_unlocked


@pytest.mark.parametrize(
    ("level", "is_still_open"), [(Level.USER, True), (Level.ADMINISTRATOR, False)]
)
def test_enrolling_an_administrator_closes_the_inside_buttons_offer(new, level, is_still_open):
    begin(new.add("1", level=level), "1").keys("1357#1" + "2468#2468#" * bool(level))
    assert new.place_and_lift(*[OWNER] * 5).prompt is Prompt.ENROLLED
    assert new.home.invitation.stands(new.clock.stamp()) is is_still_open


@pytest.mark.parametrize(("whom", "keys"), [(None, "49#"), (None, "B49#"), ("42", "B49#")])
def test_whoever_comes_to_punch_during_a_practice_or_before_the_code_does(
    tmp_path, millimetres, whom, keys
):
    with closing(Unit(tmp_path, millimetres, serves="clock", visit={"duress_digit": 9})) as unit:
        unit.staffed().add("49", NEWCOMER).keeper.begin(
            Errand(BY, whom and unit.person(whom), code="1357")
        )
        assert unit.keys(keys).place(NEWCOMER).prompt is Prompt.PUNCHED_IN
        assert (unit.keeper.errand.answer, "duress" in unit.outcomes) == ("Cancelled", False)


def test_only_an_administrator_is_shown_a_console_code(new):
    new.staffed().add("5", NEWCOMER, "1111", level=Level.ENROLLER)
    assert new.sign_in("5", NEWCOMER, "1111").keys("19#").screen == (
        Prompt.NOT_DONE,
        "No authority",
    )
    prompt, code = new.keys("**").sign_in().keys("19#").screen
    assert prompt is Prompt.CONSOLE_CODE
    new.shell.console_codes.check(code, new.clock.stamp())
    with pytest.raises(HandgateError, match="code is wrong"):
        new.restart(reboot=True).shell.console_codes.check(code, new.clock.stamp())


def test_counts_wait_until_the_terminal_is_at_rest_and_a_stranger_flags_the_id(new):
    new.staffed().visit("42", OWNER)
    assert not new.shell.health.totals()
    for _ in range(3):
        new.visit("42", STRANGER)
    new.visit("404", STRANGER).skip(5)
    assert new.shell.health.totals() == {"measured": 5, "matched": 1, "rejected": 3}
    assert [*new.shell.health.concerns("", 9)] == [new.person("42").uuid]
