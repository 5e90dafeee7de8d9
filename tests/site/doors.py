"""A site of terminals. Each is in touch only while it is told to sync, unless it is linked."""

from contextlib import ExitStack, closing
from functools import partial

import pytest

from appliance.links import service
from appliance.links.site.server import Server
from appliance.store.home import open_home
from tests.attendance.office import ZONE, Office
from tests.pi.bench import in_a_thread
from tests.shell import Shell
from tests.site.servers import Wire

PASSPHRASE = "a passphrase that is long"


class Door(Office):
    def __init__(self, folder, stack):
        Shell.__init__(self, folder, ZONE)
        self.stack = stack

    def sync(self):
        self("site", "sync")
        return self

    def sync_overtaken(self, other, call):
        """The other door gets in between this one's fetching and that call of the server's."""
        carry_out = getattr(Server, call)

        def late(*given):
            patch.undo()
            other.sync()
            return carry_out(*given)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Server, call, late)
            self.sync()

    def opened(self):
        return open_home(self.home)

    def linked(self):
        return in_a_thread(partial(service.serve, self.home))

    def link(self, name):
        return next(each for each in self.lines("links", "list") if each["name"] == name)

    def person(self, typed_id):
        with self.opened() as home:
            return home.people.with_id(typed_id)

    def events(self, *options):
        return self.lines("events", *options)

    @property
    def keys(self):
        return sorted(each["key"] for each in self.events())

    def back_up(self):
        (self.folder / "passphrase").write_text(PASSPHRASE)
        self("backup", self.folder / "backup", "--passphrase-file", self.folder / "passphrase")

    def restore(self):
        given = ("--passphrase-file", self.folder / "passphrase", "--replace")
        self("restore", self.folder / "backup", *given)
        return self


class Site:
    def __init__(self, folder, postgres):
        self.folder, self.postgres, self.stack = folder, postgres, ExitStack()
        self.database, self.key, self.doors = postgres.new_database(), folder / "site.key", []
        self.address, self.copy = postgres.address(self.database), None
        self.unjoined("office")("site", "init", self.address, "--key-file", self.key)

    def unjoined(self, name):
        return Door(self.folder / name, self.stack)

    def door(self, name, door=None):
        """It reaches the database through a wire of its own."""
        door = door or self.unjoined(name)
        door.wire = self.stack.enter_context(closing(Wire(self.postgres.port)))
        address = self.postgres.address(self.database, door.wire.port)
        door("site", "join", address, "--name", name, "--key-file", self.key)
        self.doors.append(door)
        return door

    def settle(self):
        for door in self.doors * 2:
            door.sync()

    def keep_a_copy(self):
        self.copy = self.postgres.new_database(like=self.database)

    def go_back_to_the_copy(self):
        self.postgres.sql("postgres", f"DROP DATABASE {self.database} WITH (FORCE)")
        self.postgres.sql("postgres", f"ALTER DATABASE {self.copy} RENAME TO {self.database}")
        self.copy = None

    def sql(self, query, *values):
        return self.postgres.sql(self.database, query, *values)

    @property
    def keys(self):
        return sorted(key for (key,) in self.sql("SELECT key FROM handgate.events"))
