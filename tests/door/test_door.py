"""The exit button, the contact, alarms, lockdown and the panel."""

import sqlite3
from contextlib import closing

import pytest

from appliance.access.alarms import Switch
from appliance.access.records import Outcome
from appliance.access.settings import PanelSettings
from appliance.errors import HandgateError
from appliance.store.home import CONFIG, DATABASE
from appliance.terminal.messages import PanelGranted
from appliance.terminal.prompts import Prompt
from tests.door.unit import BOSS, NEWCOMER, OWNER, card


def test_the_door_locks_as_soon_as_it_shuts(unit):
    unit.visit("42", OWNER).wait(1).open_door().wait(1.5).shut_door().wait(5)
    assert unit.history("relay", "aux_1") == {"relay": [(0, 2.5)]}
    assert unit.open_door().outcomes == ["accepted", "forced"]


def test_the_exit_button_unlocks_quietly(unit):
    unit.press_exit().wait(1).open_door().wait(6).shut_door().wait(20)
    assert (unit.history(), unit.outcomes) == ({"relay": [(0, 4)]}, ["exit request"])


def test_a_handle_switch_only_excuses_the_opening(unit_with):
    unit = unit_with(door={"exit_unlocks": False})
    assert unit.press_exit().wait(1).open_door().wait(5).shut_door().history() == {}


def test_an_exit_button_that_sticks_unlocks_once_and_never_at_a_start(unit):
    assert unit.switch(Switch.EXIT, True).wait(20).history() == {"relay": [(0, 4)]}
    assert unit.restart(reboot=True).wait(5).history() == {}


def test_an_exit_button_that_sticks_is_reported_and_excuses_no_forced_door(unit):
    unit.switch(Switch.EXIT, True).wait(60, tick=1).open_door()
    assert unit.outcomes == ["exit request", "exit stuck", "forced"]


def test_an_exit_switch_that_keeps_closing_unlocks_for_a_minute_only_until_it_pauses(unit):
    for _ in range(50):
        unit.press_exit().wait(3, tick=0.5)
    assert unit.history("relay") == {"relay": [(0, 61)]}
    assert unit.outcomes == ["exit request"] * 20 + ["exit stuck"]
    assert unit.wait(4).press_exit().is_unlocked


def test_a_crowd_can_go_on_leaving(unit):
    for _ in range(50):
        assert unit.press_exit().is_unlocked
        unit.open_door().wait(2, tick=1).shut_door().wait(1, tick=1)
    assert {*unit.outcomes} == {"exit request"}


def test_a_press_at_the_end_of_an_unlock_gets_its_own_four_seconds(unit):
    assert unit.press_exit().wait(3.9).press_exit().wait(9).history() == {"relay": [(0, 7.9)]}


def test_a_forced_door_raises_one_alarm_however_it_rattles(unit):
    for _ in range(5):
        unit.open_door().wait(0.5).shut_door().wait(0.5)
    assert unit.wait(20).history() == {"aux_1": [(0, 14)]}
    assert unit.outcomes == ["forced", "alarm ended"]


def test_a_door_that_is_held_open_beeps_until_it_is_shut(unit_with):
    unit = unit_with(door={"held_open_seconds": 5})
    unit.press_exit().open_door().wait(6.4)
    assert unit.prompt is Prompt.CLOSE_THE_DOOR
    assert unit.shut_door().wait(3).history() == {
        "relay": [(0, 4)],
        "aux_1": [(5, 6.4)],
        "red": [(5, 5.25), (5.5, 5.75), (6, 6.25)],
        "buzzer": [(5, 5.2), (6, 6.2)],
    }
    assert unit.outcomes == ["exit request", "held open", "alarm ended"]


def test_a_door_that_is_open_at_a_start_was_not_forced_but_may_be_held(unit):
    unit.press_exit().open_door().restart(reboot=True)
    assert (unit.wait(31, tick=1).outcomes, unit.history("relay")) == (["held open"], {})


def test_opening_the_case_suspends_entry_until_an_administrator_clears_it(unit):
    unit.visit("42", OWNER).wait(1).switch(Switch.TAMPER, True).switch(Switch.TAMPER, False)
    assert unit.wait(20).history("relay", "aux_1") == {"relay": [(0, 1)], "aux_1": [(1, 11)]}
    assert unit.screen == (Prompt.SUSPENDED, "The case has been opened")
    unit.restart(reboot=True).visit("42", OWNER).visit("1", BOSS)
    assert (unit.outcomes, unit.history("relay")) == (["refused"] * 2, {})
    assert unit.press_exit().is_unlocked
    assert unit.skip(5).sign_in().keys("10#1*").visit("42", OWNER).is_unlocked


def test_a_case_that_is_opened_again_at_once_or_while_off_counts(unit):
    unit.switch(Switch.TAMPER, True).switch(Switch.TAMPER, False).order(Outcome.ALL_CLEAR)
    unit.switch(Switch.TAMPER, True).switch(Switch.TAMPER, False)
    assert not unit.visit("42", OWNER).is_unlocked
    unit.order(Outcome.ALL_CLEAR).found.add(Switch.TAMPER)
    assert not unit.restart().switch(Switch.TAMPER, False).visit("42", OWNER).is_unlocked


