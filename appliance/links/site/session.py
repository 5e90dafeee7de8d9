"""One connection's worth of keeping in step with the site."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from appliance.errors import HandgateError
from appliance.links.door import DoorNews, door_news
from appliance.links.pace import Pace
from appliance.links.settings import SiteSettings
from appliance.links.site.context import Context
from appliance.links.site.directory import Directory
from appliance.links.site.journals import Journals
from appliance.links.site.server import Head, Server, server_of
from appliance.store.backup import set_aside_in
from appliance.store.home import Home, open_home
from appliance.store.membership import Checkpoint

LOOK_SECONDS, REPORT_SECONDS = 2.0, 10.0  # at the door's state, and of it if it has not changed
NOTE_SECONDS = 60.0  # between writes that only say that all is well: a card wears out

log = logging.getLogger(__name__)


@contextmanager
def site_session(home: Home, settings: SiteSettings) -> Iterator["Session"]:
    with server_of(settings) as server:
        for folder in set_aside_in(home.folder):
            _send_what_was_set_aside(folder, home, server)
        yield Session(home, server)


def _send_what_was_set_aside(folder: Path, home: Home, server: Server) -> None:
    """By a restore. It is later than the backup's."""
    try:
        with open_home(folder) as old:
            if (standing := old.membership.standing()) and standing.id == server.site:
                session = Session(old, server)
                while any(session.exchange()[1:]):
                    pass
                if old.doors.own() == home.doors.own():
                    home.membership.give_way_in_what_was_restored()
                old.membership.end()
    except HandgateError as error:
        log.warning("what %s holds could not be sent: %s", folder, error)


class Session:
    def __init__(self, home: Home, server: Server) -> None:
        standing, door = home.membership.standing(), home.doors.own()
        if not (standing and door and standing.id == server.site):
            raise HandgateError("that database holds another site: `handgate site join` it")
        self._home, self._server = home, server
        self._context = context = Context(home, server, door, Pace(home))
        self._directory, self._journals = Directory(context), Journals(context)
        self._resume()
        self._roster = -1
        self._news: DoorNews | None = None
        self._look_at = self._report_at = self._note_at = -math.inf

    def turn(self) -> bool:
        """Whether more is waiting."""
        head, is_behind, has_more = self.exchange()
        self._report(is_complete=not has_more)
        if not is_behind and time.monotonic() >= self._note_at:
            self._note(head)
        return is_behind or has_more

    def exchange(self) -> tuple[Head, bool, bool]:
        """A little of everything, the most urgent first; and whether either side has more."""
        directory, head = self._directory, self._head()
        has_more = directory.send(only_removals=True)
        directory.watch_the_rules()
        if head.roster != self._roster:
            self._home.doors.list_as(each.door for each in self._server.roster())
            self._roster = head.roster
        is_behind = directory.fetch(head.records)
        has_more |= not is_behind and directory.send()
        # Either way, no event goes ahead of the person whom it concerns.
        is_behind = is_behind or self._journals.fetch(head.events)
        has_more |= bool(self._home.membership.unsent(1)) or self._journals.send()
        return head, is_behind, has_more

    def finish(self) -> None:
        """Until nothing is waiting."""
        while self.turn():
            pass
        self._look_at = self._report_at = -math.inf
        self.turn()
        self._note_at = -math.inf
        self.turn()

    def _resume(self) -> None:
        """A server that has been restored, or a replica that was behind, has lost our last mark."""
        kept = self._home.membership.checkpoints()
        known = next((x for x in kept if self._server.head(*x[:2]).is_known), Checkpoint())
        if kept and known != kept[0]:
            self._home.membership.fall_back(known)
        self._context.checkpoint = known

    def _head(self) -> Head:
        if not (head := self._server.head(*self._context.checkpoint[:2])).is_known:
            raise HandgateError("the site's database has been restored: it is being filled again")
        self._context.reach((head.mark, head.token))
        return head

    def _report(self, is_complete: bool) -> None:
        if (now := time.monotonic()) >= self._look_at:
            self._look_at, news = now + LOOK_SECONDS, door_news(self._home)
            if news != self._news or now >= self._report_at:
                self._server.report(self._context.door, is_complete, news)
                self._news, self._report_at = news, now + REPORT_SECONDS

    def _note(self, head: Head) -> None:
        self._note_at = time.monotonic() + NOTE_SECONDS
        with self._home.database.transaction():
            self._home.membership.note(
                complete_until=head.complete_until, laggard=head.laggard, heard=int(time.time())
            )
            self._context.save()
