"""Who is calling, and whether they may. Every route takes a `Desk` that names its scope."""

from collections.abc import Iterator
from dataclasses import dataclass
from hmac import compare_digest
from typing import Annotated, NamedTuple

from fastapi import Depends, HTTPException, Request, Security
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer, SecurityScopes

from appliance.access.person import Person, check_reason
from appliance.access.records import Act
from appliance.access.roles import Role, Scope
from appliance.errors import NotFoundError
from appliance.store.home import Home, open_home
from appliance.web.console import Console

SAFE_METHODS = ("GET", "HEAD")
_bearer = HTTPBearer(scheme_name="token", auto_error=False)


class Caller(NamedTuple):
    name: str
    scopes: frozenset[Scope]
    role: Role | None = None  # a token has neither of these
    csrf: str | None = None

    @property
    def title(self) -> str:
        return f"{'console user' if self.role else 'API token'} {self.name}"


@dataclass(frozen=True)
class Desk:
    console: Console
    home: Home
    caller: Caller

    def may(self, scope: Scope) -> bool:
        return scope in self.caller.scopes

    def require(self, scope: Scope, to: str = "do that") -> None:
        if not self.may(scope):
            role = self.caller.role
            lack = (
                f"the role {role} may not {to}" if role else f"it takes the scope {scope} to {to}"
            )
            raise HTTPException(403, lack)

    def act(self, reason: str | None = None) -> Act:
        check_reason(reason or "")
        return Act(self.caller.title, self.console.now(), reason)

    def person(self, who: str) -> Person:
        """By UUID, or by the ID that they have now."""
        if person := self.home.people.with_uuid(who) or self.home.people.with_id(who):
            return person
        raise NotFoundError(f"nobody has the ID {who[:40]!r}")


def cookie_name(request: Request) -> str:
    """A browser shares cookies between a host's ports, as with tunnels to two terminals."""
    prefix = "__Host-" if request.app.state.console.uses_tls else ""
    return f"{prefix}handgate-{request.url.port or 0}"


def _anyones_desk(request: Request) -> Iterator[Desk]:
    console: Console = request.app.state.console
    with open_home(console.folder) as home:
        yield Desk(console, home, Caller("", frozenset()))


Anyone = Annotated[Desk, Depends(_anyones_desk)]


def _callers_desk(
    needed: SecurityScopes,
    request: Request,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
    open_desk: Anyone,
) -> Desk:
    caller = _token(open_desk, bearer.credentials) if bearer else _account(open_desk, request)
    if not caller:
        why = "that token is not known" if bearer else "sign in first"
        raise HTTPException(401, why, {"WWW-Authenticate": "Bearer"})
    sent = request.headers.get("X-CSRF-Token", "").encode()
    if (
        caller.csrf
        and request.method not in SAFE_METHODS
        and not compare_digest(sent, caller.csrf.encode())
    ):
        raise HTTPException(403, "this page is out of date: load it again")
    request.state.caller = caller
    desk = Desk(open_desk.console, open_desk.home, caller)
    for scope in needed.scopes:
        desk.require(Scope(scope))
    return desk


def _token(desk: Desk, secret: str) -> Caller | None:
    token = desk.home.accounts.token_for(secret)
    return Caller(token.name, token.scopes) if token else None


def _account(desk: Desk, request: Request) -> Caller | None:
    """Looked up each time, so that a new role or password, or a removal, holds at once."""
    session = desk.console.sessions.resume(request.cookies.get(cookie_name(request), ""))
    account = desk.home.accounts.named(session.name) if session else None
    if session and account and account.password_hash == session.password_hash:
        return Caller(account.name, account.role.scopes, account.role, session.csrf)
    return None


Known = Annotated[Desk, Security(_callers_desk)]
Reading = Annotated[Desk, Security(_callers_desk, scopes=[Scope.READ])]
Scraping = Annotated[Desk, Security(_callers_desk, scopes=[Scope.METRICS])]
Enrolling = Annotated[Desk, Security(_callers_desk, scopes=[Scope.ENROL])]
Appointing = Annotated[Desk, Security(_callers_desk, scopes=[Scope.ENROL, Scope.AUTHORITY])]
Reviewing = Annotated[Desk, Security(_callers_desk, scopes=[Scope.HOURS])]
Correcting = Annotated[Desk, Security(_callers_desk, scopes=[Scope.PAYROLL])]
Guarding = Annotated[Desk, Security(_callers_desk, scopes=[Scope.DOOR])]
Unlocking = Annotated[Desk, Security(_callers_desk, scopes=[Scope.UNLOCK])]
Maintaining = Annotated[Desk, Security(_callers_desk, scopes=[Scope.MAINTAIN])]
Administering = Annotated[Desk, Security(_callers_desk, scopes=[Scope.ACCOUNTS])]
