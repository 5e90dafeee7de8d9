"""People, schedules and door groups, changed at doors that cannot always hear each other."""

import random
import shutil
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from appliance.access.records import Outcome, Record
from appliance.access.rules import Refusal
from appliance.access.stamp import ClockSource, Stamp
from appliance.errors import HandgateError
from appliance.links.site import directory
from appliance.links.site.joining import site_settings
from appliance.links.site.session import site_session
from appliance.matching.template import Template
from appliance.store import retention
from tests.acts import ACT, enrol
from tests.pi.bench import until


@pytest.fixture
def enrol_at(millimetres):
    def at(door, typed_id, hand):
        with door.opened() as home:
            enrol(home, typed_id, Template.of([millimetres(hand)]))

    return at


def hand_at(door, typed_id):
    with door.opened() as home:
        template = home.templates.of(home.people.ever_with_id(typed_id)[-1])
        return template and template.millimetres.tolist()


def refusal(door, typed_id):
    with door.opened() as home:
        return home.rules.refusal(home.people.with_id(typed_id), ACT.stamp, None)


def test_a_person_arrives_whole_and_the_server_can_read_none_of_it(
    site, doors, enrol_at, millimetres
):
    front, back = doors
    front("schedules", "set", "Nightshift", "daily 22:00-06:00")
    details = ("--card", "137:52078", "--schedule", "nightshift", "--valid-until", "2040-01-01")
    front("people", "set", "7", *details, "--pin", input="864213\n")
    enrol_at(front, "7", 1)
    site.settle()
    assert back("people", "list").stdout == front("people", "list").stdout
    assert hand_at(back, "7") == millimetres(1).tolist()
    with back.opened() as home:
        assert (person := home.people.with_id("7")).pin == home.people.pin_digest(
            person.uuid, "864213"
        )
    tables = site.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'handgate'")
    held = repr([site.sql(f"SELECT * FROM handgate.{name}") for (name,) in tables])
    hand = repr(millimetres(1)[:3].astype(np.float32).tobytes())[2:-1]
    assert person.uuid in held
    for secret in ("Jackson", "52078", "ightshift", hand, site.key.read_text().strip()):
        assert secret not in held


def test_changes_to_different_details_are_both_kept(site, doors):
    front, back = doors
    front("people", "set", "7", "--name", "Mary W. Jackson")
    back("people", "set", "7", "--card", "1:2")
    back.sync_overtaken(front, "put_records")
    site.settle()
    for door in doors:
        assert (door.person("7").name, door.person("7").card) == ("Mary W. Jackson", "1:2")
        assert door.events("--outcome", "overruled") == []


@pytest.mark.parametrize("is_first", [True, False])
def test_of_two_changes_to_one_detail_the_stricter_stands_or_else_the_first(site, doors, is_first):
    strict, other = doors if is_first else doors[::-1]
    strict("people", "set", "7", "--valid-until", "2030-01-01", "--name", "Strict")
    other("people", "set", "7", "--valid-until", "2040-01-01", "--name", "Other")
    site.settle()
    for door in doors:
        assert door.person("7").valid_until == date(2030, 1, 1)
        assert door.person("7").name == ("Strict" if is_first else "Other")
        assert [x["lost"] for x in door.events("--outcome", "overruled")] == [
            "name, valid until 2040-01-01"
        ]


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("word", ["remove", "withdraw"])
def test_a_removal_or_withdrawal_wins_over_an_enrolment(site, doors, enrol_at, word, is_first):
    remover, other = doors if is_first else doors[::-1]
    remover("people", word, "7")
    other("people", "set", "7", "--card", "1:2")
    enrol_at(other, "7", 1)
    site.settle()
    for door in (*doors, site.door("new")):
        assert hand_at(door, "7") is None
        assert (door.person("7") is None) == (word == "remove")


def test_a_forgotten_name_is_not_brought_back_by_a_plain_removal(site, doors):
    front, back = doors
    uuid = front.person("7").uuid
    front("people", "remove", "7", "--forget")
    back("people", "remove", "7")
    site.settle()
    for door in (*doors, site.door("new")):
        with door.opened() as home:
            assert (home.people.was_ever_known(uuid), home.people.name_of(uuid)) == (True, "")


