"""Punches become hours. Most of these have gone wrong in some other product."""

import pytest

from tests.attendance.office import Office, working


def test_a_night_shift_is_paired_first_and_given_its_day_second(office):
    office.punch("03-03 18:30 in, 03-04 07:10 out, 03-04 18:30 in, 03-05 07:10 out")
    assert (office.hours, office.exceptions) == ({"03-03": "12.67", "03-04": "12.67"}, {})
    assert office.column("shifts")["03-03"] == "18:30-Tue 07:10"
    assert office.column("hours", "--from", "2025-03-04", "--to", "2025-03-04") == {
        "03-04": "12.67"
    }


def test_a_night_shift_can_be_split_where_the_day_starts(office):
    office.punch("03-03 18:30 in, 03-04 07:10 out").configure(overnight="split")
    assert office.hours == {"03-03": "5.50", "03-04": "7.17"}
    assert office.configure(day_starts="04:00").hours == {"03-03": "9.50", "03-04": "3.17"}


def test_a_meal_after_midnight_does_not_start_a_new_day(office):
    office.punch("03-03 20:00 in, 03-04 00:30 out, 03-04 01:00 in, 03-04 05:00 out")
    assert office.hours == {"03-03": "8.50"}


@pytest.mark.parametrize(
    ("zone", "night", "hours", "note"),
    [
        ("America/New_York", "03-08 03-09", "7.00", "the clocks went forward 1 h"),
        ("America/New_York", "11-01 11-02", "9.00", "the clocks went back 1 h"),
        ("Europe/London", "03-08 03-09", "8.00", ""),
        ("Europe/London", "10-25 10-26", "9.00", "the clocks went back 1 h"),
        ("Australia/Lord_Howe", "10-04 10-05", "7.50", "the clocks went forward 0.5 h"),
        ("America/Santiago", "09-06 09-07", "7.00", "the clocks went forward 1 h"),
    ],
)
def test_the_nights_that_the_clocks_change(tmp_path, zone, night, hours, note):
    office = Office(tmp_path, zone).punch("{} 22:00 in, {} 06:00 out".format(*night.split()))
    assert [(x["hours"], x["notes"], x["exceptions"]) for x in office.days()] == [(hours, note, "")]


def test_a_day_of_25_hours_says_why(office):
    office.configure(longest_shift_hours=26.0).punch("11-02 00:00 in, 11-03 00:00 out")
    assert office.hours == {"11-02": "25.00"}
    assert office.column("notes") == {"11-02": "the clocks went back 1 h"}


def test_summer_and_winter_both_show_the_time_on_the_wall(office):
    office.punch("01-06 14:00Z in, 01-06 22:00Z out, 07-07 13:00Z in, 07-07 21:00Z out")
    assert office.column("shifts") == {"01-06": "09:00-17:00", "07-07": "09:00-17:00"}


@pytest.mark.parametrize(
    ("monday", "hours", "exception"),
    [
        ("03-03 08:00 in", None, "missing out: in at 08:00"),
        ("03-03 16:00 out", None, "missing in: out at 16:00"),
        ("03-03 08:00 in, 03-03 13:00 in, 03-03 16:00 out", "3.00", "missing out: in at 08:00"),
        (
            "03-03 08:00 in, 03-03 12:00 break, 03-03 16:00 out",
            "4.00",
            "no return from break: break at 12:00",
        ),
        (
            "03-03 08:00 in, 03-03 10:00 break, 03-03 13:00 transfer 2, 03-03 16:00 out",
            "5.00",
            "no return from break: break at 10:00",
        ),
        (
            "03-03 04:00 in, 03-03 21:00 out",
            None,
            "over-long shift: out at 21:00, 17.00 hours from 04:00",
        ),
    ],
)
def test_a_missing_punch_costs_its_own_stretch_and_no_other(office, monday, hours, exception):
    office.punch(f"{monday}, {working([4, 5], '08:00', '16:00')}")
    assert office.hours == {"03-04": "8.00", "03-05": "8.00"} | ({"03-03": hours} if hours else {})
    assert office.exceptions == {"03-03": exception}


def test_a_forgotten_out_and_a_forgotten_in_invent_no_night(office):
    office.punch("03-03 08:00 in, 03-04 16:00 out")
    assert (office.hours, [*office.exceptions]) == ({}, ["03-03"])


@pytest.mark.parametrize(
    "punches",
    [
        "08:00:00 in, 08:00:45 in, 16:00:00 out",
        "08:00:00 in, 08:00:02 in, 08:00:04 in, 08:00:06 in, 16:00:00 out, 16:01:00 out",
        "08:00:00 out, 08:00:05 in, 16:00:00 out",
        "08:00:00 in, 16:00:00 in, 16:00:05 out",
        "08:00:00 in, 16:00:00 break, 16:00:30 out",
        "08:00:00 out, 08:00:02 in, 08:00:04 out, 08:00:06 in, 16:00:00 out",
    ],
)
def test_repeats_and_corrected_keys_count_once_from_the_first(office, punches):
    office.punch(",".join(f"03-03 {each}" for each in punches.split(",")))
    assert (office.hours, office.exceptions) == ({"03-03": "8.00"}, {})
    assert office.column("shifts") == {"03-03": "08:00-16:00"}


def test_a_corrected_key_is_noted(office):
    office.punch("03-03 08:00:00 out, 03-03 08:00:05 in, 03-03 16:00 out")
    assert office.column("notes") == {"03-03": "in at 08:00 corrects the key before it"}


