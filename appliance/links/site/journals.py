"""Exchanges events with the site. Each has a key, so sending or taking it twice does nothing."""

import json

from appliance.access.records import Outcome, Record
from appliance.attendance.ledger import OF_PERIODS, with_references
from appliance.errors import HandgateError
from appliance.links.site import periods
from appliance.links.site.context import Context
from appliance.links.site.server import Fetched
from appliance.store.journal import HERE, Entry, Wanted, stamp_columns, stamp_from
from appliance.store.links import SITE

BATCH = 500
_USES = {Outcome.ACCEPTED, Outcome.REFUSED, Outcome.SIGNED_IN, Outcome.PUNCH}


def event_body(door: str, when: tuple[object, ...], record: Record) -> bytes:
    return json.dumps(
        [door, when, record.outcome, record.person, record.details, record.by]
    ).encode()


class Journals:
    def __init__(self, context: Context) -> None:
        self._context, self._home, self._journal = context, context.home, context.home.journal

    def fetch(self, last: int) -> bool:
        """A batch; and whether there is more."""
        context, after = self._context, self._context.checkpoint.fetched
        if after >= last:
            return False
        end = min(last, after + BATCH)
        news = [
            x for x in context.server.events(after, end) if not self._journal.sequence_of(x.key)
        ]
        context.pace.write(news, self._take, self._save)
        context.reach(fetched=end)
        return end < last

    def send(self) -> bool:
        """A batch; and whether there is more."""
        context, standing = self._context, self._home.membership.standing()
        sent, newest = context.checkpoint.sent, self._journal.newest()
        doors = () if standing and sent < standing.resend_until else [HERE]
        numbers = self._journal.numbers_after(sent, BATCH, Wanted(doors=doors))
        due = self._home.links.due(SITE, BATCH)
        if not (numbers or due):
            context.reach(sent=max(sent, newest))
            return False
        entries, damaged = self._entries(sorted({*due, *numbers}))
        of_periods = [x for x in entries if x.record.outcome in OF_PERIODS]
        overruled = [x for x in of_periods if periods.is_overruled(self._journal, x)]
        bodies = {each.key: self._body(each, each in overruled) for each in entries}
        fetched = context.checkpoint.fetched if of_periods else None
        if not (mark := context.server.add_events(bodies, fetched)):
            return True
        context.reach(mark, sent=max([sent, *numbers]))
        with self._home.database.transaction():
            for number in due:
                self._home.links.unpark(SITE, number)
            for number, cause in damaged.items():
                self._home.links.park(SITE, number, cause)
            for entry in (each for each in overruled if not each.door):
                self._note_overruled(entry)
            self._home.links.advance(SITE, context.checkpoint.sent)
            context.save()
        return len(numbers) == BATCH or bool(overruled)

    def _entries(self, numbers: list[int]) -> tuple[list[Entry], dict[int, str]]:
        entries, damaged = list[Entry](), {}
        for number in numbers:
            try:
                entries += filter(None, [self._journal.entry(number)])
            except HandgateError as error:
                damaged[number] = str(error)
        return entries, damaged

    def _body(self, entry: Entry, is_overruled: bool) -> bytes:
        record = entry.record
        details = with_references(self._journal.key_of, record.outcome, record.details)
        if record.outcome is Outcome.PAY_PERIOD_APPROVED and "seen" not in details:
            details["seen"] = periods.seen_by(self._home.database, details)
        details |= {"overruled": True} if is_overruled else {}
        record = Record(record.outcome, record.person, details, record.by)
        return event_body(entry.door or self._context.door, stamp_columns(entry.stamp), record)

    def _take(self, fetched: Fetched) -> None:
        if not fetched.body:
            return self._context.note_tampering(fetched)
        door, when, word, person, details, by = json.loads(fetched.body)
        outcome, stamp = Outcome(word), stamp_from(*when)
        details = with_references(lambda x: self._journal.sequence_of(x) or 0, outcome, details)
        if outcome is Outcome.PAY_PERIOD_APPROVED:
            unseen = periods.unseen_here(self._home.database, details)
            details |= {"through": self._journal.newest(), "unseen": unseen}
        if person and outcome in _USES and "doubt" not in details:
            self._home.people.note_use_elsewhere(person, stamp)
        return self._journal.adopt(Record(outcome, person, details, by), stamp, door, fetched.key)

    def _save(self, last: Fetched) -> None:
        self._context.reach(fetched=last.position)
        self._context.save()

    def _note_overruled(self, entry: Entry) -> None:
        details = entry.record.details
        lost = f"{entry.record.outcome}: {details['from']} to {details['to']}"
        self._context.note_overruled(None, lost, "another door approved or reopened it first")
