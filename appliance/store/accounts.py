"""The console's accounts, and their tokens for its API. Each change is journalled."""

import re
import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import NamedTuple

from appliance.access.records import Act, Outcome
from appliance.access.roles import NEVER_FOR_TOKENS, Role, Scope
from appliance.errors import HandgateError, NotFoundError
from appliance.store.database import Database
from appliance.store.journal import Journal

MOST = 200  # accounts, and tokens
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._@-]{0,39}")


class Account(NamedTuple):
    name: str
    role: Role
    password_hash: str


class Token(NamedTuple):
    name: str
    owner: str
    scopes: frozenset[Scope]  # as far as its owner still has them
    made: str


class Accounts:
    def __init__(self, database: Database, journal: Journal) -> None:
        self._database, self._journal = database, journal

    def __iter__(self) -> Iterator[Account]:
        return self._accounts("1")

    def named(self, name: str) -> Account | None:
        return next(self._accounts("name = ?", name), None)

    def add(self, account: Account, act: Act) -> None:
        with self._database.transaction():
            self._check_new("accounts", account.name)
            self._database.change("INSERT INTO accounts VALUES (?, ?, ?)", *account)
            self._journal.note(act, Outcome.ACCOUNT, account=account.name, role=account.role)

    def set_role(self, name: str, role: Role, act: Act) -> None:
        with self._changing(name, act, role=role):
            self._database.change("UPDATE accounts SET role = ? WHERE name = ?", role, name)

    def set_password(self, name: str, password_hash: str, act: Act) -> None:
        with self._changing(name, act, changed="password"):
            query = "UPDATE accounts SET password_hash = ? WHERE name = ?"
            self._database.change(query, password_hash, name)

    def remove(self, name: str, act: Act) -> None:
        """With its tokens."""
        with self._changing(name, act, changed="removed"):
            for token in list(self._tokens("owner = ?", name)):
                self.revoke(token.name, act)
            self._database.change("DELETE FROM accounts WHERE name = ?", name)

    def tokens(self) -> list[Token]:
        return [*self._tokens("1")]

    def token_for(self, secret: str) -> Token | None:
        return next(self._tokens("digest = ?", _digest(secret)), None)

    def issue(self, name: str, owner: str, scopes: Collection[Scope], act: Act) -> str:
        """The secret, which is not kept."""
        if not scopes or not NEVER_FOR_TOKENS.isdisjoint(scopes):
            raise HandgateError("a token has at least one scope, and cannot manage accounts")
        secret, listed = f"hg_{secrets.token_urlsafe(32)}", " ".join(sorted({*scopes}))
        with self._database.transaction():
            self._check_new("tokens", name)
            row = (name, owner, listed, str(act.stamp.utc.date()), _digest(secret))
            self._database.change("INSERT INTO tokens VALUES (?, ?, ?, ?, ?)", *row)
            self._journal.note(act, Outcome.TOKEN, token=name, scopes=listed)
        return secret

    def revoke(self, name: str, act: Act) -> None:
        with self._database.transaction():
            if not self._database.change("DELETE FROM tokens WHERE name = ?", name):
                raise NotFoundError(f"no token is named {name[:40]!r}")
            self._journal.note(act, Outcome.TOKEN, token=name, changed="revoked")

    @contextmanager
    def _changing(self, name: str, act: Act, **details: str) -> Iterator[None]:
        with self._database.transaction():
            if not (account := self.named(name)):
                raise NotFoundError(f"no account is named {name[:40]!r}")
            yield
            if not any(each.role is Role.ADMINISTRATOR for each in self):
                raise HandgateError("the console must keep an administrator: make another first")
            self._journal.note(act, Outcome.ACCOUNT, None, account=account.name, **details)

    def _check_new(self, table: str, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise HandgateError(
                "a name is up to 40 letters (A to Z), digits, dots, dashes and @, with no spaces"
            )
        if self._database.value(f"SELECT 1 FROM {table} WHERE name = ?", name):
            raise HandgateError(f"the name {name} is in use")
        if self._database.value(f"SELECT count(*) FROM {table}") >= MOST:
            raise HandgateError(f"there can be at most {MOST} {table}")

    def _accounts(self, condition: str, *values: object) -> Iterator[Account]:
        query = f"SELECT name, role, password_hash FROM accounts WHERE {condition} ORDER BY name"
        rows = list(self._database.rows(query, *values))
        return (Account(name, Role(role), hashed) for name, role, hashed in rows)

    def _tokens(self, condition: str, *values: object) -> Iterator[Token]:
        query = (
            "SELECT tokens.name, owner, scopes, made, role FROM tokens"
            f" JOIN accounts ON accounts.name = owner WHERE {condition} ORDER BY 1"
        )
        for name, owner, scopes, made, role in list(self._database.rows(query, *values)):
            yield Token(name, owner, Role(role).scopes & {*map(Scope, scopes.split())}, made)


def _digest(secret: str) -> bytes:
    """Not slow: nobody can guess 256 bits."""
    return sha256(secret.encode()).digest()
