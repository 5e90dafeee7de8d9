"""What `make demo` opens."""

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import DESK, PHONE, Visitor, demo
from tests.web.site import MARKUP, PASSWORD

PAGES = (
    "/ /live /people /people/8 /people/4/enrol /add-person /schedules /events"
    " /timesheets?period=last /timesheets/2?period=last"
    " /site /health /calibration /backup /accounts /reference /me /nowhere"
)


@pytest.fixture(scope="module")
def terminal(browser):
    with demo() as terminal:
        yield terminal


def at(browser, terminal, path, screen=DESK):
    (visitor := Visitor(browser, screen)).page.goto(terminal.link)
    visitor.page.goto(terminal.address + path)
    return visitor


@pytest.mark.parametrize("screen", [DESK, PHONE], ids=["desk", "phone"])
def test_every_page_fits_with_all_of_it_open_and_a_name_that_is_markup(
    browser, terminal, look, screen
):
    visitor = at(browser, terminal, "/people/2", screen)
    visitor.fill("Name", name := f"{MARKUP}{'w' * screen['viewport']['width']}"[:200])
    visitor.press("Save")
    visitor.sees(f"{name} ID 2")
    for path in PAGES.split():
        visitor.page.goto(terminal.address + path)
        visitor.page.evaluate("document.querySelectorAll('details').forEach(x => x.open = true)")
        look(visitor, "page" + path.partition("?")[0].replace("/", "-"))


def test_saving_a_form_undoes_nobody_elses_change_and_a_refusal_loses_nothing(
    browser, terminal, look, handgate
):
    visitor = at(browser, terminal, "/people/3")
    handgate("people", "disable", "3", "--home", terminal.home)
    visitor.fill("Card", "not a card")
    visitor.fill("Valid until", "2099-01-01")
    visitor.press("Save")
    expect(visitor.main.get_by_role("alert").filter(has_text="card")).to_be_visible()
    visitor.fill("Card", "137:52078")
    visitor.press("Save")
    visitor.sees("Saved ID 3")
    visitor.sees("disabled")
    expect(visitor.main.get_by_label("Valid until")).to_have_value("2099-01-01")


def test_what_was_typed_outlives_a_session(browser, terminal, look):
    visitor = at(browser, terminal, "/add-person")
    visitor.fill("ID", "71")
    visitor.page.context.clear_cookies()
    visitor.press("Add")
    visitor.sees("You have been signed out")
    visitor.page.request.get(terminal.link)
    visitor.press("Add")
    visitor.sees("Added ID 71")


def test_an_upload_a_token_an_account_and_a_backup(browser, terminal, look, tmp_path):
    visitor = at(browser, terminal, "/people")
    (tmp_path / "new staff.csv").write_text("id,name\n70,Someone New\n")
    visitor.press("Import people from a file")
    visitor.main.get_by_label("File").first.set_input_files(tmp_path / "new staff.csv")
    visitor.press("Import")
    visitor.sees("1 added")
    visitor.go("Backup")
    with visitor.page.expect_download() as saved:
        visitor.press("Download a backup")
    assert saved.value.path().read_bytes().startswith(b"handgate backup 1")
    visitor.go("Accounts")
    visitor.press("Make a token")
    visitor.fill("Name", "prometheus")
    visitor.main.get_by_label("Prometheus metrics").check()
    visitor.press("Make the token")
    visitor.sees("hg_")
    visitor.press("Revoke")
    visitor.press("Add an account")
    visitor.fill("Name", "guard")
    visitor.fill("Password", PASSWORD)
    visitor.press("Add")
    visitor.sees("Added the account guard")
    visitor.press("Sign out")
    visitor.fill("Password", PASSWORD)
    visitor.fill("Name", "guard")
    visitor.press("Sign in")
    visitor.sees("Latest events")
    expect(visitor.page.get_by_role("link", name="Timesheets")).to_have_count(0)


def test_an_alarm_shows_without_a_reload(browser, terminal, look):
    visitor = at(browser, terminal, "/")
    visitor.press("Open door")
    expect(visitor.main.locator("#state")).to_contain_text("forced")
    look(visitor, "alarm")
    visitor.press("Shut door")


def test_the_wizard_calibrates_and_an_enrolled_hand_still_opens_the_door(browser, terminal, look):
    visitor, old = at(browser, terminal, "/calibration"), (terminal.home / "rig.toml").read_text()
    for label, mm in (
        ("Width, mm", "252"),
        ("Height, mm", "180"),
        ("Thickness with its backing, mm", "3"),
    ):
        visitor.fill(label, mm)
    visitor.press("Begin")
    for step in range(1, 11):
        visitor.sees(f"Step {step} of 10")
        if step == 2:
            expect(visitor.main.get_by_label("What the camera sees")).to_be_visible()
            look(visitor, "wizard")
        visitor.press("Done, and my hands are clear")
    visitor.sees("The lens is 400.")
    assert (terminal.home / "rig.toml").read_text() == old
    visitor.press("Use this calibration")
    visitor.sees("uses the new calibration")
    assert "[exposure]" in (terminal.home / "rig.toml").read_text()
    visitor.sees_displayed("Enter your ID")
    visitor.keys("2#")
    visitor.place_the_hand()
    visitor.sees_displayed("Welcome")
