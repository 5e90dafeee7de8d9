"""A payroll clerk's week."""

import io

from openpyxl import load_workbook

from appliance.web.api import timesheets
from tests.attendance.office import rows_of, working
from tests.web.site import WHY
from tests.web.test_records import pages


def test_a_missed_punch_is_mended_and_the_period_approved_exported_and_reopened(site):
    site.configure("payroll", company_code="XYZ").punch(
        working((3, 4), "08:00", "16:00") + ", 03-05 08:00 in"
    )
    clerk, adp = site.signed_in("payroll"), {"format": "adp", "period": "last"}
    (card,) = clerk("GET timesheets?period=last")["cards"]
    (trouble,) = card["exceptions"]
    assert (card["hours"]["hours"], trouble["remedies"], trouble["missing"]) == (
        16,
        ["add", "void"],
        "out",
    )
    assert clerk.refusal("POST periods/2025-03-05/approval", {})[1].endswith(
        "(1): resolve them first."
    )
    status, why = clerk.refusal("POST exports", adp)
    assert (status, "missing out" in why) == (409, True)
    assert ",16.00," in clerk("POST exports", adp | {"anyway": True})
    out = {"day": trouble["day"], "time": "4:30 pm", "direction": "out"}
    assert (
        clerk.refusal("POST timesheets/0042/punches", out | {"reason": " "})[1]
        == "A correction needs a reason."
    )
    clerk("POST timesheets/0042/punches", out | WHY)
    assert "hours worked: 24.50" in clerk("POST periods/2025-03-05/approval", {})["message"]
    answer = clerk.call("POST exports", adp)
    assert answer.headers["Content-Disposition"] == 'attachment; filename="PRXYZEPI.csv"'
    assert answer.content == site("timesheet", "--format", "adp", "--period", "last").stdout_bytes
    book = load_workbook(io.BytesIO(clerk.call("POST exports", adp | {"format": "xlsx"}).content))
    assert book["Totals"]["D2"].value == 24.5
    number = trouble["punch"]["number"]
    assert "reopen it first" in clerk.refusal(f"PATCH punches/{number}", WHY | {"time": "07:30"})[1]
    clerk("POST periods/2025-03-05/reopening", WHY)
    clerk(f"PATCH punches/{number}", WHY | {"time": "07:30"})
    assert site.hours == {"03-03": "8.00", "03-04": "8.00", "03-05": "9.00"}
    assert {x["by"] for x in site.events("punch added")} == {"console user payroll"}


def test_leave_voids_approvals_and_the_card_of_someone_who_has_left(site):
    site.punch("03-03 06:00 in, 03-03 23:30 out", "7")
    clerk = site.signed_in("payroll")
    uuid = clerk("GET people/7")["uuid"]
    site("people", "remove", "7")
    site("people", "add", "7", "--name", "Someone Else")
    (trouble,) = clerk(f"GET timesheets/{uuid}?period=last")["exceptions"]
    clerk(f"POST punches/{trouble['punch']['number']}/approval", WHY)
    for day, hours in (("04", "7:30"), ("05", 4)):
        clerk(
            f"POST timesheets/{uuid}/leave",
            WHY | {"day": f"2025-03-{day}", "kind": "sick", "hours": hours},
        )
    clerk(
        f"POST punches/{clerk(f'GET timesheets/{uuid}?period=last')['leave'][1]['number']}/void",
        WHY,
    )
    clerk(f"PUT timesheets/{uuid}/payroll-id", {"payroll_id": "77"})
    card = clerk(f"GET timesheets/{uuid}?period=last")
    assert (card["hours"]["hours"], card["hours"]["sick"], card["payroll_id"]) == (17.5, 7.5, "77")
    assert clerk("GET timesheets/7?period=last")["days"] == []
    for who, names in ((uuid, {"Mary Jackson"}), ("7", set())):
        assert {
            x["name"] for x in rows_of(clerk("POST exports", {"person": who, "period": "last"}))
        } == names


def test_a_punch_that_would_not_resolve_its_exception_is_refused(site):
    clerk, route = site.punch("03-03 22:00 in").signed_in("payroll"), "POST timesheets/0042/punches"
    out = WHY | {"time": "06:00", "direction": "out", "resolves": site.number_of("03-03 22:00")}
    assert "Check the day" in clerk.refusal(route, out | {"day": "2025-03-03"})[1]
    clerk(route, out | {"day": "2025-03-04"})
    assert (
        "resolved already" in clerk.refusal(route, out | {"day": "2025-03-04", "time": "07:00"})[1]
    )
    assert (site.hours, site.exceptions) == ({"03-03": "8.00"}, {})


def test_following_the_pages_finds_every_card_and_every_exception(site, monkeypatch):
    monkeypatch.setattr(timesheets, "MOST_READ", 70)
    ids = range(100, 310)
    site.load("id,name\n" + "".join(f"{each},Someone\n" for each in ids))
    rows = [f"{x},2025-03-03 08:00,in" for x in ids] + [
        f"{x},2025-03-03 16:00,out" for x in ids if x % 103
    ]
    clerk = site.signed_in("payroll")
    clerk("POST imports/punches?name=a.csv", content="\n".join(["id,time,direction", *rows]))
    for only, expected in ((False, [*ids]), (True, [103, 206, 309])):
        cards = pages(clerk, "timesheets", "cards", period="last", only_exceptions=only)
        assert [int(each["id"]) for each in cards] == expected


def test_a_late_punch_is_shown_on_later_timesheets(site):
    site.punch(working([3], "08:00", "16:00"))("periods", "approve", "last")
    site.punch(working([4], "08:00", "16:00"))
    assert "after the period from 2025-03-03 was approved: 2" in site.signed_in("payroll")(
        "GET /timesheets"
    )
