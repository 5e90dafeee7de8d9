"""The timesheet in each form, and the files for payroll."""

import pytest
from openpyxl import load_workbook

from appliance.errors import HandgateError
from tests.attendance.office import WHY, rows_of, working

WEEK = ("timesheet", "--period", "2025-03-03")


@pytest.fixture
def week(office):
    """0042 has 45 hours, of which the last 9 are at job 20. 7 has 4, and a day off."""
    office.configure("payroll", company_code="xy").punch(working(range(3, 7), "08:00", "17:00"))
    office.punch("03-07 08:00 in 20, 03-07 17:00 out").punch(working([3], "08:00", "12:00"), "7")
    office("leave", "add", "2025-03-04", "--id", "7", "--kind", "sick", "--hours", "8", *WHY)
    return office


def test_the_table(week):
    lines = [" ".join(line.split()) for line in week(*WEEK, "--id", "42").stdout.splitlines()]
    assert lines[:2] == ["0042 Ada Byron", "hours regular overtime"]
    assert lines[6:8] == [
        "Fri 2025-03-07 9.00 4.00 5.00 08:00-17:00; 20: 9.00",
        "total 45.00 40.00 5.00 usual: 36.00, 20: 9.00",
    ]


def test_the_file_for_adp(week):
    week(*WEEK, "--format", "adp", "--out", week.folder)
    assert (week.folder / "PRXY_EPI.csv").read_bytes().split(b"\r\n") == [
        b"Co Code,Batch ID,File #,Temp Dept,Reg Hours,O/T Hours,Hours 3 Code,Hours 3 Amount",
        b"XY_,20250309,001002,,4.00,0.00,,",
        b"XY_,20250309,001002,,,,S,8.00",
        b"XY_,20250309,001001,,36.00,0.00,,",
        b"XY_,20250309,001001,20,4.00,5.00,,",
        b"",
    ]


def test_the_file_for_gusto(week):
    assert week(*WEEK, "--format", "gusto").stdout.splitlines() == [
        "last_name,first_name,title,gusto_employee_id,"
        "regular_hours,overtime_hours,double_overtime_hours,sick_hours",
        "Jackson,Mary,,001002,4.00,0.00,0.00,8.00",
        "Byron,Ada,,001001,40.00,5.00,0.00,0.00",
    ]


@pytest.mark.parametrize("form", ["adp", "gusto"])
def test_a_payroll_file_with_an_open_exception_says_so(week, form):
    done = week.punch("03-05 08:00 in", "7")(*WEEK, "--format", form, status=3)
    assert "NOT READY FOR PAYROLL" in done.stderr
    assert "7 Mary Jackson  missing out" in done.stderr
    assert "001001" in done.stdout


def test_nobody_is_left_out_of_payroll_for_want_of_an_id(week):
    week("people", "add", "9")
    out = week.punch(working([3], "08:00", "09:00"), "9").folder / "hours.csv"
    with pytest.raises(HandgateError, match="no payroll ID: 9"):
        week(*WEEK, "--format", "adp", "--out", out)
    assert not out.exists()
    assert (
        ",9,,1.00," in week.configure("payroll", uses_our_ids=True)(*WEEK, "--format", "adp").stdout
    )


def test_the_workbook_has_numbers_that_add_up_and_ids_that_are_text(week):
    week(*WEEK, "--format", "xlsx", "--out", week.folder / "hours.xlsx")
    book = load_workbook(week.folder / "hours.xlsx")
    _, *days = book["Days"].values
    assert sum(row[3] for row in days if row[0] == "0042") == 45
    assert f"{days[0][2]:%F}" == "2025-03-03"
    assert [*book["Totals"].values][2][:6] == ("0042", "Ada Byron", "001001", 45, 40, 5)


@pytest.mark.parametrize("name", ["=1+1", "@A1 -A2", "<b>Zoë</b> 李", "{=1+1}", "http://x.example"])
def test_a_name_stays_text(week, name):
    week("people", "set", "7", "--name", name)
    assert name in week(*WEEK).stdout
    for form in ("csv", "gusto"):
        cells = rows_of(week(*WEEK, "--format", form).stdout)[0].values()
        assert not any(each.startswith(("=", "@", "-", "+")) for each in cells)
    week(*WEEK, "--format", "xlsx", "--out", week.folder / "hours.xlsx")
    cell = load_workbook(week.folder / "hours.xlsx")["Days"]["B2"]
    assert (cell.value, cell.data_type, cell.hyperlink) == (name, "s", None)
    assert name.replace("<", "&lt;").replace(">", "&gt;") in week(*WEEK, "--format", "card").stdout


def test_from_alone_runs_through_today(office):
    office.punch(working([3, 4, 5], "08:00", "16:00")).at("2025-03-04 19:00")
    assert list(office.column("hours", "--from", "2025-03-03")) == ["03-03", "03-04"]


def test_a_payroll_file_for_a_period_that_has_not_ended_says_so(week):
    done = week.at("2025-03-08 12:00")("timesheet", "--format", "adp", status=3)
    assert "2025-03-03 to 2025-03-09 has not ended" in done.stderr


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Mary Ann Van Dyke", "Van Dyke,Mary Ann"),
        ("Juan de la Cruz", "de la Cruz,Juan"),
        ("Van Morrison", "Morrison,Van"),
        ("García Márquez, Gabriel", "García Márquez,Gabriel"),
    ],
)
def test_gusto_gets_a_whole_surname(week, name, cells):
    week("people", "set", "7", "--name", name)
    assert f"\n{cells},,001002" in week(*WEEK, "--format", "gusto").stdout


def test_out_chooses_the_format_by_its_ending_and_makes_a_folder(week):
    week(*WEEK, "--out", week.folder / "hours.XLSX")
    with (week.folder / "hours.XLSX").open("rb") as file:
        assert load_workbook(file).sheetnames == ["Days", "Totals"]
    week(*WEEK, "--format", "adp", "--out", f"{week.folder}/march/")
    assert (week.folder / "march/PRXY_EPI.csv").exists()


def test_a_name_that_no_workbook_could_hold_is_refused(week):
    with pytest.raises(HandgateError, match="control character"):
        week("people", "set", "7", "--name", "a\uffffb")


def test_a_roll_call_by_a_clock_that_has_lost_the_time_still_finds_everyone(office):
    office.at("2025-03-03 10:00").punch("03-03 08:00 in")
    done = office.at("1970-01-01 00:05", trusted=False)("roll-call")
    assert "Ada Byron" in done.stdout
    assert "The clock is untrusted" in done.stderr


def test_no_file_is_named_for_a_format_that_it_does_not_hold(office, tmp_path):
    with pytest.raises(HandgateError, match=r"no report is a \.pdf file"):
        office(*WEEK, "--out", tmp_path / "cards.pdf")
    assert not (tmp_path / "cards.pdf").exists()
