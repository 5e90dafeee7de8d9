"""The one console code that stands. It lapses when it is used, soon, or at the next boot."""

import hmac
import re

from appliance.access.console_code import CODE_MINUTES
from appliance.access.records import Act, Outcome
from appliance.access.stamp import Stamp
from appliance.errors import HandgateError
from appliance.store.database import Database
from appliance.store.journal import Journal
from appliance.store.vault import Vault


class ConsoleCodes:
    def __init__(self, database: Database, vault: Vault, journal: Journal) -> None:
        self._database, self._vault, self._journal = database, vault, journal

    def issue(self, code: str, act: Act) -> None:
        kept = f"{self._digest(code, act.stamp)} {act.stamp.monotonic + 60 * CODE_MINUTES}"
        with self._database.transaction():
            self._database.change("UPDATE terminal SET console_code = ?", kept)
            self._journal.note(act, Outcome.CODE)

    def check(self, code: str, now: Stamp) -> None:
        digest, end = (self._database.value("SELECT console_code FROM terminal") or "- 0").split()
        if not (
            hmac.compare_digest(digest, self._digest(code, now)) and now.monotonic < float(end)
        ):
            raise HandgateError(f"that code is wrong, used, or over {CODE_MINUTES} minutes old")

    def use(self, code: str, now: Stamp) -> None:
        with self._database.transaction():
            self.check(code, now)
            self._database.change("UPDATE terminal SET console_code = NULL")

    def _digest(self, code: str, now: Stamp) -> str:
        digits = re.sub("[^0-9]", "", code)
        return self._vault.digest("console code", f"{now.boot_id} {digits}".encode()).hex()
