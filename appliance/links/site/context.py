"""What the two halves of a sync share."""

from dataclasses import dataclass, field

from appliance.access.records import Act, Outcome
from appliance.hardware.clock import SystemClock
from appliance.links.pace import Pace
from appliance.links.site.server import Fetched, Mark, Server
from appliance.store.home import Home
from appliance.store.membership import Checkpoint


@dataclass
class Context:
    home: Home
    server: Server
    door: str
    pace: Pace
    checkpoint: Checkpoint = field(default_factory=Checkpoint)  # ahead of the stored one
    clock: SystemClock = field(default_factory=SystemClock)

    @property
    def act(self) -> Act:
        return Act("the site", self.clock.stamp_after(self.home.journal.last_trusted_time()))

    def reach(self, mark: Mark | None = None, **cursors: int) -> None:
        mark = mark or self.checkpoint[:2]
        self.checkpoint = self.checkpoint._replace(mark=mark[0], token=mark[1], **cursors)

    def save(self) -> None:
        self.home.membership.save(self.checkpoint)

    def note_overruled(self, person: str | None, lost: str, cause: str) -> None:
        self.home.journal.note(self.act, Outcome.OVERRULED, person, lost=lost, cause=cause)

    def note_tampering(self, fetched: Fetched) -> None:
        cause = f"{fetched.key[:60]} has been changed in the site's database, and was not taken"
        self.home.journal.note(self.act, Outcome.FAULT, cause=cause)
