"""The files that the installer copies. `make test-vm` runs the installer itself."""

import json
import shutil
import subprocess

import pytest

from tests.conftest import absent
from tests.pi.bench import ROOT

UNITS = pytest.mark.parametrize(
    "unit", sorted(ROOT.glob("systemd/*.service")), ids=lambda x: x.stem
)


def run(program, *arguments):
    if not shutil.which(program):
        absent(f"{program} is not installed")
    return subprocess.run([program, *arguments], cwd=ROOT, capture_output=True, text=True)


@UNITS
@pytest.mark.parametrize(("spoilt", "status"), [("", 0), ("RestartSecs=", 1)])
def test_systemd_knows_every_key_of_the_unit(tmp_path, unit, spoilt, status):
    text = unit.read_text().replace("/opt/handgate/current/bin/handgate", "/bin/true")
    (tmp_path / unit.name).write_text(text.replace("RestartSec=", spoilt or "RestartSec="))
    verdict = run("systemd-analyze", "verify", "--recursive-errors=no", tmp_path / unit.name)
    assert verdict.returncode == status, verdict.stderr


@UNITS
def test_the_sandbox_scores_three_or_better(unit):
    verdict = run("systemd-analyze", "security", "--offline=true", "--threshold=30", unit)
    assert verdict.returncode == 0, verdict.stdout


@pytest.mark.parametrize(("name", "is_shut_out"), [("handgate-console", True), ("handgate", False)])
def test_systemd_finds_that_the_console_has_no_device(name, is_shut_out):
    unit = ROOT / f"systemd/{name}.service"
    found = json.loads(
        run("systemd-analyze", "security", "--offline=true", "--json=short", unit).stdout
    )
    is_set = {each["json_field"]: each["set"] for each in found}
    assert (is_set["PrivateDevices"], is_set["DeviceAllow"]) == (is_shut_out, is_shut_out)


def test_the_shell_scripts_pass_shellcheck():
    scripts = [
        x for folder in ("install", "tests/vm", "benchmarks") for x in ROOT.glob(f"{folder}/*.sh")
    ]
    verdict = run("shellcheck", "--external-sources", ".ci/run", *scripts)
    assert verdict.returncode == 0, verdict.stdout
