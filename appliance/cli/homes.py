"""handgate init"""

from pathlib import Path

from pydantic import ValidationError

from appliance.access.settings import Settings
from appliance.cli.common import say
from appliance.errors import HandgateError
from appliance.files.toml import describe, read_toml
from appliance.geometry.rig import Rig
from appliance.simulator.reference import reference_rig
from appliance.store.home import create_home


def settings_for(timezone: str, household: bool = False, serves: str = "door") -> Settings:
    try:
        return Settings.model_validate(
            {"timezone": timezone, "household": household, "serves": serves.lower()}
        )
    except ValidationError as error:
        raise HandgateError(describe(error)) from error


def init(folder: Path, settings: Settings, rig_file: Path | None) -> None:
    create_home(folder, settings, read_toml(rig_file, Rig) if rig_file else reference_rig())
    say(f"Made a terminal in {folder}. Keep a copy of master.key: no template opens without it.")
