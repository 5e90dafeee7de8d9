"""handgate console run"""

import socket
import time
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

from appliance.cli.common import say
from appliance.errors import HandgateError
from appliance.store.home import open_home
from appliance.web.settings import TLS, read_settings

LOOK_SECONDS = 1.0


class Reach(NamedTuple):
    network: bool
    port: int
    certificate: bytes | None


def run(folder: Path, port: int | None) -> None:
    """It starts afresh whenever `console open` or `console close` moves it."""
    while _serve(folder, port):
        pass


def address_of(on_the_network: bool, port: int) -> str:
    host = f"https://{socket.gethostname()}.local" if on_the_network else "http://localhost"
    return f"{host}:{port}"


def _reach(folder: Path, port: int | None) -> Reach:
    settings, tls = read_settings(folder), folder / TLS
    certificate = tls.read_bytes() if settings.network and tls.exists() else None
    return Reach(settings.network, settings.port if port is None else port, certificate)


def _serve(folder: Path, port: int | None) -> bool:
    """Whether it ended because it has been moved."""
    from appliance.web import app, console, server

    reach, moved = _reach(folder, port), Event()
    with open_home(folder) as home:
        has_accounts = any(home.accounts)
    site = app.create_app(console.Console(folder, uses_tls=reach.network))
    serving = server.server_for(site, folder / TLS if reach.network else None)

    def watch() -> None:
        while not serving.should_exit:
            time.sleep(LOOK_SECONDS)
            with suppress(HandgateError, OSError):  # a slip in the file must not end the console
                if _reach(folder, port) != reach:
                    moved.set()
                    serving.should_exit = True

    with server.listening(reach.port, reach.network) as listener:
        say(f"The console is at {address_of(reach.network, listener.getsockname()[1])}")
        if not has_accounts:
            say("For its first account, run `handgate console code`.")
        Thread(target=watch, daemon=True).start()
        serving.run([listener])
    return moved.is_set()
