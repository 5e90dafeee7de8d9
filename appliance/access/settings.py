"""config.toml: every setting, its default and its bounds."""

import difflib
from importlib.resources import files
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    field_validator,
    model_validator,
)

from appliance.access import wiegand
from appliance.access.alarms import Alarm
from appliance.access.pay_rules import AttendanceSettings, PayrollSettings
from appliance.access.person import MAX_ID_LENGTH
from appliance.geometry.rig import Table

# False accepts, as one in so many: at the trained threshold, and the rarest that a tighter one is
# believed to give. Too few strangers have been measured to go further.
TRAINED_ONE_IN, RAREST_ONE_IN = 1000, 50_000
_ZONES = files("tzdata") / "zones"  # `zoneinfo` would open every zone's file to list them

Days = Annotated[StrictInt, Field(ge=1, le=36_500)]


class DoorSettings(Table):
    unlock_seconds: Annotated[StrictFloat, Field(ge=0.1, le=60)] = 4.0
    relock_on_close: StrictBool = True
    exit_unlocks: StrictBool = True  # or else an exit request only excuses the opening
    forced_alarm: StrictBool = True
    held_open_seconds: Annotated[StrictFloat, Field(ge=1, le=3600)] = 30.0
    alarm_seconds: Annotated[StrictFloat, Field(ge=1, le=3600)] = 10.0
    shift_bell_seconds: Annotated[StrictFloat, Field(ge=1, le=30)] = 3.0
    untrusted_clock: Literal["refuse", "believe"] = "refuse"
    aux_1: tuple[Alarm, ...] = (Alarm.FORCED, Alarm.HELD_OPEN, Alarm.TAMPER)
    aux_2: tuple[Alarm, ...] = (Alarm.DURESS,)
    aux_3: tuple[Alarm, ...] = (Alarm.BELL, Alarm.SHIFT_BELL)


class VisitSettings(Table):
    key_seconds: Annotated[StrictFloat, Field(ge=1, le=60)] = 10.0
    hand_seconds: Annotated[StrictFloat, Field(ge=5, le=60)] = 15.0
    menu_seconds: Annotated[StrictFloat, Field(ge=5, le=120)] = 20.0
    place_again_limit: Annotated[StrictInt, Field(ge=1, le=5)] = 3
    identify: StrictBool = False  # whether # alone, then a hand, can open the door
    id_digits: Annotated[StrictInt, Field(ge=2, le=MAX_ID_LENGTH)] | None = None
    tries: Annotated[StrictInt, Field(ge=1, le=5)] = 3
    lockout_seconds: Annotated[StrictFloat, Field(ge=10, le=3600)] = 120.0
    duress_digit: Annotated[StrictInt, Field(ge=0, le=9)] | None = None
    false_accept_one_in: Annotated[StrictInt, Field(ge=TRAINED_ONE_IN, le=RAREST_ONE_IN)] = 1000

    @property
    def strictness(self) -> float:
        """How many times rarer than at the trained threshold a false accept is to be."""
        return self.false_accept_one_in / TRAINED_ONE_IN

    @property
    def most_searched(self) -> int:
        """People among whom a hand alone can be sought: each is another chance for a stranger."""
        return RAREST_ONE_IN // self.false_accept_one_in


class PanelSettings(Table):
    """How a typed ID reaches an access panel as a card."""

    bits: Literal[26, 34, 37] = 26
    facility: Annotated[StrictInt, Field(ge=0)] | None = None  # None: the ID fills the frame

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if (self.facility or 0) > (most := (1 << wiegand.FACILITY_BITS[self.bits]) - 1):
            raise ValueError(f"in {self.bits} bits, a facility code is at most {most}")
        return self

    def card_for(self, typed_id: str) -> wiegand.Card:
        return wiegand.encode(typed_id, self.bits, self.facility)


class PrivacySettings(Table):
    notice: Annotated[StrictStr, Field(max_length=200)] = ""  # names what people consent to
    unused_days: Days = 1095
    expired_days: Days = 30


class Settings(Table):
    timezone: str
    household: StrictBool = False
    serves: Literal["door", "clock", "both"] = "door"
    door: DoorSettings = DoorSettings()
    visit: VisitSettings = VisitSettings()
    privacy: PrivacySettings = PrivacySettings()
    attendance: AttendanceSettings = AttendanceSettings()
    payroll: PayrollSettings = PayrollSettings()
    panel: PanelSettings | None = None

    @property
    def takes_a_hand_alone(self) -> bool:
        return self.household or self.visit.identify

    @model_validator(mode="after")
    def _has_an_id_for_each_punch(self) -> Self:
        """Or a hand that fails would leave nobody to keep the punch for."""
        if self.serves != "door" and self.household:
            raise ValueError("a time clock needs a keypad, and a household has none")
        if self.serves == "clock" and self.visit.identify:
            raise ValueError("visit.identify is for a door: a punch always takes an ID or a card")
        return self

    @field_validator("timezone")
    @classmethod
    def _is_a_known_zone(cls, name: str) -> str:
        zones = {zone.lower(): zone for zone in _ZONES.read_text().split()}
        if name.lower() in zones:
            return zones[name.lower()]
        near = difflib.get_close_matches(name.lower(), zones, n=1, cutoff=0.5)
        example = zones[near[0]] if near else "Europe/London"
        raise ValueError(f"{name!r} is not an IANA time zone, such as {example}")
