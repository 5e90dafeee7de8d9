"""A running console follows `console open` and `console close`."""

import re
import ssl
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.shell import Shell


def test_it_moves_without_a_restart(tmp_path):
    shell, handgate = Shell(tmp_path), Path(sys.executable).with_name("handgate")
    command = [handgate, "console", "run", "--port", "0", "--home", shell.home]

    def next_address():
        line = next(each for each in process.stderr if "The console is at" in each)
        return re.sub("//.*:", "//localhost:", line.split()[-1])

    def answers(address):
        trust = ssl.create_default_context(cafile=shell.home / "console.pem")
        with httpx.Client(verify=trust, trust_env=False, follow_redirects=True) as client:
            return client.get(address, timeout=60).is_success

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert next_address().startswith("http:")
            for names in ((), ("--name", "door.example")):
                shell("console", "open", *names)
                opened = next_address()
                assert (opened[:6], answers(opened)) == ("https:", True)
            shell("console", "close")
            closed = next_address()
            assert (closed[:5], answers(closed)) == ("http:", True)
            with pytest.raises(httpx.TransportError):
                answers(opened)
        finally:
            process.terminate()
        assert (process.wait(), "Traceback" in process.stderr.read()) == (143, False)
