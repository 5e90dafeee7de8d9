"""What each kind of link is told. The store keeps it encrypted."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError

from appliance.access.records import Outcome
from appliance.attendance.ledger import PUNCHES
from appliance.errors import HandgateError
from appliance.geometry.rig import Table
from appliance.store.journal import HERE, Wanted
from appliance.store.links import Link

AT_THE_DOOR = (
    *(Outcome.ACCEPTED, Outcome.REJECTED, Outcome.REFUSED, Outcome.PUNCH, Outcome.UNLOCKED),
    *(Outcome.EXIT_REQUEST, Outcome.PERIOD_BEGAN, Outcome.PERIOD_ENDED, Outcome.LOCKED_OUT),
    *(Outcome.DURESS, Outcome.FORCED, Outcome.HELD_OPEN, Outcome.TAMPER, Outcome.EXIT_STUCK),
    *(Outcome.LOCKDOWN, Outcome.LOCKDOWN_SWITCH, Outcome.AUX_INPUT, Outcome.ALARM_ENDED),
    Outcome.ALL_CLEAR,
)


class Remote(Table):
    address: str  # with no password
    secret: str = Field(repr=False)
    authority: str | None = None  # as PEM
    revision: str = ""


class SiteSettings(Remote):
    kind: Literal["site"] = "site"
    key: str = Field(repr=False)

    @property
    def wanted(self) -> Wanted:
        return Wanted(doors=[HERE])


class WebhookSettings(Remote):
    kind: Literal["webhook"] = "webhook"
    outcomes: tuple[Outcome, ...] = ()

    @property
    def wanted(self) -> Wanted:
        return Wanted(outcomes=self.outcomes)


class FrappeSettings(Remote):
    kind: Literal["frappe"] = "frappe"
    field: str
    uses_payroll_ids: bool
    shift_types: tuple[str, ...]
    location: tuple[float, float] | None

    @property
    def wanted(self) -> Wanted:
        return Wanted(outcomes=[*PUNCHES, Outcome.PUNCH_APPROVED, Outcome.VOIDED])


class MqttSettings(Remote):
    kind: Literal["mqtt"] = "mqtt"
    device: str
    discovery: str | None
    commands: bool

    @property
    def wanted(self) -> Wanted:
        return Wanted(outcomes=AT_THE_DOOR, doors=[HERE])


LinkSettings = SiteSettings | WebhookSettings | FrappeSettings | MqttSettings
_ANY: TypeAdapter[LinkSettings] = TypeAdapter(Annotated[LinkSettings, Field(discriminator="kind")])


def settings_of(link: Link) -> LinkSettings:
    try:
        return _ANY.validate_python(link.settings)
    except ValidationError:
        raise HandgateError(f"the settings of {link.name} are damaged: give them again") from None
