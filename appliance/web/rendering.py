"""Pages from templates. Everything that goes into one is escaped."""

from datetime import date, datetime
from typing import Any
from urllib.parse import quote

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from appliance.access.records import Outcome
from appliance.web.phrases import phrases
from appliance.web.wording import as_a_sentence

ALARMS = (
    *(Outcome.FORCED, Outcome.HELD_OPEN, Outcome.TAMPER, Outcome.DURESS, Outcome.LOCKED_OUT),
    *(Outcome.LOCKDOWN, Outcome.LOCKDOWN_SWITCH, Outcome.AUX_INPUT, Outcome.EXIT_STUCK),
    Outcome.GUESSES_LIMITED,
)
_TONES = {
    "good": {"accepted", "matched", "enrolled", "all clear", "mended", "ok"},
    "bad": {*ALARMS, "rejected", "refused", "fault", "failed"},
    "warn": {
        "place again",
        "abandoned",
        "not enrolled",
        "needs care",
        "unlocked",
        "warning",
        "overruled",
    },
    "info": {"punch", "measured"},
}


def _tone(word: str) -> str:
    return next((tone for tone, words in _TONES.items() if word in words), "plain")


def _day(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


def _moment(time: datetime) -> str:
    return f"{time.day} {time:%b %Y, %H:%M:%S}"


_pages = Environment(
    loader=PackageLoader("appliance.web"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=StrictUndefined,
)
_pages.filters |= {
    "tone": _tone,
    "phrases": phrases,
    "day": _day,
    "moment": _moment,
    "sentence": as_a_sentence,
    "hours": "{:z.2f}".format,
    "thousands": "{:,}".format,
    "percent": lambda share: "\N{EN DASH}" if share is None else f"{share:.1%}",
    "segment": lambda text: quote(text, safe=""),  # of a URL's path
    "points": lambda chain: " ".join(f"{x:g},{y:g}" for x, y in chain),
}


def render(request: Request, page: str, status: int = 200, **values: Any) -> HTMLResponse:
    caller = getattr(request.state, "caller", None)
    frame = {"me": caller, "may": caller.scopes if caller else (), "aside": request.app.state.aside}
    text = _pages.get_template(f"{page}.html").render(frame | values, url=request.url)
    return HTMLResponse(text, status)
