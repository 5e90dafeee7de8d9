"""What takes the database's owner: making a site, and giving and revoking credentials."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

from psycopg import errors, sql

from appliance.errors import HandgateError, NotFoundError
from appliance.links.site.connection import Connection
from appliance.links.site.server import VERSION, identify, key_check
from appliance.store.vault import Vault

MOST_TERMINALS = 1000
_ROLE = """
CREATE ROLE {role} LOGIN PASSWORD {verifier} CONNECTION LIMIT 20;
GRANT CONNECT ON DATABASE {database} TO {role};
GRANT USAGE ON SCHEMA handgate TO {role};
ALTER ROLE {role} SET statement_timeout = '15s';
ALTER ROLE {role} SET tcp_keepalives_idle = 5;
ALTER ROLE {role} SET tcp_keepalives_interval = 2;
ALTER ROLE {role} SET tcp_keepalives_count = 3;
"""
_NO_ROLE = """
REVOKE ALL ON DATABASE {database} FROM {role};
REVOKE ALL ON SCHEMA handgate FROM {role};
DROP ROLE {role};
"""


def create_site(connection: Connection, vault: Vault) -> None:
    """Within a transaction."""
    try:
        connection.execute((files(__package__) / "schema.sql").read_bytes())
    except errors.DuplicateSchema as error:
        raise HandgateError("that database holds a site already; nothing was changed") from error
    query = "INSERT INTO site (version, key_check) VALUES (%s, %s)"
    connection.execute(query, (VERSION, key_check(vault)))


def add_terminal(connection: Connection, door: str) -> tuple[str, str]:
    """Its role and password. The server is sent only what checks the password."""
    role, password = f"handgate_{door}_{secrets.token_hex(4)}", secrets.token_urlsafe(32)
    verifier = connection.pgconn.encrypt_password(
        password.encode(), role.encode(), b"scram-sha-256"
    )
    with _changing_the_roster(connection):
        if door in (doors := _doors(connection)):
            raise HandgateError(
                f"the site has a door named {door}: if this takes its place, `handgate site revoke`"
                " that one first"
            )
        if len(doors) >= MOST_TERMINALS:
            raise HandgateError(f"a site has at most {MOST_TERMINALS:,} terminals")
        connection.execute("INSERT INTO handgate.terminals VALUES (%s, %s)", (role, door))
        _run_for(role, connection, _ROLE, verifier=verifier.decode())
    return role, password


def revoke_terminal(connection: Connection, door: str) -> None:
    """A connection that it has open is refused at its next call."""
    identify(connection, None)
    with _changing_the_roster(connection):
        query = (
            "UPDATE handgate.terminals SET revoked = now() WHERE name = %s AND revoked IS NULL"
            " RETURNING role, to_regrole(quote_ident(role))"
        )
        if not (row := connection.execute(query, (door,)).fetchone()):
            known = ", ".join(_doors(connection)) or "none"
            raise NotFoundError(f"no door is named {door}; there are: {known}")
        if row[1]:  # a dump of one database does not carry its roles
            _run_for(row[0], connection, "ALTER ROLE {role} NOLOGIN")


def withdraw_terminal(connection: Connection, role: str) -> None:
    """Undoes `add_terminal`."""
    with _changing_the_roster(connection):
        connection.execute("DELETE FROM handgate.terminals WHERE role = %s", (role,))
        _run_for(role, connection, _NO_ROLE)


@contextmanager
def _changing_the_roster(connection: Connection) -> Iterator[None]:
    with connection.transaction():
        connection.execute("UPDATE handgate.site SET roster = roster + 1")
        yield


def _run_for(role: str, connection: Connection, script: str, **literals: str) -> None:
    names = {"role": sql.Identifier(role), "database": sql.Identifier(connection.info.dbname)}
    connection.execute(sql.SQL(script).format(**names, **literals))


def _doors(connection: Connection) -> list[str]:
    query = "SELECT name FROM handgate.terminals WHERE revoked IS NULL ORDER BY name"
    return [name for (name,) in connection.execute(query)]