def test_leaving_and_alarms_wait_for_no_journal_and_are_recorded_afterwards(unit):
    unit.home.database.wait_at_most(0)
    with closing(sqlite3.connect(unit.folder / DATABASE)) as other:
        other.execute("BEGIN IMMEDIATE")
        unit.switch(Switch.TAMPER, True).switch(Switch.TAMPER, False).press_exit()
    assert unit.history("relay", "aux_1") == {"relay": [(0, None)], "aux_1": [(0, None)]}
    assert unit.visit("42", OWNER).prompt is Prompt.REFUSED
    assert sorted(unit.skip(2).outcomes) == ["exit request", "refused", "tamper"]


def test_tamper_outlasts_a_power_cut_that_comes_before_it_is_recorded(unit):
    unit.home.database.wait_at_most(0)
    with closing(sqlite3.connect(unit.folder / DATABASE)) as other:
        other.execute("BEGIN IMMEDIATE")
        unit.switch(Switch.TAMPER, True).switch(Switch.TAMPER, False).close()
    assert not unit.restart(reboot=True).visit("42", OWNER).is_unlocked
    assert unit.order(Outcome.ALL_CLEAR).restart().visit("42", OWNER).is_unlocked


def test_a_lockdown_locks_at_once_and_admits_only_administrators(unit):
    unit.visit("42", OWNER).wait(1).order(Outcome.LOCKDOWN)
    assert unit.history("relay") == {"relay": [(0, 1)]}
    assert unit.restart(reboot=True).visit("42", OWNER).screen == (Prompt.REFUSED, "Lockdown")
    unit.visit("1", BOSS).wait(5).press_exit().wait(5).order(Outcome.ALL_CLEAR).visit("42", OWNER)
    assert unit.history("relay") == {"relay": [(0, 4), (5, 9), (10, None)]}


def test_a_lockdown_switch_holds_while_it_is_on(unit):
    unit.switch(Switch.LOCKDOWN, True).order(Outcome.ALL_CLEAR)
    assert not unit.visit("42", OWNER).is_unlocked
    assert unit.switch(Switch.LOCKDOWN, False).visit("42", OWNER).is_unlocked


def test_auxiliary_outputs_follow_whatever_they_are_given(unit_with):
    unit = unit_with(door={"aux_1": ["aux input", "locked out"], "alarm_seconds": 2})
    unit.switch(Switch.AUX, True).wait(3).switch(Switch.AUX, False).keys("A").wait(2)
    for _ in range(3):
        unit.visit("9", OWNER)
    assert unit.wait(3).history("aux_1", "aux_2", "aux_3", "relay") == {
        "aux_1": [(0, 3), (5, 7)],
        "aux_3": [(3, 4)],
    }


def test_no_restart_moves_the_relay(unit):
    for reboot in (False, True):
        unit.visit("42", OWNER).close()
        assert unit.restart(reboot).wait(10).history() == {}


def test_a_panel_gets_the_id_as_a_card_or_the_card_as_it_was_shown(unit_with):
    unit = unit_with(panel={"facility": 137}).add("52078", NEWCOMER).change("42", card="9:8")
    shown = card(8, facility=9, bits=37)
    assert unit.visit("52078", OWNER).send(shown).keys("*").pins.sent == []
    unit.visit("52078", NEWCOMER).send(shown).place(OWNER)
    assert unit.pins.sent == [f"{51615453:026b}", shown.bits]
    assert (unit.prompt, unit.history("relay")) == (Prompt.SENT, {})
    assert unit.send(PanelGranted()).prompt is Prompt.ACCEPTED
    assert unit.skip(3).send(PanelGranted()).prompt is Prompt.READY


def test_an_id_that_does_not_fit_the_panel_is_refused_and_never_cut_short(unit):
    unit.add("65578", NEWCOMER)  # 42, in sixteen bits
    with (unit.folder / CONFIG).open("a") as config:
        config.write("[panel]\nfacility = 1\n")
    unit.restart().visit("65578", NEWCOMER)
    assert (unit.pins.sent, unit.reasons) == ([], ["the ID does not fit the panel"])
    with pytest.raises(HandgateError, match="up to 65535"):
        unit.add("65536")
    assert unit.sign_in().keys("1#70000#").prompt is Prompt.NOT_DONE
    with pytest.raises(ValueError, match="at most 255"):
        PanelSettings(facility=256)


def test_a_panel_that_is_down_is_out_of_order(unit_with):
    unit = unit_with(panel={"facility": 1})
    unit.pins.fault = "not polling"
    assert unit.visit("42", OWNER).prompt is Prompt.FAULT
    assert (unit.records[-1].details, unit.pins.sent) == ({"cause": "not polling"}, [])


def test_each_start_begins_an_epoch_since_the_folder_may_be_a_copy(unit):
    unit.press_exit().restart().press_exit()
    before, after = [*unit.shell.journal.entries()][-2:]
    assert before.epoch != after.epoch
