"""Merges a record from the site with this terminal's, a field at a time. Pure.

Each field counts its changes. A terminal remembers the count and a digest of what it last agreed
with the site, so it can tell who has changed what, with no clock and no copy of old values.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

Fields = dict[str, Any]


class State(NamedTuple):
    fields: Fields
    grade: int = 0  # 1 once removed, and 2 once forgotten: it never falls


class Agreed(BaseModel):
    fields: dict[str, tuple[str, int]] = {}  # each one's digest, and its count
    grade: int = 0
    is_held: int = 1  # 0 if the server may have lost it

    def differs_from(self, digests: Mapping[str, str], grade: int) -> bool:
        own = {name: digest for name, (digest, _) in self.fields.items()}
        return not self.is_held or (own, self.grade) != (digests, grade)

    def followed_by(self, digests: Mapping[str, str], grade: int) -> "Agreed":
        fields = {}
        for name, digest in digests.items():
            before, count = self.fields.get(name, ("", 0))
            fields[name] = digest, count + (digest != before)
        return Agreed(fields=fields, grade=grade)


class Side(NamedTuple):
    state: State
    digests: Mapping[str, str]


class Merged(NamedTuple):
    state: State
    agreed: Agreed
    contested: list[str]  # the fields in which one side's change was lost


def merge(
    ours: Side | None,
    theirs: State,
    sites: Agreed,
    known: tuple[Agreed, Agreed],
    strictness: Callable[[str, Any], int],
) -> Merged:
    """`known` is what was agreed, and what was offered since with no answer."""
    agreed, offered = known
    if ours is None or theirs.grade > ours.state.grade:
        return Merged(theirs, sites, [])
    if theirs.grade < ours.state.grade:
        return Merged(ours.state, sites, [])
    fields, result, contested = dict(theirs.fields), sites.model_copy(deep=True), []
    for name, site in sites.fields.items():
        base = site if offered.fields.get(name) == site else agreed.fields.get(name, ("", 0))
        own = ours.state.fields[name]
        if site[1] < base[1] and agreed.grade == theirs.grade:  # the server has lost changes
            fields[name], result.fields[name], result.is_held = own, base, 0
        elif site == base:
            fields[name] = own
        elif ours.digests[name] not in (base[0], site[0]):
            our_rank, their_rank = strictness(name, own), strictness(name, fields[name])
            fields[name] = own if our_rank > their_rank else fields[name]
            contested += [] if theirs.grade or our_rank == their_rank > 0 else [name]
    return Merged(State(fields, theirs.grade), result, contested)
