"""The pages that only a terminal in a site has anything on."""

import pytest

from appliance.store.home import open_home
from tests.browser.visitor import PHONE, Visitor
from tests.web.site import MARKUP, PASSWORD, a_site


@pytest.fixture
def site(tmp_path, monkeypatch):
    with a_site(tmp_path, monkeypatch) as site:
        site("links", "webhook", "https://example.invalid/hook")
        with open_home(site.home) as home:
            home.membership.begin("a site", "front")
            home.doors.list_as(["front", "back"])
            for number in (1, 2):
                home.links.park("webhook", number, MARKUP)
        yield site.serve()


def test_door_groups_are_made_and_given_and_what_is_parked_is_dismissed(browser, site, look):
    def tick(label):
        visitor.use(visitor.page.get_by_label(label, exact=True).filter(visible=True))

    (visitor := Visitor(browser, PHONE)).page.goto(f"{site.address}/sign-in?then=/site")
    visitor.fill("Name", "administrator")
    visitor.fill("Password", PASSWORD)
    visitor.press("Sign in")
    for name, door in (("Visitors", "front"), ("Yard", "back")):
        visitor.press("Add a door group")
        visitor.fill("Name", name)
        tick(door)
        visitor.press("Add")
        visitor.sees(f"{name}: {door}.")
    look(visitor, "site")
    visitor.press("2 parked")
    look(visitor, "parked")
    with visitor.page.expect_navigation():
        visitor.press("Dismiss")
    assert [x["sequence"] for x in site.lines("links", "parked")] == [2]
    visitor.page.goto(f"{site.address}/people/7")
    for ticked, groups in (("Yard", "Yard"), ("Visitors", "Visitors,Yard"), ("Yard", "Visitors")):
        tick(ticked)
        with visitor.page.expect_navigation():
            visitor.press("Save")
        assert site.people("door_groups")["7"] == groups
