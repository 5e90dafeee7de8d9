"""console.toml. Only the shell changes it, and no backup carries it to another unit."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, StrictBool, StrictInt

from appliance.files.toml import read_toml
from appliance.geometry.rig import Table
from appliance.store.home import CONSOLE

TLS = "console.pem"  # the private key, and then its certificates


class ConsoleSettings(Table):
    network: StrictBool = False  # with TLS; or else on loopback alone
    port: Annotated[StrictInt, Field(ge=1024, le=65_535)] = 8440
    remote_unlock: StrictBool = False


def read_settings(folder: Path) -> ConsoleSettings:
    path = folder / CONSOLE
    return read_toml(path, ConsoleSettings) if path.exists() else ConsoleSettings()
