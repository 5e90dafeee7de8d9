import io
from datetime import datetime, time

import pytest
from openpyxl import Workbook
from typer.testing import CliRunner

from appliance.cli.main import app
from appliance.errors import HandgateError
from tests.attendance.office import WHY, YEAR, Office, working

CLEAN = "id,time,direction\n0042,2025-03-14 08:00,in\n0042,2025-03-14 16:30,out\n"
ATTLOG = (
    "       42\t2025-03-14 08:00:00\t1\t0\t1\t0\r\n       42\t2025-03-14 16:30:00\t1\t1\t1\t0\r\n"
)
DAY = {"03-14": "08:00-16:30"}


def workbook(*rows):
    book, file = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("a.csv", "\ufeffMarch\r\n\r\n" + CLEAN.upper().replace(",", ";") + ";;\n"),
        ("a.txt", CLEAN.replace(",", "\t")),
        (
            "a.csv",
            "Type,Date,Time,Employee ID\nClock Out,3/14/25,4:30 PM,42\nC/In,3/14/25,8 AM,42\n",
        ),
        ("a.csv", "id,time,direction\n42,14.03.2025 08:00,I\n42,14 Mar 2025 16:30:00,O\n"),
        ("a.csv", "id,time,direction\n42,2025-03-14T12:00:00Z,in\n42,2025-03-14T21:30+01:00,out\n"),
        (
            "a.xlsx",
            workbook(
                ["ID", "Date", "Time", "Direction"],
                [42, datetime(2025, 3, 14), time(8), "In"],
                [42, None, datetime(2025, 3, 14, 16, 30), "Out"],
            ),
        ),
        ("1_attlog.dat", ATTLOG),
        ("attlog.txt", ATTLOG.replace("\t", "  ")),
        ("attlog.dat", "Gate 2, March;;;;;\n;;;;;\n" + ATTLOG.replace("\t", ";")),
        ("attlog.dat", "Printed 2025-04-01 09:00\n\n" + ATTLOG.replace("\t", ",")),
        ("attlog.dat", ATTLOG.replace("2025", '"2025').replace(":00\t", ':00"\t')),
    ],
    ids=range(12),
)
def test_files_as_people_save_them(office, name, content):
    assert office.take(content, name=name) == "2 added, 0 here already.\n"
    assert office.column("shifts") == DAY


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("7,2025-02-30 08:00,in", "2025-02-30"),
        ("99,2025-03-14 08:00,in", "nobody has had the ID '99'"),
        ("7,1970-01-01 00:03,in", "not in the years"),
        ("7,2025-03-14 25:00,in", "not a time of day"),
        ("7,2025-03-14,in", "not a date and time"),
        ("7,45730.25,in", "a spreadsheet's day number"),
        ("7,2025-03-14 08:00,", "a direction is"),
        ("7,03/04/2025 08:00,in", "--dates"),
        ("7,2025-03-09 02:30,in", "the clocks went forward"),
        ("7,2025-11-02 01:30,in", "--repeated-hour"),
    ],
)
def test_a_bad_row_is_named_and_need_not_hold_up_the_rest(office, row, cause):
    text = CLEAN.replace("in\n", f"in\n{row}\n")
    with pytest.raises(HandgateError, match=f"row 3: .*{cause}"):
        office.take(text)
    assert office.days() == []
    assert "Skipped row 3" in office.take(text, "--skip-bad-rows")
    assert office.column("shifts") == DAY


def test_what_was_ambiguous_can_be_settled(office):
    text = "id,time,direction\n42,01/11/2025 22:00,in\n42,02/11/2025 01:30,out\n"
    office.take(text, "--dates", "dmy", "--repeated-hour", "second")
    assert office.column("shifts") == {"11-01": "22:00-Sun 01:30 EST"}
    assert office.hours == {"11-01": "4.50"}
    assert office.take(text, "--dates", "dmy") == "0 added, 2 here already.\n"


