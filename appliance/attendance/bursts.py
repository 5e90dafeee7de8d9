"""What someone meant by several punches within a minute."""

from collections.abc import Iterator, Sequence

from appliance.attendance.punches import REPEAT_SECONDS, STARTS_WORK, Direction, Punch

Burst = list[Punch]


def bursts(punches: Sequence[Punch]) -> Iterator[tuple[Burst, Punch | None]]:
    """Of punches in order; each with the punch that follows it."""
    burst: Burst = []
    for punch in punches:
        if burst and not _joins(burst, punch):
            yield burst, punch
            burst = []
        burst.append(punch)
    if burst:
        yield burst, None


def repeated_by(punch: Punch, earlier: Sequence[Punch]) -> Punch | None:
    """The punch that it would only say again."""
    *_, (last, _) = bursts([*earlier, punch])
    return last[0] if len(last) > 1 and last[-2].direction is punch.direction else None


def is_tied(burst: Burst) -> bool:
    """Whether nothing shows which of a start and a stop came last, as in a file of minutes."""
    return len({x.direction in STARTS_WORK for x in burst if x.at == burst[-1].at}) > 1


def meaning(burst: Burst, is_working: bool, goes_on: bool) -> list[Punch]:
    """The last key, at the time of the first. `goes_on` settles a tie: work follows."""
    starts = [each for each in burst if each.direction in STARTS_WORK]
    stops = [each for each in burst if each.direction not in STARTS_WORK]
    if stops and not (goes_on if is_tied(burst) else burst[-1].direction in STARTS_WORK):
        stop = next(each for each in stops if each.direction is stops[-1].direction)
        return [stop._replace(at=burst[0].at)]
    # An in and a transfer are one arrival, at that job.
    start = next((each for each in starts if each.direction is Direction.IN), starts[0])
    if is_working and stops:
        return [
            stops[0]._replace(at=burst[0].at, direction=Direction.OUT),
            start._replace(at=burst[0].at, direction=Direction.IN, job=starts[-1].job),
        ]
    return [start._replace(at=burst[0].at, job=starts[-1].job)]


def _joins(burst: Burst, punch: Punch) -> bool:
    return punch.at - burst[0].at < REPEAT_SECONDS or punch.repeats(burst[0])