@pytest.mark.parametrize(
    "change", ["transfer 20", "out, 03-03 11:00 in 20", "in 20, 03-03 11:00 out"]
)
def test_a_change_of_job_at_one_instant(office, change):
    office.punch(f"03-03 08:00 in 10, 03-03 11:00 {change}, 03-03 16:00 out")
    assert (office.column("jobs"), office.exceptions) == ({"03-03": "10: 3.00, 20: 5.00"}, {})


@pytest.mark.parametrize(("back", "hours"), [("12:20:59", "8.00"), ("12:21:00", "7.65")])
def test_only_a_short_break_is_paid(office, back, hours):
    office.punch(f"03-03 08:00 in, 03-03 12:00 break, 03-03 {back} in, 03-03 16:00 out")
    assert office.hours == {"03-03": hours}


def test_nothing_is_rounded_or_deducted_by_default(office):
    (day,) = office.punch("03-03 08:07 in, 03-03 16:53 out").days()
    assert (day["hours"], day["rounding"], day["deducted"]) == ("8.77", "0.00", "0.00")


def test_rounding_is_applied_once_and_shows_who_gains(office):
    office.punch(working([3], "08:00", "16:15")).punch(working([4], "08:07", "16:53"))
    office.punch(working([5], "08:08", "16:07")).configure(round_minutes=15)
    assert office.hours == {"03-03": "8.25", "03-04": "9.00", "03-05": "7.75"}
    assert office.column("rounding") == {"03-04": "0.23", "03-05": "-0.23"}
    assert office.configure(round_minutes=0).hours["03-04"] == "8.77"


def test_a_meal_is_deducted_only_where_none_was_punched(office):
    office.configure(meal_minutes=30).punch(working([3], "08:00", "16:00"))
    office.punch("03-04 08:00 in, 03-04 12:00 break, 03-04 12:45 in, 03-04 16:00 out")
    office.punch(working([5], "08:00", "14:00"))
    assert office.hours == {"03-03": "7.50", "03-04": "7.25", "03-05": "6.00"}
    assert office.column("deducted") == {"03-03": "0.50"}


def test_overtime_is_past_40_hours_in_a_workweek_whatever_the_report_covers(office):
    office.punch(working(range(2, 8), "08:00", "17:00") + "," + working([10], "08:00", "21:00"))
    assert office.column("overtime") == {"03-07": "5.00"}
    assert office.column("overtime", "--from", "2025-03-07", "--to", "2025-03-07") == {
        "03-07": "5.00"
    }
    office.configure(week_starts="sunday")
    assert office.column("overtime") == {"03-06": "5.00", "03-07": "9.00"}


def test_an_hour_of_daily_overtime_is_not_weekly_overtime_too(office):
    office.configure(daily_overtime_hours=8.0, daily_double_hours=12.0)
    office.punch(working([3], "06:00", "19:00") + "," + working(range(4, 9), "08:00", "16:00"))
    assert office.column("overtime") == {"03-03": "4.00", "03-08": "8.00"}
    assert office.column("double_time") == {"03-03": "1.00"}
    assert sum(map(float, office.column("regular").values())) == 40


@pytest.mark.parametrize(
    ("rules", "period"),
    [
        ({}, "2025-02-17 to 2025-02-23"),
        ({"week_starts": "sunday"}, "2025-02-16 to 2025-02-22"),
        ({"pay_period": "biweekly", "first_period": "2025-03-10"}, "2025-02-10 to 2025-02-23"),
        ({"pay_period": "semimonthly"}, "2025-02-16 to 2025-02-28"),
        ({"pay_period": "monthly"}, "2025-02-01 to 2025-02-28"),
    ],
)
def test_pay_periods(office, rules, period):
    assert office.configure(**rules)("timesheet", "--period", "2025-02-18").stderr.startswith(
        period
    )


def test_the_roll_call(office):
    office.punch("03-03 08:00 in, 03-03 12:00 break, 03-03 12:30 in, 03-03 16:00 out")
    office.punch("03-03 09:00 in", "7")

    def on_site(at):
        lines = office("roll-call", "--at", f"2025-{at}").stdout.splitlines()
        return [" ".join(line.split()) for line in lines]

    assert on_site("03-03 07:00") == []
    assert on_site("03-03 12:10") == [
        "7 in since 09:00 Mary Jackson",
        "0042 on break since 12:00 Ada Byron",
    ]
    assert on_site("03-04 08:00") == ["7 never punched out since Mon 09:00 Mary Jackson"]


def test_a_job_outlasts_lunch_but_not_the_night(office):
    office.punch("03-03 08:00 in 20, 03-03 12:00 out, 03-03 12:30 in, 03-03 16:30 out")
    assert office.punch(working([4], "08:00", "16:00")).column("jobs") == {"03-03": "20: 8.00"}


def test_a_forgotten_return_is_not_supplied_by_the_next_break(office):
    office.punch("03-03 08:00 in, 03-03 10:00 break, 03-03 12:00 break, 03-03 12:30 in")
    office.punch("03-03 16:00 out")
    assert office.exceptions == {"03-03": "no return from break: break at 10:00"}
    assert (office.punch("03-03 10:15 in").hours, office.exceptions) == ({"03-03": "7.50"}, {})


def test_an_out_and_an_in_at_one_moment_do_not_start_the_longest_shift_afresh(office):
    office.punch("03-03 09:00 in, 03-03 17:00 in, 03-03 17:00 out, 03-04 08:00 out")
    assert office.hours == {"03-03": "8.00"}
    assert office.exceptions["03-03"].startswith("over-long shift")
