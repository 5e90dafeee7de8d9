"""From a new terminal to payroll's file."""

from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from tests.attendance.office import rows_of
from tests.browser.visitor import DESK, PHONE, Visitor, demo
from tests.web.site import PASSWORD

NAME = "Ada <b>Byron</b>"
WAYS = {"desk": (DESK, False), "phone": (PHONE, False), "keyboard": (DESK, True)}


@pytest.mark.parametrize("way", WAYS)
def test_first_start_enrolment_a_verification_a_missed_punch_and_an_export(
    browser, look, handgate, tmp_path, way
):
    visitor = Visitor(browser, *WAYS[way])
    with demo("--empty") as terminal:
        visitor.page.goto(terminal.link)
        look(visitor, "1-first-start")
        visitor.fill("Code from the device", "1234")
        visitor.fill("Name", "ada")
        visitor.fill("Password", PASSWORD)
        visitor.press("Make the account")
        visitor.sees("That code is wrong")
        visitor.fill(
            "Code from the device",
            handgate("console", "code", "--home", terminal.home).stdout.strip(),
        )
        visitor.press("Make the account")
        visitor.sees("Latest events")

        visitor.go("People")
        visitor.press("Add someone")
        visitor.fill("ID", "42")
        visitor.fill("Name", NAME)
        visitor.press("Add")
        visitor.press("Enrol their hand")
        visitor.press("Begin")
        code = visitor.main.locator(".code").inner_text().replace(" ", "")
        look(visitor, "2-code")
        visitor.keys(code)
        visitor.sees("They answer the terminal themselves")
        visitor.keys("1")
        for taken in range(5):
            visitor.sees(f"{taken} of 5 taken")
            visitor.place_the_hand()
        visitor.sees("Have them try it now")
        look(visitor, "3-enrolled")

        visitor.press("Watch them try it")
        visitor.sees("Last attempts")
        visitor.keys("42#")
        visitor.place_the_hand()
        expect(visitor.terminal.locator("[data-level=relay]")).to_have_text("unlocked")
        visitor.sees(f"matched as {NAME}")
        expect(visitor.main.locator("polyline.axis")).to_have_count(16)
        look(visitor, "4-verified")

        day = date.today() - timedelta(date.today().weekday() + 5)
        (tmp_path / "old.csv").write_text(f"id,time,direction\n42,{day} 08:00,in\n")
        assert (
            handgate("punches", "import", tmp_path / "old.csv", "--home", terminal.home).returncode
            == 0
        )
        visitor.go("Timesheets")
        visitor.press("The period before")
        visitor.press("Add the out")
        visitor.fill("Time", "16:30")
        visitor.fill("Reason", "she forgot")
        look(visitor, "5-missed-punch")
        visitor.press("Add the punch")
        visitor.sees(f"{day} at 16:30")
        visitor.press("Approve the period")
        visitor.sees("hours worked: 8.50")
        with visitor.page.expect_download() as saved:
            visitor.press("Export")
        (row,) = rows_of(saved.value.path().read_text())
        assert (row["name"], row["hours"], row["approved"]) == (NAME, "8.50", "yes")
        look(visitor, "6-exported")
