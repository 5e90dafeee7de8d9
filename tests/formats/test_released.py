"""What any release stored opens whole. The site's database is in tests/site/test_released.py."""

import pytest

from appliance.access.settings import Settings
from appliance.files.models import vision_digest
from appliance.files.toml import read_toml
from appliance.geometry.rig import Rig
from appliance.hardware.wiring import Wiring
from appliance.store.home import CONFIG, CONSOLE, RIG, WIRING, open_home
from appliance.web.app import create_app
from appliance.web.console import Console
from appliance.web.server import listening, serving_in_a_thread
from appliance.web.settings import ConsoleSettings
from tests.formats.releases import (
    LATER,
    SHOWN,
    assert_like,
    commands_at,
    each_release,
    shown,
)
from tests.web.site import Client

pytestmark = each_release
MODELS = {CONFIG: Settings, WIRING: Wiring, CONSOLE: ConsoleSettings, RIG: Rig}


@pytest.fixture(autouse=True)
def years_later():
    with commands_at(LATER):
        yield


@pytest.fixture
def shell(release, tmp_path):
    return release.copy_home(tmp_path / "home")


def assert_has_the_settings(release, shell, *names):
    for name in names:
        found = read_toml(shell.home / name, MODELS[name]).model_dump(mode="json")
        assert_like(release.expected["settings"][name], found)


def test_its_settings_and_rig_mean_the_same(release, shell):
    assert_has_the_settings(release, shell, *MODELS)


def test_its_database_gives_the_same_answers(release, shell):
    release.assert_holds(shell, *SHOWN)


def test_its_templates_have_the_same_millimetres(release, shell):
    release.assert_has_the_templates(shell)


def test_its_people_come_in_and_its_journal_goes_on_unbroken(release, shell):
    mark = release.expected["mark"]
    assert shell("audit").stdout.strip() == mark
    release.assert_opens_for_its_people(shell.home)
    assert shell("audit", "--since", mark).stdout.strip() != mark


def test_its_refit_is_in_force_until_vision_is_retrained(release, shell):
    refit = release.expected["refit"]
    with open_home(shell.home) as home:
        model = home.matchers.refitted()
    is_current = refit["vision"] == vision_digest()
    assert (model and model.on(home.rig).threshold) == (refit["threshold"] if is_current else None)


def test_its_password_and_token_still_work(release, shell):
    account, bearer = release.expected["account"], f"Bearer {release.expected['token']}"
    with (
        listening(0, False) as listener,
        serving_in_a_thread(create_app(Console(shell.home)), listener) as address,
        Client(address) as browser,
        Client(address, headers={"Authorization": bearer}) as program,
    ):
        assert browser.sign_in(**account)("GET session")["role"] == "payroll"
        assert sorted(program("GET session")["scopes"]) == ["hours", "read"]


def test_its_backup_makes_a_spare_into_that_terminal(release, tmp_path):
    spare = release.restore(tmp_path / "spare")
    assert_has_the_settings(release, spare, CONFIG, RIG)
    release.assert_holds(spare, *(name for name in SHOWN if name != "events"))
    release.assert_has_the_templates(spare)
    *then, _backed_up = release.expected["shown"]["events"]
    assert_like([*then, {"outcome": "restored"}], shown(spare, "events"))
    spare("audit")
    release.assert_opens_for_its_people(spare.home)
