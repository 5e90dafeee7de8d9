"""Three daemons and their links, as processes, with rendered hands and a bad day."""

import json
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

from appliance.daemon.control import ask
from appliance.store.journal import HERE
from tests.attendance.office import rows_of
from tests.pi.bench import until
from tests.site.receivers import API_KEY, FrappeStandIn, Listener, web_server

HANDGATE = Path(sys.executable).with_name("handgate")
DAY = "2025-03-03"
IN, OUT = "B", "C"  # keys


class Running:
    def __init__(self, door):
        self.door, self.said = door, []
        self.start()
        door.stack.callback(self.stop)

    def start(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        self._daemon = subprocess.Popen([HANDGATE, "simulate", "--home", self.door.home], **pipes)
        self.start_links()

    def start_links(self):
        self._links = subprocess.Popen([HANDGATE, "links", "run", "--home", self.door.home])

    def kill_links(self):
        self._links.kill()
        self._links.wait()

    def stop(self):
        self.kill_links()
        if self._daemon.returncode is None:
            self._daemon.communicate(timeout=60)

    def __call__(self, line):
        print(line, file=self._daemon.stdin)
        return json.loads(self._daemon.stdout.readline())

    def punch(self, when, key, typed_id="42", hand=2):
        for line in (f"clock {when}", f"keys {key}{typed_id}#"):
            self(line)
        answer = self(f"hand {hand}")
        self("wait 0.2")
        return answer["display"], "relay" in answer["on"]

    def own_keys(self):
        with self.door.opened() as home:
            return {each.key for each in home.journal.entries() if each.door == HERE}


def in_step(site):
    until(lambda: all(door.keys == site.keys for door in site.doors))


def test_every_event_arrives_exactly_once(site, mosquitto):
    for name in ("front", "back", "side"):
        door = site.door(name)
        config = (door.home / "config.toml").read_text().replace("= 4.0", "= 0.1")
        (door.home / "config.toml").write_text(config.replace('serves = "door"', 'serves = "both"'))
        door("links", "mqtt", f"mqtt://127.0.0.1:{mosquitto.port}")
    house = site.stack.enter_context(closing(Listener(mosquitto.port)))
    address = site.stack.enter_context(web_server(frappe := FrappeStandIn("42", "43")))
    site.doors[0]("links", "frappe", address, "--from", DAY, input=API_KEY)
    front, back, side = units = [Running(door) for door in site.doors]

    # Enrolled at one door, they come in at a second and leave by the third.
    for typed_id, hand in (("1", 1), ("42", 2), ("43", 3)):
        assert front(f"enrol {typed_id} {hand}")["enrolled"]
    in_step(site)
    assert back.punch(f"{DAY}T08:00", IN) == ("In", True)
    assert back.punch(f"{DAY}T08:05", IN, "43", hand=4)[1] is False
    in_step(site)
    assert side.punch(f"{DAY}T16:30", OUT) == ("Out", False)
    side.door.back_up()

    # One door is cut off, and goes on. A removal reaches the other, and it when it is back.
    side.door.wire.cut()
    assert side.punch("2025-03-04T08:00", IN) == ("In", True)
    assert back("visit 43 3")["unlocked"]
    front.door("people", "remove", "43")
    until(lambda: back.door.person("43") is None)
    assert not back("visit 43 3")["unlocked"]
    side.door("people", "set", "43", "--name", "Edited meanwhile")
    side.door.wire.mend()
    in_step(site)
    assert [door.person("43") for door in site.doors] == [None] * 3

    # The database crashes. Then a backlog's transfer is broken, at both ends and in the middle.
    site.postgres.stop()
    try:
        assert front.punch("2025-03-04T16:00", OUT) == ("Out", False)
        back.door.load("id,name\n" + "".join(f"{n},Person {n}\n" for n in range(100, 1300)))
        back.door.wire.snap_after(100_000)
        front.door.wire.snap_after(300_000)
        side.door.wire.lose_the_answer_to(b"events_between")
    finally:
        site.postgres.start()
    until(lambda: back.door.wire.snaps)
    back.door.wire.lose_the_answer_to(b"add_events")
    until(lambda: side.door.person("200"))
    side.kill_links()
    side.start_links()
    in_step(site)
    assert [door.wire.snaps for door in site.doors] == [1, 2, 1]

    # With a punch that it has not sent, a door goes back to its backup, and takes another.
    side.door.wire.cut()
    assert side.punch("2025-03-05T08:00", IN) == ("In", True)
    side.stop()
    recorded = side.own_keys()
    assert side.door.restore().person("43")
    side.start()
    assert side.punch("2025-03-05T12:00", OUT) == ("Out", False)
    side.door.wire.mend()
    until(lambda: recorded <= {*site.keys})
    in_step(site)

    assert site.keys == sorted(recorded.union(*(each.own_keys() for each in units)))
    for door in site.doors:
        sheet = door(
            "timesheet", "--from", DAY, "--to", "2025-03-05", "--format", "csv", "--id", "42"
        )
        assert [(x["hours"], x["exceptions"]) for x in rows_of(sheet.stdout)] == [
            ("8.50", ""),
            ("8.00", ""),
            ("4.00", ""),
        ]
        assert (door.person("43"), len(door.people())) == (None, 1202)
        assert ask(door.home).camera_is_ready
        door("audit")
    until(lambda: len([x for x in frappe.log if x.startswith("42 ")]) == 6)
    punches = {x["key"] for x in back.door.events("--outcome", "punch", "--door", "back")}
    heard = Counter(x["key"] for x in house.events("back") if x["event_type"] == "punch")
    assert heard == Counter(punches)
