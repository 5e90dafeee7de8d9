"""Runs the daemon and the console in one process, on a terminal that is thrown away."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zoneinfo import ZoneInfo

from appliance.access.records import Act
from appliance.access.roles import Role
from appliance.demo import routes, site
from appliance.demo.playground import Playground
from appliance.files.private import write_private
from appliance.files.sealed import sealing_key
from appliance.hardware.vision_launch import Launch
from appliance.simulator.bench import simulated
from appliance.simulator.clock import SettableClock
from appliance.simulator.reference import reference_rig
from appliance.store.accounts import Account
from appliance.store.home import BACKUP_KEY, create_home, open_home
from appliance.web import passwords
from appliance.web.app import create_app
from appliance.web.console import Console
from appliance.web.server import listening, serving_in_a_thread


class Demo(NamedTuple):
    playground: Playground
    address: str
    password: str  # of its account, and of its backups


@contextmanager
def playing(zone: str, port: int, has_samples: bool, launched: Launch) -> Iterator[Demo]:
    password, clock = secrets.token_urlsafe(16), SettableClock()
    clock.set(datetime.now(UTC))  # which vouches for it, whatever this machine's own says
    with ExitStack() as stack:
        listener = stack.enter_context(listening(port, on_the_network=False))
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="handgate-demo-")))
        create_home(
            folder, site.settings_for(zone, datetime.now(ZoneInfo(zone)).date()), reference_rig()
        )
        home = stack.enter_context(open_home(folder))
        if has_samples:
            site.populate(home, clock.stamp())
            account = Account(
                routes.ACCOUNT, Role.ADMINISTRATOR, passwords.hashed(routes.ACCOUNT, password)
            )
            home.accounts.add(account, Act("the demo", clock.stamp()))
            write_private(folder / BACKUP_KEY, sealing_key(password))
        last = stack.enter_context(ExitStack())  # a request may be waiting for the daemon
        playground = Playground(stack.enter_context(simulated(home, launched=launched)))
        playground.bench.clock.set(datetime.now(UTC))
        app = create_app(Console(folder, clock=clock))
        routes.add_terminal(app, playground, has_samples, password)
        yield Demo(playground, last.enter_context(serving_in_a_thread(app, listener)), password)
