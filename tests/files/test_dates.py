from datetime import date

import pytest

from appliance.errors import HandgateError
from appliance.files.dates import Order, order_shown_by, read_date


@pytest.mark.parametrize(
    "text",
    [
        *("2030-12-25", "2030/12/25", "20301225", "25/12/2030", "12/25/2030", "25.12.2030"),
        *("12/25/30", "25-Dec-30", "Wed 25/12/2030", "Wednesday, December 25, 2030"),
        *("25 Dec 2030", "25-DEC-2030", "December 25, 2030"),
        *("2030-12-25 00:00:00", "2030-12-25T00:00", "12/25/2030 12:00:00 AM"),
    ],
)
def test_a_date_is_read_however_it_is_written(text):
    assert read_date(text) == date(2030, 12, 25)


@pytest.mark.parametrize("text", ["30/02/2030", "47000", "203011", "2030-12-25 17:00"])
def test_what_is_not_plainly_one_day_is_refused(text):
    with pytest.raises(HandgateError, match="is not a date"):
        read_date(text)


def test_a_short_year_that_could_be_a_day_needs_an_order():
    with pytest.raises(HandgateError, match="could be in several orders"):
        read_date("25/12/30")
    assert read_date("25/12/30", Order.DAY_FIRST) == date(2030, 12, 25)
    assert read_date("01/02/30", order_shown_by(["1/13/30"])) == date(2030, 1, 2)


def test_a_date_that_could_be_two_takes_its_order_from_the_others_or_is_refused():
    with pytest.raises(HandgateError, match="could be 2030-01-02 or 2030-02-01"):
        read_date("01/02/2030", order_shown_by(["01/02/2030", "2030-12-25"]))
    assert read_date("01/02/2030", order_shown_by(["25/12/2030"])) == date(2030, 2, 1)
    assert read_date("01/02/2030", Order.MONTH_FIRST) == date(2030, 1, 2)
    assert order_shown_by(["25/12/2030", "12/25/2030"]) is None
