import os

import pytest


@pytest.fixture(autouse=True)
def _give_way_to_the_longest(request):
    if request.path.name != "test_endurance.py":
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


@pytest.fixture
def note(request):
    """A figure for the run's summary."""
    return lambda name, value: request.node.user_properties.append((name, value))


def pytest_terminal_summary(terminalreporter):
    totals = {}
    for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed"):
        for name, value in report.user_properties:
            totals[name] = totals[name] + value if name in totals else value
    for name, value in sorted(totals.items()):
        terminalreporter.write_line(f"{name}: {value}")
