"""What a payroll clerk does and sees. 1 March 2025 was a Saturday; the 3rd, a Monday."""

import csv
import io
import tomllib
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import tomli_w

from appliance.access.stamp import ClockSource, Stamp
from appliance.hardware.clock import SystemClock
from tests.shell import Shell

ZONE = "America/New_York"
YEAR = ("--from", "2025-01-01", "--to", "2025-12-31")
WHY = ("--reason", "the foreman saw it")


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def working(days, start, end, month=3):
    return ", ".join(f"{month:02}-{x:02} {start} in, {month:02}-{x:02} {end} out" for x in days)


class Office(Shell):
    def __init__(self, folder, zone=ZONE, patch=None):
        super().__init__(folder, zone)
        self.patch = patch
        self.load("id,name,payroll_id\n0042,Ada Byron,001001\n7,Mary Jackson,001002\n")

    def at(self, local, trusted=True):
        """Stops every command's clock at that time in New York."""
        utc = datetime.fromisoformat(local).replace(tzinfo=ZoneInfo(ZONE)).astimezone(UTC)
        stamp = Stamp(utc, ClockSource.NTP if trusted else ClockSource.NONE, "boot", 1.0)
        self.patch.setattr(SystemClock, "stamp", lambda _: stamp)
        return self

    def configure(self, table="attendance", **values):
        path = self.home / "config.toml"
        config = tomllib.loads(path.read_text())
        path.write_text(tomli_w.dumps(config | {table: config.get(table, {}) | values}))
        return self

    def take(self, content, *options, name="punches.csv"):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self("punches", "import", self.folder / name, *options).stderr

    def punch(self, punches, typed_id="0042"):
        """Such as "03-03 08:00 in, 03-03 12:00 transfer 20"."""
        words = (each.split() for each in punches.split(","))
        rows = (f"{typed_id},2025-{day} {time},{','.join(rest)}\n" for day, time, *rest in words)
        self.take("id,time,direction,job\n" + "".join(rows))
        return self

    def days(self, *options):
        return rows_of(self("timesheet", "--format", "csv", *(options or YEAR)).stdout)

    def column(self, name, *options):
        """By day, without its zeros and blanks."""
        return {x["date"][5:]: x[name] for x in self.days(*options) if x[name] not in ("", "0.00")}

    @property
    def hours(self):
        return self.column("hours")

    @property
    def exceptions(self):
        return self.column("exceptions")

    def number_of(self, moment):
        listed = self.lines("punches", "list", *YEAR)
        return next(x["number"] for x in listed if moment.replace(" ", "T") in x.get("time", ""))
