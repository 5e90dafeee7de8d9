"""The console's accounts, and tokens for programs."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from appliance.access.roles import Role, Scope
from appliance.errors import HandgateError
from appliance.store.accounts import Account
from appliance.web import passwords
from appliance.web.api.common import Done, Given, Name, done
from appliance.web.desk import Administering

router = APIRouter(tags=["Accounts"])


class AccountShown(BaseModel):
    name: str
    role: Role


class NewAccount(Given):
    name: str
    role: Role
    password: str


class AccountChanges(Given):
    role: Role | None = None
    password: str | None = None


class TokenShown(BaseModel):
    name: str
    owner: str
    scopes: list[Scope]
    made: str


class NewToken(Given):
    name: str
    scopes: list[Scope] = Field([], max_length=len(Scope))


class Issued(Done):
    token: str


@router.get("/accounts")
def list_accounts(desk: Administering) -> list[AccountShown]:
    """Every account."""
    return [AccountShown(name=each.name, role=each.role) for each in desk.home.accounts]


@router.post("/accounts", status_code=201)
def add_account(given: NewAccount, desk: Administering) -> Done:
    """Add an account."""
    name = given.name.strip()
    desk.home.accounts.add(
        Account(name, given.role, passwords.hashed(name, given.password)), desk.act()
    )
    return done(f"Added the account {name}.")


@router.patch("/accounts/{name}")
def change_account(name: Name, given: AccountChanges, desk: Administering) -> Done:
    """Give an account another role, or a new password."""
    if given.password and name.lower() == desk.caller.name.lower():
        raise HandgateError("change your own password on your own page, which asks for the old one")
    password_hash = given.password and passwords.hashed(name, given.password)
    with desk.home.database.transaction():
        if given.role:
            desk.home.accounts.set_role(name, given.role, desk.act())
        if password_hash:
            desk.home.accounts.set_password(name, password_hash, desk.act())
    return done(
        f"Changed the account {name}." if given.role or password_hash else "Nothing changed."
    )


@router.delete("/accounts/{name}")
def remove_account(name: Name, desk: Administering) -> Done:
    """Remove an account, and revoke the tokens that it made."""
    desk.home.accounts.remove(name, desk.act())
    return done(f"Removed the account {name}, and its tokens.")


@router.get("/tokens")
def list_tokens(desk: Administering) -> list[TokenShown]:
    """Every token, without its secret."""
    tokens = desk.home.accounts.tokens()
    return [
        TokenShown(name=x.name, owner=x.owner, scopes=sorted(x.scopes), made=x.made) for x in tokens
    ]


@router.post("/tokens", status_code=201)
def issue_token(given: NewToken, desk: Administering) -> Issued:
    """Make a token. Its secret is shown this once."""
    secret = desk.home.accounts.issue(
        given.name.strip(), desk.caller.name, given.scopes, desk.act()
    )
    return Issued(token=secret, message="Copy this token now. It will not be shown again.")


@router.delete("/tokens/{name}")
def revoke_token(name: Name, desk: Administering) -> Done:
    """Revoke a token, at once."""
    desk.home.accounts.revoke(name, desk.act())
    return done(f"Revoked the token {name}.")