def test_an_old_backup_undoes_nothing_even_with_changes_that_it_had_not_sent(site, doors, enrol_at):
    front, back = doors
    enrol_at(back, "7", 1)
    back("people", "set", "0042", "--card", "1:2")
    back.back_up()
    site.settle()
    front("people", "remove", "7")
    front("people", "set", "0042", "--card", "none")
    site.settle()
    assert back.restore().person("7")
    site.settle()
    for door in doors:
        assert (door.person("7"), hand_at(door, "7"), door.person("0042").card) == (None,) * 3


def test_what_a_restore_set_aside_still_reaches_the_site(site, doors):
    _, back = doors
    back.back_up()
    back.punch("03-03 08:00 in, 03-03 16:00 out")("people", "remove", "7")
    back.restore().sync()
    site.settle()
    for door in doors:
        assert (door.person("7"), door.hours) == (None, {"03-03": "8.00"})


def test_a_backups_unsent_changes_give_way_to_those_that_followed_them(site, doors):
    _, back = doors
    back("people", "disable", "7")
    site.settle()
    back("people", "enable", "7")
    back("people", "set", "7", "--card", "1:2")
    back.back_up()
    back("people", "disable", "7")
    back("people", "set", "7", "--card", "1:3")
    back.restore()
    site.settle()
    assert [(x.person("7").enabled, x.person("7").card) for x in doors] == [(False, "1:3")] * 2


def test_a_restore_lifts_no_lockdown_and_an_old_all_clear_ends_no_new_one(site, doors):
    def suspended():
        return back.sync().lines("door", "status")[0]["suspended"]

    _, back = doors
    back.back_up()
    back("door", "lockdown")
    back.restore()
    assert suspended() == "lockdown"
    back("door", "clear")
    assert suspended() is None
    back.restore()("door", "lockdown")
    assert suspended() == "lockdown"


def test_a_slip_in_the_settings_holds_up_no_removal_and_misses_no_rule(site, doors):
    front, back = doors
    config = (path := back.home / "config.toml").read_text()
    front.configure(daily_overtime_hours=8.0)("people", "remove", "7")
    front.sync()
    with back.opened() as home, site_session(home, site_settings(home)) as session:
        path.write_text("slip")
        session.finish()
        assert home.people.with_id("7") is None
    path.write_text(config)
    site.settle()
    for door in doors:
        assert "daily_overtime_hours = 8.0" in (door.home / "config.toml").read_text()


def test_the_site_is_kept_up_even_if_the_settings_are_broken_at_the_start(doors):
    front, back = doors
    front("people", "remove", "7")
    front.sync()
    with back.opened() as home:
        (back.home / "config.toml").write_text("slip")
        with back.linked():
            until(lambda: home.people.with_id("7") is None, 20)


def test_someone_whom_a_merge_has_left_with_impossible_dates_is_out_and_can_be_disabled(
    site, doors
):
    front, back = doors
    front("people", "set", "7", "--valid-from", "2031-01-01")
    back("people", "set", "7", "--valid-until", "2030-01-01")
    site.settle()
    assert refusal(front, "7")
    front("people", "disable", "7")
    assert not front.person("7").enabled


def test_a_removal_does_not_wait_behind_a_backlog_at_either_end(site, doors, monkeypatch):
    front, back = doors
    monkeypatch.setattr(directory, "BATCH", 5)
    rows = "id,name\n" + "".join(f"{n},Person {n}\n" for n in range(100, 160))
    front.load(rows)
    front.sync()("people", "disable", "159")
    front.sync().load(rows.replace("Person", "Someone"))
    front("people", "remove", "7")
    for door in doors:
        with door.opened() as home, site_session(home, site_settings(home)) as session:
            assert session.turn()
    assert (back.person("7"), back.person("159").enabled) == (None, False)
    assert len(back.people()) < 10


def test_an_id_and_a_card_given_twice_stay_with_the_first_and_nobody_is_lost(site, doors):
    front, back = doors
    front("people", "add", "50", "--name", "First", "--card", "1:2")
    back("people", "add", "050", "--name", "Second", "--card", "1:2")
    back.punch("03-03 08:00 in, 03-03 16:00 out", "050")
    back.sync_overtaken(front, "put_records")
    site.settle()
    for door in doors:
        assert (door.person("50").name, door.person("50").card) == ("First", "1:2")
        assert (door.person("050-2").name, door.person("050-2").card) == ("Second", None)
        assert [(x["id"], x["hours"]) for x in door.days()] == [("050-2", "8.00")]
        assert [x["lost"] for x in door.events("--outcome", "overruled")] == ["ID", "card"]
    front("people", "renumber", "050-2", "51")
    site.settle()
    assert back.person("51").name == "Second"


