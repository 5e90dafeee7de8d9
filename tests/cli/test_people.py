"""People, schedules and events from the shell."""

import json
import subprocess
import sys
import zipfile
from dataclasses import replace
from datetime import datetime

import pytest
from openpyxl import Workbook

from appliance.access.records import Outcome, Record
from appliance.cli.acting import shell_user
from appliance.errors import HandgateError
from appliance.matching.template import Template
from appliance.store.home import open_home
from tests.acts import ACT, enrol, uuid_of
from tests.shell import Shell

NAMES = {"0042": "Zoë Ñandú", "7": "李 小龍", "8": "محمد, Jr.", "9": "=1+1"}
CLEAN = "id,name\n" + "".join(f'{typed_id},"{name}"\n' for typed_id, name in NAMES.items())


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffStaff list, January\r\n\r\n" + CLEAN.replace("id,name", "Employee ID,Full Name"),
        "NAME;Dept;ID\n\n" + "".join(f" {name} ;x;{key}\n;;\n" for key, name in NAMES.items()),
        CLEAN.replace("ë", "e\u0308"),
    ],
)
def test_ids_keep_their_zeros_and_names_their_script(shell, text):
    shell.load(text)
    assert shell.people() == NAMES


def test_importing_again_or_from_the_list_changes_nothing(shell):
    shell.load(CLEAN)
    shell("people", "set", "7", "--card", "1:2", "--valid-until", "2031-01-01", "--level", "admin")
    listed = shell("people", "list", "--format", "csv").stdout
    assert "9,'=1+1," in listed
    before = shell.lines("events")
    assert all("0 added, 0 changed, 4 as they were" in shell.load(x) for x in (CLEAN, listed))
    assert shell.lines("events") == before


def test_a_list_whose_zeros_a_spreadsheet_dropped_finds_its_people_by_name(shell):
    shell.load(CLEAN)
    assert "0 added, 1 changed" in shell.load("id,name,card\n42,Zoë Ñandú,1:2")
    assert shell.people("card")["0042"] == "1:2"
    with pytest.raises(HandgateError, match="would be taken for 0042"):
        shell.load("id,name\n42,A Newcomer")
    with pytest.raises(HandgateError, match=r"nobody has the ID '42': did you mean 0042\?"):
        shell("people", "disable", "42")


def test_a_folder_that_cannot_be_read_suggests_sudo(shell, monkeypatch):
    monkeypatch.setattr("os.access", lambda *_: False)
    with pytest.raises(HandgateError, match="put sudo before the command"):
        shell("door", "unlock")


def test_an_empty_cell_gives_nobody_more_than_they_had(shell):
    shell.load("id,name,enabled,valid until\n7,A,no,2031-01-01")
    shell.load("id,name,enabled,valid until\n7,B,,")
    assert (shell.people("enabled"), shell.people("valid_until")) == (
        {"7": False},
        {"7": "2031-01-01"},
    )
    shell.load("id,valid until\n7,none")
    assert (shell.people(), shell.people("valid_until")) == ({"7": "B"}, {"7": None})


def test_a_payroll_export_gives_no_authority_and_undoes_no_disabling_unless_asked(shell):
    shell.load(CLEAN)
    shell("people", "disable", "7")
    export = "Employee #,Employment Status,Level\n7,Active,\n8,Terminated,Administrator"
    with pytest.raises(HandgateError, match=r"row 3: .*--set-levels"):
        shell.load(export)
    assert "Still disabled, unless you give --re-enable: 7" in shell.load(export, "--set-levels")
    assert [shell.people("enabled")[each] for each in "789"] == [False, False, True]
    shell.load(export, "--re-enable")
    assert (shell.people("enabled")["7"], shell.people("level")["8"]) == (True, "administrator")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,surname\n7,Lee", "half of each name"),
        ("ID,Employee ID\n1,2", "'ID' and 'Employee ID'"),
        ("id,name,facility,card\n1,A,,52001", "row 2: the card has no facility code"),
        ("id,name\n1,#N/A", "row 2: name is #N/A"),
    ],
)
def test_a_file_that_would_be_half_read_is_refused(shell, text, message):
    with pytest.raises(HandgateError, match=message):
        shell.load(text)


def test_a_household_takes_no_pin_and_nobody_from_the_shell(shell, millimetres):
    config = shell.home / "config.toml"
    config.write_text(config.read_text().replace("household = false", "household = true"))
    with open_home(shell.home) as home:
        enrol(home, "1", Template.of([millimetres(1)]))
    with pytest.raises(HandgateError, match="no keypad for a PIN"):
        shell("people", "set", "1", "--pin", input="1234\n")
    with pytest.raises(HandgateError, match="enrolled at the terminal"):
        shell("people", "add", "2")