def test_fetching_again_adds_only_what_is_new(office):
    office.take(ATTLOG.splitlines(keepends=True)[0] * 2, name="attlog.dat")
    assert "It would leave 1 added" in office.take(CLEAN, "--dry-run")
    assert office.take(CLEAN) == "1 added, 1 here already.\n"
    assert office.take(ATTLOG, name="attlog.dat") == "0 added, 2 here already.\n"
    assert office.hours == {"03-14": "8.50"}


def test_someone_who_is_disabled_or_removed_is_still_paid(office):
    office("people", "disable", "7")
    office("people", "remove", "0042")
    office.punch(working([3], "08:00", "16:00")).punch(working([4], "08:00", "12:00"), "7")
    assert office.hours == {"03-03": "8.00", "03-04": "4.00"}


def test_0888_keeps_its_zero_and_nobody_else_can_be_888(office):
    office("people", "add", "0888")
    with pytest.raises(HandgateError, match="0888"):
        office("people", "add", "888")
    assert [x["id"] for x in office.punch(working([3], "08:00", "16:00"), "888").days()] == ["0888"]


def test_an_attlog_carries_the_same_hours_to_another_terminal_and_back(office, tmp_path):
    office.punch("03-03 08:00 in, 03-03 10:00 transfer 20, 03-03 12:00 break, 03-03 12:45 in")
    attlog = office.punch("03-03 16:00 out")("punches", "export", *YEAR).stdout_bytes
    assert attlog.startswith(b"     0042\t2025-03-03 08:00:00\t1\t0\t1\t0\r\n")
    other = Office(tmp_path / "other")
    other.take(attlog, name="attlog.dat")
    assert other.column("jobs") == office.column("jobs") == {"03-03": "usual: 2.00, 20: 5.25"}
    assert office.take(attlog, name="attlog.dat").startswith("0 added")


def test_an_attlog_whose_states_may_be_in_another_column_is_not_guessed_at(office):
    text = "42\t2025-03-14 08:00:00\t0\t1\t0\t0\n42\t2025-03-14 16:30:00\t1\t1\t0\t0\n"
    with pytest.raises(HandgateError, match="--state-column"):
        office.take(text, name="attlog.dat")
    office.take(text, "--state-column", "3", name="attlog.dat")
    assert office.column("shifts") == DAY


def test_punches_made_since_a_backup_can_be_brought_back_after_restoring_it(office):
    secret, backup = office.folder / "secret", office.folder / "door.backup"
    secret.write_text("twelve characters")
    office.punch("03-03 08:00 in, 03-03 16:00 out")("backup", backup, "--passphrase-file", secret)
    office.punch("03-04 08:00 in, 03-04 15:00 out")
    told = office("restore", backup, "--passphrase-file", secret, "--replace").stderr
    assert office.hours == {"03-03": "8.00"}
    command = told.split("`handgate ")[1].split("`")[0].replace("DAY", "2025-03-03").split()
    exported = CliRunner().invoke(app, [*command, "--to", "2025-12-31"]).stdout
    assert "2 added, 2 here already" in office.take(exported, name="attlog.dat")
    assert office.hours == {"03-03": "8.00", "03-04": "7.00"}


@pytest.mark.parametrize(
    "first",
    [
        "x42 2025-03-14 07:00:00 1 0 1 0",
        "A7\t2025-03-14 07:00",
        "ID\tTime\tDevice\tMethod\tState\tCode",
    ],
)
def test_a_damaged_punch_or_a_header_is_not_passed_over_as_a_title(office, first):
    with pytest.raises(HandgateError, match="row 1: "):
        office.take(f"{first}\n{ATTLOG}", name="attlog.dat")


@pytest.mark.parametrize(("typed", "job"), [("Ku\u0308che", "K\u00fcche"), ("रसोई", "रसोई")])
def test_a_job_may_be_in_any_script_and_has_one_spelling(office, typed, job):
    office.punch(f"03-03 08:00 in {typed}, 03-03 12:00 transfer {job}, 03-03 16:00 out")
    assert office.column("jobs") == {"03-03": f"{job}: 8.00"}


