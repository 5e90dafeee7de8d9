"""Exchanges people, schedules, holidays, door groups and pay rules with the site."""

import json
from typing import Any, NamedTuple

from appliance.links.site.context import Context
from appliance.links.site.kinds import RULES, kinds_of
from appliance.links.site.merging import Agreed, Side, State, Version, merge
from appliance.links.site.server import Fetched, Offer
from appliance.store.people import UNIQUE

BATCH = 100


class Incoming(NamedTuple):
    kind: str
    name: str
    state: State
    lineages: dict[str, str]
    attachment: bytes


class Outgoing(NamedTuple):
    kind: str
    name: str
    state: State
    offered: Agreed


def read_record(body: bytes) -> Incoming:
    text, _, attachment = body.partition(b"\n")
    kind, name, grade, fields, lineages = json.loads(text)
    return Incoming(kind, name, State(fields, grade), lineages, attachment)


class Directory:
    def __init__(self, context: Context) -> None:
        self._context, self._home = context, context.home
        self._membership = context.home.membership
        self._kinds = kinds_of(context.home, context.server.vault)
        self._rules: State | None = None
        self._urgent_fetched = 0

    @property
    def fetched(self) -> int:
        standing = self._membership.standing()
        return standing.records if standing else 0

    def watch_the_rules(self) -> None:
        """No trigger sees a file. One that cannot be read misses the site's rules until it can."""
        if (rules := self._kinds[RULES].read("")) and not self._rules:
            self._context.pace.write(self._context.server.record(self._key(RULES, "")), self._take)
        if rules and rules != self._rules:
            self._membership.set_unsent(RULES, "", True)
        self._rules = rules

    def fetch(self, last: int) -> bool:
        """A batch; and whether there is more. Removals do not wait behind a backlog."""
        context, server, after = self._context, self._context.server, self.fetched
        if after >= last:
            return False
        if last - after > BATCH and (urgent := max(self._urgent_fetched, after)) < last:
            batch = server.records(urgent, last, BATCH, only_urgent=True)
            context.pace.write(batch, self._take, lambda _: context.save())
            self._urgent_fetched = batch[-1].position if len(batch) == BATCH else last
            if self._urgent_fetched < last:
                return True
        batch = server.records(after, last, BATCH)
        context.pace.write(batch, self._take, lambda each: self._advance(each.position))
        if len(batch) < BATCH and self.fetched < last:
            self._advance(last)
        return self.fetched < last

    def send(self, only_removals: bool = False) -> bool:
        """A batch; and whether there may be more. All but removals need every record fetched."""
        context, offers = self._context, list[Outgoing | None]()
        names = self._membership.unsent(BATCH, only_removals)
        context.pace.write(names, lambda each: offers.append(self._offer(*each)))
        if outgoing := [*filter(None, offers)]:
            fetched = None if only_removals else self.fetched
            if not (mark := context.server.put_records([*map(self._packed, outgoing)], fetched)):
                return True
            context.reach(mark)
            if fetched is None:  # whether each was taken shows when it comes back
                context.pace.write(outgoing, self._mark_as_told)
            else:
                context.pace.write(outgoing, self._agree, lambda _: context.save())
                self._advance(fetched + len(outgoing))
        return bool(names)

    def _take(self, fetched: Fetched) -> None:
        if not fetched.body:
            return self._context.note_tampering(fetched)
        kind, name, theirs, lineages, attachment = read_record(fetched.body)
        fields = {x: Version(y, lineages[x]) for x, y in self._digests(name, theirs).items()}
        own = self._kinds[kind].read(name)
        if kind == RULES and not own:
            self._rules = None
            return None
        ours = own and Side(own, self._digests(name, own))
        known = self._known(kind, name)
        if not any(each.fields for each in known) and self._kinds[kind].gives_way(own, theirs):
            ours = None
        sites = Agreed(fields=fields, grade=theirs.grade)
        state, agreed, lost = merge(ours, theirs, sites, known, self._kinds[kind].stricter)
        if state != own:
            for displaced in self._kinds[kind].displace_rivals(name, state):
                self._note_displaced(kind, *displaced)
            self._kinds[kind].write(name, state, attachment, self._context.act.stamp)
        if what := ", ".join(self._kinds[kind].losses(state, lost)):
            person = self._kinds[kind].whose(name)
            self._context.note_overruled(person, what, "two doors changed it at once")
        self._remember(kind, name, agreed)
        return self._membership.set_unsent(kind, name, state != theirs or not agreed.is_held)

    def _note_displaced(self, kind: str, name: str, field: str, was: Any) -> None:
        """If the site gave them that value, it has since changed it: their record is to come."""
        (agreed, offered), now = self._known(kind, name), self._kinds[kind].read(name)
        digest, lineage = agreed.fields.get(field, Version())
        if now and digest == self._digests(name, State({field: was}))[field]:
            agreed.fields[field] = Version(self._digests(name, now)[field], lineage)
            self._remember(kind, name, agreed, offered)
        else:
            hint = ": `people renumber` gives them another" if field == "id" else ""
            cause = f"another door gave it to someone else{hint}"
            self._context.note_overruled(self._kinds[kind].whose(name), UNIQUE[field], cause)

    def _offer(self, kind: str, name: str) -> Outgoing | None:
        """It is written down first: the answer may be lost."""
        (agreed, _), state = self._known(kind, name), self._kinds[kind].read(name)
        if not (state and agreed.differs_from(digests := self._digests(name, state), state.grade)):
            self._membership.set_unsent(kind, name, False)
            return None
        offered = agreed.followed_by(digests, state.grade)
        self._remember(kind, name, agreed, offered)
        return Outgoing(kind, name, state, offered)

    def _packed(self, outgoing: Outgoing) -> Offer:
        kind, name, (fields, grade), offered = outgoing
        lineages = {field: each.lineage for field, each in offered.fields.items()}
        text = json.dumps([kind, name, grade, fields, lineages]).encode()
        body = text + b"\n" + self._kinds[kind].attachment(name)
        return Offer(self._key(kind, name), grade, self._kinds[kind].is_urgent(fields), body)

    def _key(self, kind: str, name: str) -> str:
        hidden = self._context.server.vault.digest(kind, name.encode()).hex()
        return f"{kind}/{self._kinds[kind].whose(name) or hidden}"

    def _mark_as_told(self, outgoing: Outgoing) -> None:
        if self._kinds[outgoing.kind].read(outgoing.name) == outgoing.state:
            self._membership.end_haste(outgoing.kind, outgoing.name)

    def _agree(self, outgoing: Outgoing) -> None:
        kind, name, state, offered = outgoing
        self._remember(kind, name, offered)
        self._membership.set_unsent(kind, name, self._kinds[kind].read(name) != state)

    def _advance(self, position: int) -> None:
        with self._home.database.transaction():
            self._membership.note(records=position)
            self._context.save()

    def _known(self, kind: str, name: str) -> tuple[Agreed, Agreed]:
        agreed, offered = (
            Agreed.model_validate_json(x or "{}") for x in self._membership.shared(kind, name)
        )
        return agreed, offered

    def _remember(self, kind: str, name: str, agreed: Agreed, offer: Agreed | None = None) -> None:
        offered = offer.model_dump_json() if offer else None
        self._membership.share(kind, name, agreed.model_dump_json(), offered)

    def _digests(self, name: str, state: State) -> dict[str, str]:
        """Keyed, and dropped once a name is forgotten."""
        digest = self._home.vault.digest
        return {
            x: digest(name, repr(value).encode())[:8].hex() for x, value in state.fields.items()
        }