def test_every_bad_row_is_named_and_nobody_is_imported(shell):
    shell("people", "add", "0099")
    rows = {
        "1,Good,1:1": None,
        "01,Twice": "the same ID as row 2",
        ",Nobody": "id is empty",
        "1.2E+13,Mangled": "an ID is",
        "99,Lost its zeros": "would be taken for 0099",
        "2,,": "name is empty",
        "3,Card,1-1": "the same card as row 2",
        "4,PIN,,123": "a PIN is 4 to 10 digits",
        "5,Date,,,01/02/2031": "could be 2031-01-02 or 2031-02-01",
        "6,Hours,,,,Nights": "no schedule is named 'Nights'",
        "7,Loose,,,,,150": "80 to 110",
        "8,No card,,1234,,,,card+pin": "needs a card",
    }
    with pytest.raises(HandgateError) as refusal:
        shell.load("\n".join(["id,name,card,pin,valid_until,schedule,threshold,entry", *rows]))
    told = str(refusal.value).splitlines()[1:]
    wanted = [(f"  row {number}", x) for number, x in enumerate(rows.values(), 2) if x]
    assert [(x.split(":")[0], words in x) for x, (_, words) in zip(told, wanted, strict=True)] == [
        (row, True) for row, _ in wanted
    ]
    assert ([*shell.people()], len(shell.lines("events"))) == (["0099"], 1)


def test_a_write_that_fails_half_way_imports_nobody(shell):
    with open_home(shell.home) as home:
        home.database.change(
            "CREATE TRIGGER full BEFORE INSERT ON people WHEN NEW.id = '8'"
            " BEGIN SELECT RAISE(ABORT, 'disk full'); END"
        )
    with pytest.raises(HandgateError, match=r"row 4: .*disk full"):
        shell.load(CLEAN)
    assert (shell.people(), shell.lines("events")) == ({}, [])


def test_a_misspelt_column_stops_it_and_a_foreign_one_is_mentioned(shell):
    with pytest.raises(HandgateError, match="'valid untill' valid_until"):
        shell.load("id,name,valid untill\n7,A,2031-01-01")
    assert "ignored: department" in shell.load("id,first name,surname,department\n7,A,B,C")
    assert shell.people() == {"7": "A B"}


def test_a_workbook_is_read_as_it_is_shown(shell):
    book = Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Staff")
    rows = [["Staff"], [], ["ID", "Name", "Expires", "PIN"], [42, "Zoë", datetime(2031, 2, 1), 123]]
    for row in [*rows, [], [7.0, 1999], ["008", "C", "13/01/2031"]]:
        sheet.append(row)
    sheet["A4"].number_format = sheet["D4"].number_format = "0000"
    book.save(path := shell.folder / "people.XLSX")
    shell("people", "import", path)
    assert shell.people("valid_until") == {"7": None, "008": "2031-01-13", "0042": "2031-02-01"}
    with open_home(shell.home) as home:
        person = home.people.with_id("0042")
        assert (person.entry, person.pin) == (
            "hand+pin",
            home.people.pin_digest(person.uuid, "0123"),
        )
    sheet["A6"], sheet["C7"] = 7.5, "=DATE(2020,1,1)"
    book.save(path)
    with pytest.raises(
        HandgateError, match=r"row 6: an ID is.*\n  row 7: valid_until is #FORMULA!"
    ):
        shell("people", "import", path)


def test_a_workbook_that_is_none_or_unpacks_to_too_much_is_refused(shell):
    (path := shell.folder / "people.xlsx").write_text(CLEAN)
    with pytest.raises(HandgateError, match="not xlsx"):
        shell("people", "import", path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(129 << 20))
    with pytest.raises(HandgateError, match="unpacks to over 128 MB"):
        shell("people", "import", path)


def test_each_act_is_journalled_with_who_and_why_but_no_name_card_or_pin(shell, monkeypatch):
    monkeypatch.setattr("os.getuid", lambda: 0)
    monkeypatch.setenv("SUDO_USER", "installer")
    shell("people", "add", "7", "--name", "Zoë", "--card", "55:31337", "--pin", input="86420975\n")
    shell("people", "disable", "7", "--reason", "on leave")
    added, disabled = shell.lines("events")
    assert (added["changed"], added["new_entry"]) == ("card, pin", "hand+pin")
    assert [disabled[x] for x in ("id", "by", "reason", "new_enabled")] == [
        "7",
        "shell user installer",
        "on leave",
        False,
    ]
    shell("people", "remove", "7")
    assert [each["id"] for each in shell.lines("events", "--id", "7")] == ["7"] * 3
    shell("people", "remove", "7", "--forget")
    stored = b"".join(path.read_bytes() for path in shell.home.iterdir())
    assert not any(each in stored for each in ("Zoë".encode(), b"55:31337", b"86420975"))
    assert [each["id"] for each in shell.lines("events")] == [None] * 4
    shell("audit")


