"""Which punches of a file someone's card has already, so that importing again changes nothing."""

from collections.abc import Collection, Mapping

from appliance.attendance.ledger import Ledger
from appliance.attendance.punches import REPEAT_SECONDS, Direction, Punch, job_number

_AS_A_TRANSFER = (Direction.OUT, Direction.IN)  # in an attlog.dat


class Known:
    def __init__(
        self, ledger: Ledger, in_file: Collection[tuple[int, Direction]], jobs: Mapping[str, str]
    ) -> None:
        self._keys: set[tuple[int, Direction, str]] = set()
        for punch in ledger.sound:
            self.add(punch)
            if punch.job and (number := job_number(punch.job, jobs)):  # listed since, perhaps
                self.add(punch._replace(job=number))
        # A void must outlast any file, even one that has dropped the seconds.
        self._whatever_the_job = {
            (punch.at + apart, punch.direction)
            for punch in ledger.voided
            if not punch.doubt
            for apart in range(1 - REPEAT_SECONDS, REPEAT_SECONDS)
        }
        for punch in (*ledger.sound, *ledger.voided):
            if punch.direction is Direction.TRANSFER:
                pair = [(punch.at, each) for each in _AS_A_TRANSFER]
                self._whatever_the_job.update(pair if all(x in in_file for x in pair) else ())

    def has(self, punch: Punch) -> bool:
        """One that names another job is new: which is the right one must not hang on order."""
        return punch[:3] in self._keys or punch[:2] in self._whatever_the_job

    def add(self, punch: Punch) -> None:
        self._keys.update((punch[:3], (*punch[:2], "")))
