"""Everything that can be timed with no photographs and no peers, on the reference rig."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

from appliance.errors import HandgateError
from appliance.simulator.camera import FRAME_SECONDS
from appliance.simulator.film import ARRIVAL_FRAMES
from appliance.speed import steps
from appliance.speed.door import Trial, import_seconds, time_door
from appliance.speed.site import (
    films_reader,
    made_up_visits,
    make_site,
    owners_film,
    owners_template,
)
from appliance.store.home import open_home
from appliance.vision.runtime import prepare_process
from appliance.vision.tracker import Tracker

REPEATS = 15
VISITS, STARTS, IDLE_SECONDS = 10, 3, 3.0
DISK_BYTES = 60 << 20, 20_000  # for the film; and for each person, with the database's log


@dataclass(frozen=True)
class Figures:
    """Milliseconds and seconds are medians; frames are the worst."""

    people: int
    tracked_frame_ms: float
    arriving_frame_ms: float  # too fast to track, mostly, so the hand is found afresh
    snapshot_to_decision_ms: float
    identify_ms: float
    rest_to_relay_frames: float
    rest_to_relay_without_id_frames: float | None  # None among too many for a hand alone
    lag_frames: float  # from a frame's exposure until the daemon hears of it
    ready_seconds: float
    libraries_seconds: float
    ready_to_identify_seconds: float
    resident_mb: float
    idle_percent: float


def time_unit(
    people: int, scratch: Path, say: Callable[[str], None], slowness: float = 1.0
) -> Figures:
    """A `slowness` speeds the camera up: counted in frames, all else is then that much slower."""
    needed = DISK_BYTES[0] + people * DISK_BYTES[1]
    if shutil.disk_usage(scratch).free < needed:
        raise HandgateError(f"{scratch} needs {needed // 10**6:,} MB free for {people:,} people")
    prepare_process()
    reader = films_reader()
    say("Loading the kernels, and rendering a hand")
    Tracker(reader).warm_up()
    film = owners_film()
    moving, resting = film.fulls[:ARRIVAL_FRAMES], film.fulls[ARRIVAL_FRAMES:-1]
    owner = owners_template(reader, film)
    with TemporaryDirectory(prefix="handgate-bench-", dir=scratch) as name:
        folder = Path(name)
        say(f"Making a scratch terminal in {folder}")
        film.save(folder)
        make_site(folder / "home", reader.rig, people, owner)
        say("Timing vision and matching")
        with open_home(folder / "home") as home:
            decisions = steps.deciding(
                reader, home.matchers.in_force(), owner, [*resting] * REPEATS
            )
            tracked, arriving = (
                [fmean(steps.tracking(reader, frames)) for _ in range(REPEATS)]
                for frames in ([*steps.gliding(reader.rig, resting[0])], moving)
            )
            searches = steps.identifying(home, (hands[0] for hands in made_up_visits(50, 1)))
        say("Timing the daemon")
        trial = Trial(
            folder / "home",
            folder,
            FRAME_SECONDS / slowness,
            VISITS,
            IDLE_SECONDS,
        )
        door = time_door(trial)
        starts = [
            (time_door(trial._replace(visits=0, idle_seconds=0.01)), import_seconds())
            for _ in range(STARTS)
        ]
    return Figures(
        people,
        tracked_frame_ms=1e3 * median(tracked),
        arriving_frame_ms=1e3 * median(arriving),
        snapshot_to_decision_ms=1e3 * median(decisions),
        identify_ms=1e3 * median(searches),
        rest_to_relay_frames=max(door.with_id_frames),
        rest_to_relay_without_id_frames=max(door.hand_alone_frames, default=None),
        lag_frames=door.lag_frames,
        ready_seconds=median(start.ready_seconds for start, _ in starts),
        libraries_seconds=median(seconds for _, seconds in starts),
        ready_to_identify_seconds=median(start.everyone_seconds for start, _ in starts),
        resident_mb=door.resident_bytes / 1e6,
        idle_percent=100 * door.idle_share,
    )
