"""A connection to PostgreSQL: verified TLS beyond this machine, and no wait without an end."""

import os
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import NamedTemporaryFile
from threading import Timer
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from appliance.errors import HandgateError
from appliance.links.addresses import is_this_machine
from appliance.links.settings import Remote

CONNECT_SECONDS, ANSWER_SECONDS = 5, 20
REVOKED = "the site has revoked this terminal, or does not know it: `handgate site join` again"
_PARTS = {"host", "port", "dbname", "user", "password", "sslmode"}

Connection = psycopg.Connection[tuple[Any, ...]]


class NeedsPasswordError(HandgateError):
    pass


def read_parts(address: str) -> dict[str, str]:
    try:
        parts = {name: str(value) for name, value in conninfo_to_dict(address.strip()).items()}
    except (psycopg.Error, UnicodeError):
        parts = {}  # the error could repeat a password
    if not (parts.get("host") and parts.get("dbname")):
        raise HandgateError("write the database's address as postgresql://USER@HOST/DATABASE")
    if others := parts.keys() - _PARTS:
        raise HandgateError(f"the address cannot set {min(others)}; an authority goes in --ca")
    if parts.get("sslmode", "verify-full") != "verify-full":
        raise HandgateError("sslmode can only be verify-full; your own authority goes in --ca")
    return parts


@contextmanager
def connected(remote: Remote) -> Iterator[Connection]:
    parts = read_parts(remote.address)
    is_local = all(x.startswith("/") or is_this_machine(x) for x in parts["host"].split(","))
    is_plain = is_local and not (remote.authority or "sslmode" in parts)
    try:
        with NamedTemporaryFile("w") as authority:  # libpq reads only files
            print(remote.authority, file=authority, flush=True)
            systems = ssl.get_default_verify_paths().cafile or "system"
            options: dict[str, Any] = parts | {
                "password": remote.secret or parts.get("password"),
                "sslmode": "disable" if is_plain else "verify-full",
                "sslrootcert": authority.name if remote.authority else systems,
                "sslcert": authority.name + "-none",  # or it looks in a home that it cannot read
                "gssencmode": "disable",
                "target_session_attrs": "read-write",  # of several hosts, the primary
                "connect_timeout": CONNECT_SECONDS,
                "application_name": "handgate",
            }
            connection = psycopg.connect(autocommit=True, **options)
        with connection:
            yield connection
    except psycopg.Error as error:
        raise _named(error) from error


@contextmanager
def answering(connection: Connection, seconds: float = ANSWER_SECONDS) -> Iterator[None]:
    """A server that has gone silent would otherwise be waited for without end."""
    with socket.socket(fileno=os.dup(connection.fileno())) as line:

        def hang_up() -> None:
            with suppress(OSError):
                line.shutdown(socket.SHUT_RDWR)

        timer = Timer(seconds, hang_up)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()


def _named(error: psycopg.Error) -> HandgateError:
    lines = str(error).strip().splitlines() or [type(error).__name__]
    cause = " ".join(lines[0].removeprefix("connection failed: ").split())
    if error.pgconn and error.pgconn.needs_password:
        return NeedsPasswordError("the database wants a password: set PGPASSWORD")
    if cause == "insufficient_privilege" or "not permitted to log in" in cause:
        return HandgateError(REVOKED)
    if isinstance(error, psycopg.errors.InvalidSchemaName | psycopg.errors.UndefinedTable):
        return HandgateError("that database holds no site: run `handgate site init`")
    hint = "; your own authority goes in --ca" if "certificate verify failed" in cause else ""
    return HandgateError(f"the site's database: {cause}{hint}")