def test_an_id_that_was_given_out_again_names_nobody_to_forget_or_export(shell):
    shell("people", "add", "7", "--name", "First")
    shell("people", "remove", "7")
    shell("people", "add", "7", "--name", "Second")
    for command in (["remove", "--forget"], ["export"]):
        with pytest.raises(HandgateError, match=r"--holder 1 for First \(removed\), --holder 2"):
            shell("people", *command, "7")
    shell("people", "remove", "7", "--forget", "--holder", 1)
    assert (shell.people(), [x["id"] for x in shell.lines("events")]) == (
        {"7": "Second"},
        [None, None, "7", None],
    )


def test_an_export_holds_that_persons_data_and_nobody_elses(shell, millimetres):
    with open_home(shell.home) as home:
        for typed_id in ("7", "8"):
            enrol(home, typed_id, Template.of([millimetres(int(typed_id))]), name=f"No. {typed_id}")
    data = json.loads(shell("people", "export", "7").stdout)
    assert [*data["template"]["now"].values()] == millimetres(7).tolist()
    assert (data["person"]["name"], {x["id"] for x in data["events"]}) == ("No. 7", {"7"})
    shell("people", "withdraw", "7")
    data = json.loads(shell("people", "export", "7").stdout)
    assert (data["template"], [x["outcome"] for x in data["events"][-3:]]) == (
        None,
        ["withdrew", "template destroyed", "exported"],
    )


def test_a_schedule_that_someone_has_cannot_be_removed(shell):
    shell("schedules", "set", "Days", "weekdays 8-18")
    shell("holidays", "add", "25 Dec 2030", "2030-12-26", "--name", "Christmas")
    shell("holidays", "remove", "26/12/2030")
    shell("people", "add", "7", "--schedule", "days")
    with pytest.raises(HandgateError, match="give them another first"):
        shell("schedules", "remove", "DAYS")
    assert shell.lines("schedules", "list") == [
        {"name": "Days", "hours": "Mon-Fri 08:00-18:00", "unlocks": False, "rings": False}
    ]
    assert shell.lines("holidays", "list") == [{"date": "2030-12-25", "name": "Christmas"}]


def test_events_are_filtered_by_local_time_person_and_outcome(shell):
    shell.load(CLEAN)
    with open_home(shell.home) as home:
        for typed_id, utc in (
            ("7", "02T04:59"),
            ("8", "02T05:00"),
            ("7", "03T04:59"),
            ("7", "01T12:00"),
        ):
            stamp = replace(ACT.stamp, utc=datetime.fromisoformat(f"2020-01-{utc}Z"))
            home.journal.append(Record(Outcome.ACCEPTED, uuid_of(home, typed_id)), stamp)

    def found(*options):
        return [each["sequence"] for each in shell.lines("events", *options)]

    assert found("--from", "2020-01-02", "--to", "2020-01-02") == [6, 7]
    assert found("--to", "2020-01-02T00:00") == [5, 8]
    assert found("--by", shell_user().split()[-1]) == [1, 2, 3, 4]
    assert found("--id", "7", "--outcome", "Accepted", "--last", 2) == [7, 8]
    assert found("--outcome", "accepted", "--from", "2020-01-02", "--to", "2020-01-02") == [6, 7]
    assert found("--outcome", "accepted", "--to", "2020-01-02T00:00") == [5, 8]
    assert found("--from", "2020-01-03", "--to", "2020-01-04") == []
    assert found("--from", "1970-01-01T00:00Z", "--to", "2 Jan 2020 1am") == [5, 6, 8]
    assert found("--from", "29/12/2019 08:00", "--to", "2020-01-01 23:00") == [8]
    assert found("--id", "007", "--outcome", "accepted", "--to", "9999-12-31") == [5, 7, 8]
    with pytest.raises(HandgateError, match="could be 2020-01-02 or 2020-02-01"):
        found("--from", "01/02/2020 08:00")


def test_following_prints_each_new_event_once(shell):
    shell("people", "add", "7")
    command = [sys.executable, "-m", "appliance", "events", "--follow", "--home", shell.home]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as follower:
        seen = [json.loads(next(follower.stdout))["outcome"]]
        for order in ("lockdown", "clear"):
            shell("door", order)
            seen.append(json.loads(next(follower.stdout))["outcome"])
        follower.terminate()
    assert seen == ["added", "lockdown", "all clear"]


def test_a_door_with_no_terminal_running_is_not_said_to_be_unlocked(shell):
    with pytest.raises(HandgateError, match="no terminal is running"):
        shell("door", "unlock")
    shell("door", "lockdown")
    assert shell.lines("door", "status") == [{"running": False, "suspended": "lockdown"}]
