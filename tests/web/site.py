"""A console on a real socket, over an office's terminal; and, if it is wanted, its daemon."""

from contextlib import ExitStack, contextmanager

import httpx
from argon2 import PasswordHasher

from appliance.access.roles import Role
from appliance.demo.playground import Playground
from appliance.simulator.bench import simulated
from appliance.simulator.stage import RenderedHand
from appliance.store.accounts import Account
from appliance.store.home import open_home
from appliance.web.app import create_app
from appliance.web.console import Console
from appliance.web.server import listening, serving_in_a_thread
from tests.acts import ACT
from tests.attendance.office import Office
from tests.pi.bench import in_a_thread, until

PASSWORD = "four odd words here"
QUICK_HASH = PasswordHasher(1, 8, 1).hash(PASSWORD)
MARKUP = """<img src=x onerror="alert(1)">'&amp;{{7*7}}"""
WHY = {"reason": "the foreman saw it"}


class Client(httpx.Client):
    """A path with no slash before it is the API's."""

    def __init__(self, address, **options):
        super().__init__(
            base_url=address, timeout=60, trust_env=False, **{"verify": False} | options
        )

    def call(self, route, body=None, **options):
        method, path = route.split()
        return self.request(
            method, path if path[0] == "/" else f"/api/v1/{path}", json=body, **options
        )

    def __call__(self, route, body=None, **options):
        answer = self.call(route, body, **options)
        assert answer.is_success, answer.text
        return answer.json() if "json" in answer.headers["Content-Type"] else answer.text

    def refusal(self, route, body=None, **options):
        answer = self.call(route, body, **options)
        return answer.status_code, answer.json()["detail"]

    def sign_in(self, name, password=PASSWORD):
        self.headers["X-CSRF-Token"] = self("POST session", {"name": name, "password": password})[
            "csrf"
        ]
        return self


class Site(Office):
    """It has an account for each role, named for it."""

    def __init__(self, folder, patch, has_accounts=True):
        super().__init__(folder, patch=patch)
        self.stack = ExitStack()
        with open_home(self.home) as home:
            for role in Role if has_accounts else ():
                home.accounts.add(Account(role, role, QUICK_HASH), ACT)

    def serve(self):
        self.console = Console(self.home)
        self.app, listener = create_app(self.console), self.stack.enter_context(listening(0, False))
        self.address = self.stack.enter_context(serving_in_a_thread(self.app, listener))
        return self

    def stranger(self, **options):
        return self.stack.enter_context(Client(self.address, **options))

    def signed_in(self, name="administrator"):
        return self.stranger().sign_in(name)

    def with_token(self, *scopes, name="program"):
        secret = self.signed_in()("POST tokens", {"name": name, "scopes": scopes})["token"]
        return self.stranger(headers={"Authorization": f"Bearer {secret}"})

    def code(self):
        return self("console", "code").stdout.strip()

    def events(self, outcome):
        return self.lines("events", "--outcome", outcome)

    def run_terminal(self):
        bench = self.stack.enter_context(simulated(self.stack.enter_context(open_home(self.home))))
        self.terminal = Playground(bench)

        def turn(stop):
            while not stop.is_set():
                self.terminal.turn()

        self.stack.enter_context(in_a_thread(turn))
        return self

    def keys(self, keys):
        self.terminal.do(lambda: self.terminal.bench.panel.press(keys))

    def await_display(self, headline):
        until(lambda: self.terminal.bench.panel.screen[0] == headline, 20)

    def place(self, person, **manner):
        self.await_display("Place your hand")
        last = self.terminal.bench.daemon.keeper.attempts.last
        before = last[0] if last else None
        self.terminal.do(lambda: self.terminal.offer(RenderedHand(person=person, **manner)))
        until(lambda: last and last[0] is not before and last[0].has_picture, 20)


@contextmanager
def a_site(folder, patch, **options):
    with (site := Site(folder, patch, **options)).stack:
        yield site
