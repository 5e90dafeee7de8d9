"""For Prometheus. No metric names a person."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from appliance.access.alarms import Alarm
from appliance.access.records import Outcome
from appliance.geometry.ailments import Ailment
from appliance.links.status import MOST_COUNTED, link_states
from appliance.store.health import Result
from appliance.web.api.door import door_state
from appliance.web.api.health import last_time
from appliance.web.desk import Desk, Scraping

router = APIRouter(tags=["Health"])


@router.get("/metrics", response_class=Response)
def metrics(desk: Scraping) -> Response:
    """Prometheus metrics."""
    registry = CollectorRegistry()
    registry.register(_Terminal(desk))
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


@dataclass(eq=False)
class _Terminal(Collector):
    desk: Desk

    def collect(self) -> Iterator[Metric]:
        home, door = self.desk.home, door_state(self.desk)
        (people, enrolled), backup = home.people.counts(), last_time(home, Outcome.BACKED_UP)
        for name, meaning, value in (
            ("up", "Whether the terminal answers", door.running),
            ("door_unlocked", "Whether the relay is on", door.unlocked),
            ("door_open", "Whether the contact says that the door is open", door.is_open),
            ("entry_suspended", "By a lockdown or tamper", bool(door.suspended)),
            ("clock_trusted", "Whether anything vouches for it", self.desk.console.now().trusted),
            ("people", "Known to the terminal", people),
            ("people_enrolled", "With a template", enrolled),
            ("disk_free_bytes", "Where the journal is", shutil.disk_usage(home.folder).free),
            ("last_backup_timestamp_seconds", "0 if none", backup.timestamp() if backup else 0),
        ):
            yield GaugeMetricFamily(f"handgate_{name}", meaning, value)
        for label, kinds, raised in (
            ("alarm", Alarm, door.alarms),
            ("ailment", Ailment, door.ailments),
        ):
            states = GaugeMetricFamily(f"handgate_{label}", "1 while it lasts", labels=[label])
            for each in kinds:
                states.add_metric([each.name.lower()], each in raised)
            yield states
        links = link_states(home)
        for name, meaning, values in (
            ("up", "Whether it is delivering", [not each.fault for each in links]),
            ("waiting", f"Events, up to {MOST_COUNTED}", [each.waiting for each in links]),
            ("parked", "Events that were refused for good", [each.parked for each in links]),
        ):
            states = GaugeMetricFamily(f"handgate_link_{name}", meaning, labels=["link"])
            for link, number in zip(links, values, strict=True):
                states.add_metric([link.name], number)
            yield states
        yield CounterMetricFamily("handgate_events", "In the journal", home.journal.newest())
        totals = home.health.totals()
        for name, meaning, results in (
            ("placements", "Hands laid on the board", (Result.MEASURED, Result.RETRIED)),
            ("comparisons", "Of a hand with a template", (Result.MATCHED, Result.REJECTED)),
        ):
            counts = CounterMetricFamily(f"handgate_{name}", meaning, labels=["result"])
            for result in results:
                counts.add_metric([result], totals[result])
            yield counts
