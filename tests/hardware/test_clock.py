import time
from datetime import UTC, datetime, timedelta

import pytest

from appliance.access.stamp import ClockSource
from appliance.hardware import clock
from appliance.hardware.clock import SystemClock


@pytest.fixture(autouse=True)
def rtc(tmp_path, monkeypatch):
    monkeypatch.setattr(clock, "RTC", tmp_path / "since_epoch")
    monkeypatch.setattr(clock, "WRITTEN", datetime(2020, 1, 1, tzinfo=UTC))
    monkeypatch.setattr(clock, "kernel_is_synchronised", lambda: False)
    return clock.RTC


def test_with_neither_ntp_nor_an_rtc_the_clock_is_not_trusted():
    stamp = SystemClock().stamp()
    assert (stamp.source, stamp.trusted) == (ClockSource.NONE, False)


def test_an_rtc_is_trusted_only_if_it_has_kept_the_time(rtc):
    rtc.write_text(f"{time.time():.0f}\n")
    assert SystemClock().stamp().source is ClockSource.RTC
    rtc.write_text("95\n")  # no battery
    assert SystemClock().stamp().source is ClockSource.NONE


def test_after_a_power_cut_a_time_before_the_last_record_is_not_trusted(rtc):
    rtc.write_text(f"{time.time():.0f}\n")
    last = datetime.now(UTC) + timedelta(hours=1)
    assert SystemClock(last).stamp().source is ClockSource.NONE


@pytest.mark.parametrize(
    ("coasted", "stepped", "source"),
    [
        (86_400, 0, ClockSource.NTP),
        (8 * 86_400, 0, ClockSource.NONE),
        (60, -3600, ClockSource.NONE),
    ],
)
def test_ntp_vouches_for_a_week_unless_the_clock_is_set(monkeypatch, coasted, stepped, source):
    system, wall, now = SystemClock(), time.time(), time.monotonic()
    with monkeypatch.context() as patch:
        patch.setattr(clock, "kernel_is_synchronised", lambda: True)
        assert system.stamp().source is ClockSource.NTP
    monkeypatch.setattr(time, "time", lambda: wall + coasted + stepped)
    system.monotonic = lambda: now + coasted
    assert system.stamp().source is source


@pytest.mark.parametrize(
    ("days", "is_trusted"), [(-700, False), (-1, False), (0, True), (170, True), (365, False)]
)
def test_not_even_ntp_vouches_for_a_time_far_from_the_last_event(monkeypatch, days, is_trusted):
    monkeypatch.setattr(clock, "kernel_is_synchronised", lambda: True)
    system = SystemClock(datetime.now(UTC) - timedelta(days))
    system.monotonic = lambda: 60.0
    assert (system.stamp().trusted, system.has_jumped()) == (is_trusted, not is_trusted)