def test_a_card_that_changes_hands_is_no_clash_in_whatever_order_it_arrives(site, doors):
    front, back = doors
    front("people", "set", "7", "--card", "1:2")
    site.settle()
    front("people", "set", "7", "--card", "1:3")
    front("people", "set", "0042", "--card", "1:2")
    front.sync()("people", "set", "7", "--name", "Later")
    site.settle()
    assert back.people("card") == front.people("card") == {"7": "1:3", "0042": "1:2"}
    assert back.events("--outcome", "overruled") == []


def test_a_lost_answer_costs_no_later_change(site, doors, enrol_at):
    front, back = doors
    front("people", "add", "50", "--name", "Before")
    front.wire.lose_the_answer_to(b"put_records")
    with pytest.raises(HandgateError, match="the site's database"):
        front.sync()
    assert back.sync().person("50").name == "Before"
    front("people", "set", "50", "--name", "After")
    enrol_at(front, "50", 1)
    site.settle()
    assert (back.person("50").name, bool(hand_at(back, "50"))) == ("After", True)


def test_each_door_lets_its_own_template_follow_the_hand(site, doors, enrol_at, millimetres):
    front, back = doors
    enrol_at(front, "7", 1)
    site.settle()
    with back.opened() as home:
        uuid = home.people.with_id("7").uuid
        home.templates.adapt(uuid, replace(home.templates.of(uuid), millimetres=millimetres(1, 1)))
    back("people", "set", "7", "--name", "Renamed")
    site.settle()
    assert hand_at(back, "7") == millimetres(1, 1).tolist()
    assert hand_at(front, "7") == hand_at(site.door("new"), "7") == millimetres(1).tolist()


def test_no_door_destroys_a_template_that_may_be_in_use_at_another(site, doors, enrol_at):
    def overdue_at(door):
        with door.opened() as home:
            home.database.change("UPDATE terminal SET swept = ?", str(later.date()))
            return [*retention.overdue(home.database, home.settings.privacy, later.date(), 9)]

    (front, back), later = doors, datetime.now(UTC) + timedelta(2000)
    for number, typed_id in enumerate(("7", "0042")):
        enrol_at(front, typed_id, number)
    site.settle()
    with back.opened() as home:
        retention.advance(home.database, date.today())  # which dates what an unset clock enrolled
    with front.opened() as home:
        used = Record(Outcome.ACCEPTED, front.person("7").uuid)
        home.journal.append(used, Stamp(later, ClockSource.NTP, "boot", 1.0))
    site.settle()
    assert overdue_at(back) == []  # for all that it knows, it has been cut off for years
    with back.opened() as home:
        home.membership.note(heard=int(later.timestamp()))
    assert overdue_at(back) == []  # or another door has been
    with back.opened() as home:
        home.membership.note(complete_until=int(later.timestamp()))
    assert overdue_at(back) == [back.person("0042").uuid]


def test_schedules_are_shared_but_unlock_only_the_door_that_was_told_to(site, doors):
    front, back = doors
    front("schedules", "set", "Open", "Mon-Fri 08:00-18:00", "--unlocks")
    front("holidays", "add", "2030-12-25", "2030-12-26")
    site.settle()
    assert [x["unlocks"] for x in back.lines("schedules", "list")] == [False]
    back("schedules", "set", "open", "Mon-Fri 09:00-17:00")
    back("holidays", "remove", "2030-12-26")
    site.settle()
    [schedule] = front.lines("schedules", "list")
    assert (schedule["hours"], schedule["unlocks"]) == ("Mon-Fri 09:00-17:00", True)
    assert [x["date"] for x in front.lines("holidays", "list")] == ["2030-12-25"]


def test_door_groups_confine_and_restrict(site, doors):
    front, back = doors
    with pytest.raises(HandgateError, match="no door is named vault"):
        front("door-groups", "set", "Treasury", "vault", "--restricted")
    front("door-groups", "set", "Treasury", "Vault", "--restricted", "--ahead")
    front("door-groups", "set", "Visitors", "front")
    front.load(
        "id,name,Door groups\n7,,visitors\n8,Cashier,TREASURY\n9,Auditor,Visitors; Treasury\n"
    )
    site.settle()
    site.door("vault")
    admitted = [[x for x in ("0042", "7", "8", "9") if not refusal(door, x)] for door in site.doors]
    assert admitted == [["0042", "7", "8", "9"], ["0042", "8"], ["8", "9"]]
    with pytest.raises(HandgateError, match=r"people have the door group Visitors \(2\)"):
        back("door-groups", "remove", "visitors")