@pytest.mark.parametrize("content", ["", "Export failed\n"])
def test_a_file_with_no_punches_is_not_called_imported(office, content):
    with pytest.raises(HandgateError, match="holds no punches"):
        office.take(content, name="attlog.dat")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("03-03 08:00 in", "03-03 08:00 transfer 20, 03-03 16:00 out"),
        ("03-03 16:00 out", "03-03 08:00 in, 03-03 16:00 transfer 20"),
        ("03-03 08:00 in 10, 03-03 16:00 out", "03-03 08:00 in 20"),
        ("03-03 08:00 in, 03-03 16:00 out", "03-03 08:00 in 20"),
    ],
)
def test_files_that_share_a_moment_may_come_in_either_order(office, tmp_path, one, other):
    reverse = Office(tmp_path / "reverse").punch(other).punch(one)
    assert office.punch(one).punch(other).days() == reverse.days()
    assert office.hours == {"03-03": "8.00"}


def test_a_voided_punch_does_not_come_back_without_its_seconds(office):
    office.punch("03-03 08:00:00 in, 03-03 12:00:10 out, 03-03 16:00:00 out")
    office("punches", "void", office.number_of("12:00:10"), *WHY)
    office.punch("03-03 08:00 in, 03-03 12:00 out, 03-03 16:00 out")
    assert (office.hours, office.exceptions) == ({"03-03": "8.00"}, {})


@pytest.mark.parametrize(
    "punches",
    [
        "03-03 08:00 in, 03-03 20:00 transfer 20, 03-04 10:00 out",
        "03-03 08:00 in, 03-03 12:00 break, 03-03 12:30 transfer 20, 03-03 16:00 out",
    ],
)
def test_a_transfer_means_the_same_after_an_attlog(office, tmp_path, punches):
    attlog, other = office.punch(punches)("punches", "export", *YEAR).stdout, Office(tmp_path / "b")
    other.take(attlog, name="attlog.dat")
    assert other.days() == office.days()
    assert office.take(attlog, name="attlog.dat").startswith("0 added")


def test_only_a_punch_that_ends_a_break_is_exported_as_a_return(office):
    office.punch("03-03 08:00 in, 03-03 10:00 break, 03-03 10:10 break, 03-03 11:00 transfer 20")
    office.punch("03-03 12:00 break, 03-03 12:30 in, 03-03 13:00 break, 03-03 15:00 transfer 30")
    lines = office("punches", "export", *YEAR).stdout.splitlines()
    assert "".join(line.split("\t")[3] for line in lines) == "0221023210"


def test_a_department_is_a_job_by_number_or_name_and_other_columns_are_named(office):
    office.configure(jobs={"10": "Assembly", "020": "Paint shop"})
    text = (
        "ID,Date,Time,Type,Dept,Note\n42,2025-03-14,0800,in,assembly,\n"
        "42,2025-03-14,1200,transfer,20,\n42,2025-03-14,1300,out,,late\n"
    )
    with pytest.raises(HandgateError, match=r"row 3: .* has no job '99'"):
        office.take(text.replace(",20,", ",99,"))
    assert "These columns were ignored: note." in office.take(text)
    assert office.column("jobs") == {"03-14": "020: 1.00, 10: 4.00"}


def test_a_missing_column_is_named(office):
    with pytest.raises(HandgateError, match="it has no direction"):
        office.take("March\nid,time\n42,2025-03-14 08:00\n")


def test_punches_from_the_future_are_pointed_out(office):
    assert "Dated after today, perhaps by a wrong clock: 2" in office.at("2025-01-01").take(CLEAN)


def test_listing_a_job_later_does_not_make_its_punches_new(office):
    text = "id,time,direction,job\n42,2025-03-14 08:00,in,Assembly\n"
    office.take(text)
    assert office.configure(jobs={"10": "Assembly"}).take(text).startswith("0 added")
