"""Each stated limit, passed by a little: in a real process, with little memory and time."""

import io
import json
import os
import re
import resource
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook
from PIL import Image

from tests.web.site import PASSWORD, Client, a_site

MB = 1 << 20
MOST_MEMORY = 700 * MB  # of addresses, which is more than is resident
MOST_WITH_VISION = 1536 * MB  # its libraries reserve the difference
MOST_SECONDS = 30  # of the processor, which other work does not use up
SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with a_site(tmp_path_factory.mktemp("site"), None) as site:
        (site.folder / "rig.toml").write_text("mm_per_pixel = 0.25")
        (site.folder / "passphrase").write_text(PASSWORD)
        yield site


def started(site, words):
    memory = MOST_WITH_VISION if "--rig" in words or "evaluate" in words else MOST_MEMORY
    limited = ["prlimit", f"--as={memory}", f"--cpu={MOST_SECONDS}", "--core=0"]
    return subprocess.Popen(
        [*limited, Path(sys.executable).with_name("handgate"), *words.split()],
        cwd=site.folder,
        # Or each thread would reserve 64 MB of addresses that it never uses.
        env=os.environ | {"HANDGATE_HOME": str(site.home), "MALLOC_ARENA_MAX": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def said(site, words):
    with started(site, words) as process:
        try:
            output = process.communicate(timeout=20 * MOST_SECONDS)[0]
        finally:
            process.kill()
    assert (process.returncode in (0, 1), "Traceback" in output) == (True, False), output[-2000:]
    return output


def sized(size, start=b""):
    return lambda path: (path.write_bytes(start), os.truncate(path, size))


def repeated(start, part, count, end=""):
    return lambda path: path.write_text(start + part * count + end)


def workbook(name, after, part, count):
    """With that many of `part` put into one of its files."""

    def write(path):
        (book := Workbook()).active.append(["id", "name"])
        book.save(content := io.BytesIO())
        with ZipFile(content) as old, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as new:
            for each in old.namelist():
                more = part * count if each == name else ""
                new.writestr(each, old.read(each).decode().replace(after, after + more, 1))

    return write


def picture(mode, size, **options):
    return lambda path: Image.new(mode, size).save(path, **options)


PEOPLE, PUNCHES = "people import {}", "punches import {}"
MEASURE, SCORE = "measure --json --rig rig.toml {}", "score --rig rig.toml {}"
INIT = "init --timezone UTC --home new --rig {}"
HEADER, PUNCH = "id,time,direction\n", "7\t2025-03-03 08:00:00\t1\t0\t1\t0\n"
WIDE = ",".join(["id", "name", *(f"c{x}" for x in range(1000))]) + "\n"
MEMORY = "over 400 MB of memory"
CASES = {
    "large.csv": (PEOPLE, sized(128 * MB + 1), "limit of 128 MB"),
    "large.dat": (PUNCHES, sized(128 * MB + 1), "limit of 128 MB"),
    "endless.csv": (PUNCHES, lambda path: path.symlink_to("/dev/zero"), "limit of 128 MB"),
    "pipe.csv": (PEOPLE, os.mkfifo, "needs a header row"),
    "people.csv": (PEOPLE, repeated("id,name\n", "1,a\n", 200_001), "to 200,000 people"),
    "punches.csv": (PUNCHES, repeated(HEADER, "7,x,in\n", 1_000_001), "over 1,000,000 punches"),
    "punches.dat": (PUNCHES, repeated("", PUNCH, 1_000_001), "over 1,000,000 punches"),
    "lines.csv": (SCORE, repeated("template,probe\n", "a,b\n", MB), "over 1,048,576 lines"),
    "blank.dat": (PUNCHES, repeated("", "\n", 128 * MB), "over 1,048,576 lines"),
    "titles.csv": (PEOPLE, repeated("", "title\n", 20, "id,name\n1,a"), "needs a header row"),
    "early.csv": (PUNCHES, repeated(HEADER, "7,1999-12-31 23:59,in", 1), "2000 to 2099"),
    "late.csv": (PUNCHES, repeated(HEADER, "7,2100-01-01 00:00,in", 1), "2000 to 2099"),
    "id.csv": (PEOPLE, repeated("id,name\n", "1", 15, ",a"), "1 to 14"),
    "name.csv": (PEOPLE, repeated("id,name\n1,", "a", 201), "at most 200 characters"),
    "one-cell.csv": (PEOPLE, repeated("id,name\n1,", "a", 60 * MB), f"row 2|{MEMORY}"),
    "one-line.csv": (PEOPLE, repeated("id,name\n", ",", 127 * MB), MEMORY),
    "one-line.dat": (PUNCHES, repeated("", "12\t", 42 * MB), MEMORY),
    "one-row.csv": (PEOPLE, repeated("id,name\n", '"a' + "\n" + '",' + "," * 100, 10**6), MEMORY),
    "wide.csv": (PEOPLE, repeated(WIDE, "1,a\n", 200_000), MEMORY),
    "wide-letters.csv": (PEOPLE, repeated("id,name\n🖐", "a", 127 * MB), MEMORY),
    "large.xlsx": (PEOPLE, sized(128 * MB + 1), "limit of 128 MB"),
    "bomb.xlsx": (PEOPLE, workbook(SHEET, "</row>", " ", 128 * MB), "unpacks to over 128 MB"),
    "columns.xlsx": (
        PEOPLE,
        workbook(SHEET, "</row>", '<row><c r="SG2"/></row>', 1),
        "500 columns",
    ),
    "rows.xlsx": (PEOPLE, workbook(SHEET, "</row>", '<row r="1048577"/>', 1), "1,048,576 rows"),
    "styles.xlsx": (PEOPLE, workbook("xl/styles.xml", "</font>", '<a b=""/>', 12 * MB), "memory"),
    "nested.xlsx": (PEOPLE, workbook(SHEET, "</row>", "<a>", 40 * MB), "memory"),
    "large.toml": (INIT, sized(MB + 1), "limit of 1 MB"),
    "arrays.toml": (INIT, repeated("a = ", "[", MB - 4), "nested too deeply"),
    "tables.toml": (INIT, repeated("a = ", "{a=", MB // 4), "nested too deeply"),
    "key.toml": (INIT, repeated("", "a.", MB // 3, "a = 1"), "nested too deeply"),
    "digits.toml": (INIT, repeated("version = ", "9", MB - 10), "not valid TOML"),
    "large.jpg": (MEASURE, sized(64 * MB + 1), "limit of 64 MB"),
    "pipe.jpg": (MEASURE, os.mkfifo, "is empty"),
    "pixels.png": (MEASURE, picture("1", (10_000, 5001)), "50 megapixels"),
    "pixels.webp": (
        MEASURE,
        picture("RGB", (5000, 5001), lossless=True, method=0),
        "25 megapixels",
    ),
    "template.csv": (SCORE, repeated("template,probe\n", "a|", 101, ",b"), "the limit is 100"),
    "manifest.csv": (
        "evaluate . --manifest {}",
        repeated("file,person\n", "a,b\n", 5001),
        "to 5000",
    ),
    "large.backup": (
        "restore {} --replace --passphrase-file passphrase",
        sized(1024 * MB, b"handgate backup 1\n"),
        "another passphrase, or is damaged",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_file_past_a_limit_is_refused(site, name):
    words, write, message = CASES[name]
    before = site("events").stdout
    write(site.folder / name)
    try:
        assert re.search(message, said(site, words.format(name)))
    finally:
        (site.folder / name).unlink()
    assert site("events").stdout == before


def test_a_report_past_its_limit_is_refused(site):
    assert "3,700" in said(site, "timesheet --from 2020-01-01 --to 2030-02-17 --format csv")


@pytest.mark.parametrize("name", ["hand.png", "hand.jpg"])
def test_the_largest_photograph_is_measured(site, name):
    Image.new("RGB", (10_000, 5000)).save(site.folder / name, compress_level=1)
    assert json.loads(said(site, MEASURE.format(name)))["status"] == "retry"


@pytest.fixture(scope="module")
def port(site):
    with started(site, "console run --port 0") as process:
        try:
            resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (512, 512))
            yield int(re.search(r":(\d+)", process.stdout.readline())[1])
        finally:
            process.terminate()
        output = process.communicate()[0]
    assert (process.returncode, "Traceback" in output) == (143, False), output


@pytest.fixture
def client(port):
    with Client(f"http://localhost:{port}") as client:
        yield client.sign_in("administrator")
        assert client("GET door")["running"] is False


@contextmanager
def sent(port, content):
    with socket.create_connection(("127.0.0.1", port), 60) as connection:
        connection.sendall(content)
        yield connection


JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(("route", "most"), [("people", 64 << 10), ("imports/people", 32 * MB)])
def test_a_body_is_taken_up_to_its_limit(client, route, most):
    for size, statuses in ((most, (400, 422)), (most + 1, (413,))):
        for content in (b" " * size, iter([b" " * size])):
            assert client.refusal(f"POST {route}", content=content, headers=JSON)[0] in statuses


@pytest.mark.parametrize("part", [b"[", b'{"a":', b"9"])
def test_a_body_that_is_deep_or_all_one_number_is_refused(client, part):
    content = b'{"id":' + part * (65_000 // len(part))
    assert client.refusal("POST people", content=content, headers=JSON)[0] in (400, 422)


def test_an_upload_that_would_fill_the_memory_is_refused(site, client):
    CASES["wide.csv"][1](path := site.folder / "upload.csv")
    assert MEMORY in client.refusal("POST imports/people", content=path.read_bytes())[1]


def test_endless_headers_are_refused(port):
    with sent(port, b"GET / HTTP/1.1\r\nHost: " + b"a" * 20_000) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 400")


UNFINISHED = b"POST /api/v1/session HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n{"


@pytest.mark.parametrize("length", [0, 20, len(UNFINISHED)])
def test_idle_connections_shut_nobody_out(client, port, length):
    with ExitStack() as stack:
        for number in range(600):
            stack.enter_context(sent(port, UNFINISHED[:length]))
            if number % 50 == 0:
                assert client.call("GET door", headers={"Connection": "close"}).status_code == 200


def test_guesses_are_limited(client):
    def guess(name):
        return client.refusal("POST session", {"name": name, "password": "wrong"})[0]

    assert [guess("viewer") for _ in range(6)] == [400] * 5 + [429]
    assert [guess(f"name {x}") for x in range(16)] == [400] * 15 + [429]