@pytest.mark.parametrize("is_first", [True, False])
def test_a_restricted_group_that_was_taken_away_is_not_kept_by_another_edit(site, doors, is_first):
    strict, other = doors if is_first else doors[::-1]
    strict("door-groups", "set", "IT", "back", "--restricted")
    strict("door-groups", "set", "Visitors", "front")
    strict("people", "set", "7", "--door-groups", "IT")
    site.settle()
    strict("people", "set", "7", "--door-groups", "none")
    other("people", "set", "7", "--door-groups", "IT", "--door-groups", "Visitors")
    assert other.person("7").door_groups == "IT,Visitors"
    site.settle()
    assert [door.person("7").door_groups for door in doors] == ["Visitors"] * 2


def test_a_group_or_schedule_that_was_removed_as_it_was_given_admits_nobody(site, doors):
    front, back = doors
    front("door-groups", "set", "Visitors", "front")
    front("schedules", "set", "Any", "daily 00:00-24:00")
    site.settle()
    front("door-groups", "remove", "Visitors")
    front("schedules", "remove", "Any")
    back("people", "set", "7", "--door-groups", "Visitors")
    back("people", "set", "0042", "--schedule", "Any")
    site.settle()
    for door in doors:
        assert refusal(door, "7") is Refusal.OTHER_DOORS
        assert refusal(door, "0042") in (Refusal.OUT_OF_HOURS, Refusal.NO_CLOCK)


def test_a_lockdown_is_one_doors(site, doors):
    front, back = doors
    front("door", "lockdown")
    site.settle()
    assert back.lines("door", "status")[0]["suspended"] is None
    back("door", "clear")
    site.settle()
    assert front.lines("door", "status")[0]["suspended"] == "lockdown"


@pytest.mark.parametrize("seed", range(3))
def test_doors_agree_whatever_happens_in_whatever_order(site, seed, enrol_at):
    draw, doors, removed = random.Random(seed), [site.door(x) for x in "abc"], set()
    for step in range(120):
        door, typed_id = draw.choice(doors), str(draw.randrange(1, 5))
        card, day = f"1:{draw.randrange(1, 4)}", f"2025-03-{draw.randrange(3, 6):02}"
        was = door.person(typed_id)
        with suppress(HandgateError):
            match draw.randrange(15):
                case 0 | 1:
                    door("people", "add", typed_id, "--name", f"Person {step}")
                case 2:
                    door("people", "set", typed_id, "--card", draw.choice([card, "none"]))
                case 3:
                    door("people", draw.choice(["disable", "enable", "withdraw"]), typed_id)
                case 4:
                    door("people", "remove", typed_id)
                    removed.add(was.uuid)
                case 5:
                    enrol_at(door, typed_id, step)
                case 6:
                    door.punch(f"{day[5:]} 08:{step % 60:02} in, {day[5:]} 16:00 out", typed_id)
                case 7:
                    door("holidays", draw.choice(["add", "remove"]), day)
                case 8:
                    door.wire.snap_after(draw.randrange(1500, 6000))
                    door.sync()
                case 9:
                    door.wire.lose_the_answer_to(draw.choice([b"put_records", b"add_events"]))
                    door.sync()
                case 10 if (door.folder / "copy").exists():  # as when an SD card's image is used
                    shutil.rmtree(door.sync().home)
                    (door.folder / "copy").rename(door.home)
                case 10:
                    shutil.copytree(door.home, door.folder / "copy")
                case 11 if site.copy:
                    site.go_back_to_the_copy()
                case 11:
                    site.keep_a_copy()
                case _:
                    door.sync()
    for door in doors:
        door.wire.snap_after(None)
        door.wire.lose_the_answer_to(None)
    site.settle()
    site.settle()
    states = []
    for door in (*doors, site.door("new")):
        with door.opened() as home:
            assert not any(map(home.people.with_uuid, removed))
            hands = {uuid: x.enrolled.tolist() for uuid, x in home.templates}
            assert [*home.journal.faults()] == []
        days = sorted((x["id"], x["name"], x["date"], x["hours"]) for x in door.days())
        states.append((door("people", "list").stdout, door("holidays", "list").stdout, hands, days))
    assert states == [states[0]] * 4
    site.settle()
    assert [door.keys for door in site.doors] == [site.keys] * 4
