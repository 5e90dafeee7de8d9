"""Hours as they are paid: by job and rate, in exact seconds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field


@dataclass(slots=True)
class Figures:
    """Of a day or of several."""

    jobs: dict[str, list[int]] = field(default_factory=dict)  # regular, overtime and double time
    leave: dict[str, int] = field(default_factory=dict)
    gain: int = 0  # from rounding
    deducted: int = 0  # for meals that were not punched

    @property
    def worked(self) -> int:
        return sum(map(sum, self.jobs.values()))

    @property
    def by_rate(self) -> list[int]:
        return [sum(rate) for rate in zip((0, 0, 0), *self.jobs.values(), strict=True)]

    def add_work(self, job: str, seconds: Sequence[int]) -> None:
        before = self.jobs.get(job, (0, 0, 0))
        self.jobs[job] = [before[0] + seconds[0], before[1] + seconds[1], before[2] + seconds[2]]

    def add_leave(self, kind: str, seconds: int) -> None:
        self.leave[kind] = self.leave.get(kind, 0) + seconds


def total_of(days: Iterable[Figures]) -> Figures:
    total = Figures()
    for day in days:
        for job, seconds in day.jobs.items():
            total.add_work(job, seconds)
        for kind, leave in day.leave.items():
            total.add_leave(kind, leave)
        total.gain += day.gain
        total.deducted += day.deducted
    return total
