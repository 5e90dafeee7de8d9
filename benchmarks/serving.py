"""A site's terminal and console as processes, and a browser's requests to it."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE

import httpx
import sites
from commands import HANDGATE


@contextmanager
def simulated_terminal(home: Path, first_line: str = "wait 0") -> Iterator[None]:
    """Once it has answered that line of `handgate simulate`."""
    command = [HANDGATE, "simulate", "--home", home]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True) as process:
        try:
            print(first_line, file=process.stdin, flush=True)
            assert process.stdout.readline(), "the terminal did not start"
            yield
        finally:
            process.terminate()


@contextmanager
def served_console(home: Path) -> Iterator[tuple[int, str]]:
    """With the processor's policy that its unit gives it."""
    command = ["chrt", "--idle", "0", HANDGATE, "console", "run", "--port", "0", "--home", home]
    with subprocess.Popen(command, stderr=PIPE, text=True, process_group=0) as process:
        try:
            yield process.pid, process.stderr.readline().split()[-1]
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def signed_in(address: str) -> httpx.Client:
    client = httpx.Client(base_url=address, timeout=None, trust_env=False)
    answer = client.post("/api/v1/session", json=sites.CREDENTIALS)
    client.headers["X-CSRF-Token"] = answer.json()["csrf"]
    return client


def load(client: httpx.Client, page: str) -> float:
    return client.get(page).raise_for_status().elapsed.total_seconds()
