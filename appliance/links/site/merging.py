"""Merges a record from the site with this terminal's, a field at a time.

Each field has a lineage, which grows by a few random letters at each change. A terminal remembers
the lineage and a digest of what it last agreed with the site. So it can tell who has changed what,
even after the server has gone back in time, with no clock and no copy of old values.
"""

import secrets
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

Fields = dict[str, Any]


class State(NamedTuple):
    fields: Fields
    grade: int = 0  # 1 once removed, and 2 once forgotten: it never falls


class Version(NamedTuple):
    digest: str = ""
    lineage: str = ""


class Agreed(BaseModel):
    fields: dict[str, Version] = {}
    grade: int = 0
    is_held: int = 1  # 0 if the server may have lost it

    def differs_from(self, digests: Mapping[str, str], grade: int) -> bool:
        own = {name: each.digest for name, each in self.fields.items()}
        return not self.is_held or (own, self.grade) != (digests, grade)

    def followed_by(self, digests: Mapping[str, str], grade: int) -> "Agreed":
        fields, step = {}, secrets.token_urlsafe(3)
        for name, digest in digests.items():
            old = self.fields.get(name, Version())
            fields[name] = old if digest == old.digest else Version(digest, old.lineage + step)
        return Agreed(fields=fields, grade=grade)


class Side(NamedTuple):
    state: State
    digests: Mapping[str, str]


class Merged(NamedTuple):
    state: State
    agreed: Agreed
    lost: Fields  # of each field that both sides had changed, a value that does not stand


def merge(
    ours: Side | None,
    theirs: State,
    sites: Agreed,
    known: tuple[Agreed, Agreed],
    stricter: Callable[[str, Any, Any], Any],
) -> Merged:
    """`known` is what was agreed, and what was offered since with no answer."""
    agreed, offered = known
    if ours is None or theirs.grade > ours.state.grade:
        return Merged(theirs, sites, {})
    if theirs.grade < ours.state.grade:
        return Merged(ours.state, sites, {})
    fields, result, lost = dict(theirs.fields), sites.model_copy(deep=True), {}
    for name, site in sites.fields.items():
        base, own = agreed.fields.get(name, Version()), ours.state.fields[name]
        if (offer := offered.fields.get(name)) and site.lineage.startswith(offer.lineage):
            base = offer
        is_ours_older = site.lineage.startswith(base.lineage)
        if site == base:
            fields[name] = own
        elif not is_ours_older and base.lineage.startswith(site.lineage):  # the server lost ours
            fields[name], result.fields[name], result.is_held = own, base, 0
        elif ours.digests[name] not in (site.digest, is_ours_older and base.digest):
            fields[name] = stricter(name, own, theirs.fields[name])
            lost[name] = own if fields[name] == theirs.fields[name] else theirs.fields[name]
    return Merged(State(fields, theirs.grade), result, lost)
