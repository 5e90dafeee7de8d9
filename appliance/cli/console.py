"""handgate console code, open, close, remote-unlock and password"""

from collections.abc import Sequence
from pathlib import Path

from appliance.access.console_code import CODE_MINUTES, new_code
from appliance.access.records import Outcome
from appliance.cli.acting import acting
from appliance.cli.common import say
from appliance.cli.console_service import address_of
from appliance.cli.questions import secret
from appliance.errors import HandgateError
from appliance.files.private import write_private
from appliance.files.text import read_bytes
from appliance.files.toml import toml_text
from appliance.store.home import CONSOLE, open_home
from appliance.web import certificates, passwords
from appliance.web.settings import TLS, ConsoleSettings, read_settings

FOLLOWS = "One that is running moves there now, and signs everyone out."


def print_code(folder: Path) -> None:
    with acting(folder, "") as (home, act):
        home.console_codes.issue(code := new_code(), act)
    print(code)
    say(f"It works once, within {CODE_MINUTES} minutes.")


def open_to_the_network(
    folder: Path, port: int | None, names: Sequence[str], certificate: Path | None, key: Path | None
) -> None:
    if bool(certificate) != bool(key) or (certificate and names):
        raise HandgateError("give both --certificate and --key, and then no --name")
    with open_home(folder):
        if certificate and key:
            pem = certificates.joined(read_bytes(key, 1 << 20), read_bytes(certificate, 1 << 20))
        elif names or not certificates.is_usable(folder / TLS):
            pem = certificates.self_signed(names)
        else:
            pem = (folder / TLS).read_bytes()
        write_private(folder / TLS, pem)
    settings = _change(folder, network=True, port=port)
    say(f"The console will be at {address_of(True, settings.port)}", FOLLOWS)
    say(f"Check that a browser shows this certificate. {certificates.described(pem)}")


def close(folder: Path, port: int | None) -> None:
    settings = _change(folder, network=False, port=port)
    say(f"The console will be only at {address_of(False, settings.port)}", FOLLOWS)


def allow_unlocking(folder: Path, is_allowed: bool) -> None:
    _change(folder, remote_unlock=is_allowed)
    say(
        "Administrators, and tokens with that scope, can unlock the door."
        if is_allowed
        else "Remote unlock is off."
    )


def set_password(folder: Path, name: str) -> None:
    with acting(folder, "") as (home, act):
        if not home.accounts.named(name):
            known = ", ".join(each.name for each in home.accounts) or "none"
            raise HandgateError(f"no account is named {name[:40]!r}; there are: {known}")
        password = secret("New password")
        home.accounts.set_password(name, passwords.hashed(name, password), act)
    say(f"{name} has a new password, and has been signed out.")


def _change(folder: Path, **given: int | None) -> ConsoleSettings:
    changes = {name: value for name, value in given.items() if value is not None}
    with acting(folder, "") as (home, act):
        settings = read_settings(folder).model_copy(update=changes)
        home.journal.note(act, Outcome.CONSOLE, None, **changes)
        write_private(folder / CONSOLE, toml_text(settings).encode())
    return settings
