"""Signing in and out, and the first account."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field

from appliance.access.records import Act, Outcome
from appliance.access.roles import Role, Scope
from appliance.errors import HandgateError
from appliance.store.accounts import Account
from appliance.web import passwords
from appliance.web.api.common import Done, Given, done
from appliance.web.desk import Anyone, Caller, Desk, Known, cookie_name
from appliance.web.guesses import TooManyError

CODE = "the console code"

router = APIRouter(tags=["Session"])


class Credentials(Given):
    name: str = Field(max_length=200)
    password: str


class Founding(Credentials):
    code: str = Field(description="From `handgate console code`, or the terminal's menu.")


class NewPassword(Given):
    current: str
    password: str


class Identity(BaseModel):
    name: str
    role: Role | None
    scopes: list[Scope]
    csrf: str | None = Field(description="A browser sends it back as X-CSRF-Token.")


@router.post("/session")
def sign_in(given: Credentials, desk: Anyone, request: Request, response: Response) -> Identity:
    """Sign in, for a browser. A program sends a token instead."""
    name = given.name.strip()
    with guessing(desk, request, f"account {name}"):
        account = desk.home.accounts.named(name)
        is_right = passwords.is_right(account.password_hash if account else None, given.password)
        if not (account and is_right):
            raise HandgateError("that name or password is wrong")
    return admit(desk, account, request, response)


@router.post("/first-account", status_code=201)
def make_first_account(
    given: Founding, desk: Anyone, request: Request, response: Response
) -> Identity:
    """Make the first administrator, with a code from the device, and sign in."""
    home, name = desk.home, given.name.strip()
    _check_there_is_no_account(desk)
    with guessing(desk, request, CODE):
        home.console_codes.check(given.code, desk.console.now())
    account = Account(name, Role.ADMINISTRATOR, passwords.hashed(name, given.password))
    with home.database.transaction():
        _check_there_is_no_account(desk)
        home.console_codes.use(given.code, now := desk.console.now())
        home.accounts.add(account, Act(CODE, now))
    return admit(desk, account, request, response)


@router.get("/session")
def identity(desk: Known) -> Identity:
    """Who is calling, and what they may do."""
    return _identity(desk.caller)


@router.delete("/session")
def sign_out(desk: Known, request: Request) -> Done:
    """Sign out."""
    desk.console.sessions.end(request.cookies.get(cookie_name(request), ""))
    return done("Signed out.")


@router.put("/session/password")
def change_password(given: NewPassword, desk: Known, request: Request, response: Response) -> Done:
    """Change your own password, which signs out your other browsers."""
    if not (account := desk.caller.role and desk.home.accounts.named(desk.caller.name)):
        raise HTTPException(403, "a token has no password")
    with guessing(desk, request, f"account {account.name}"):
        if not passwords.is_right(account.password_hash, given.current):
            raise HandgateError("that is not your present password")
    account = account._replace(password_hash=passwords.hashed(account.name, given.password))
    desk.home.accounts.set_password(account.name, account.password_hash, desk.act())
    admit(desk, account, request, response)
    return done("Your password has been changed.")


@contextmanager
def guessing(desk: Desk, request: Request, name: str) -> Iterator[None]:
    try:
        with desk.console.guesses.at(name, _address(request)):
            yield
    except TooManyError as error:
        if error.is_news:  # with no name: what was typed as one may have been a password
            act = Act("the console", desk.console.now())
            desk.home.journal.note(act, Outcome.GUESSES_LIMITED, address=_address(request))
        raise


def admit(desk: Desk, account: Account, request: Request, response: Response) -> Identity:
    caller, console = Caller(account.name, account.role.scopes, account.role), desk.console
    act = Act(caller.title, console.now())
    desk.home.journal.note(act, Outcome.SIGNED_IN, address=_address(request))
    console.sessions.end(request.cookies.get(cookie_name(request), ""))
    key, session = console.sessions.begin(account)
    response.set_cookie(cookie_name(request), key, secure=console.uses_tls, httponly=True)
    return _identity(caller._replace(csrf=session.csrf))


def _check_there_is_no_account(desk: Desk) -> None:
    if any(desk.home.accounts):
        raise HTTPException(409, "the console has its first account already: sign in")


def _identity(caller: Caller) -> Identity:
    return Identity(
        name=caller.name, role=caller.role, scopes=sorted(caller.scopes), csrf=caller.csrf
    )


def _address(request: Request) -> str:
    """An IPv4 address as itself, although a socket for both families maps it into IPv6."""
    return request.client.host.removeprefix("::ffff:") if request.client else ""
