"""The simulated terminal's part of the console. A real unit's console has none of these routes."""

from hmac import compare_digest
from importlib.resources import files
from typing import Literal

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Template
from markupsafe import Markup
from pydantic import Field

from appliance.access.alarms import Switch
from appliance.demo import site
from appliance.demo.playground import Playground
from appliance.simulator.stage import RenderedHand
from appliance.web.api.common import Given
from appliance.web.api.session import admit
from appliance.web.desk import Anyone, Known

ACCOUNT = "demo"
STRANGER = 40


class Touch(Given):
    key: str | None = Field(None, pattern="^[0-9A-D*#]$")
    hand: int | None = Field(None, ge=1, le=STRANGER)
    manner: Literal["flat", "folded", "shaking"] = "flat"
    part: Literal["exit", "door", "button"] | None = None


def add_terminal(app: FastAPI, playground: Playground, has_samples: bool, password: str) -> None:
    router, panel = APIRouter(prefix="/simulator", include_in_schema=False), playground.bench.panel
    switches = playground.bench.daemon.keeper.entrance.door.switches

    @router.get("/enter")
    def enter(key: str, desk: Anyone, request: Request) -> Response:
        account = desk.home.accounts.named(ACCOUNT)
        if not (account and compare_digest(key.encode(), password.encode())):
            raise HTTPException(403, "that link is from another run of the demo")
        admit(desk, account, request, response := RedirectResponse("/live", 303))
        return response

    @router.get("/state")
    def state(_: Known) -> dict[str, object]:
        hand = "placed" if playground.is_placed else "hovering" if playground.is_hovering else ""
        is_open = Switch.CONTACT in switches
        return {
            "screen": panel.screen,
            "levels": dict(panel.levels),
            "hand": hand,
            "is_open": is_open,
        }

    @router.post("/touch")
    def touch(given: Touch, _: Known) -> None:
        playground.do(lambda: work(given))

    def work(given: Touch) -> None:
        if given.key:
            panel.press(given.key)
        elif given.hand:
            curled, shaking = (3,) * (given.manner == "folded"), given.manner == "shaking"
            playground.offer(RenderedHand(person=given.hand, curled=curled, shaking=shaking))
        elif given.part == "exit":
            panel.switch(Switch.EXIT, True)
            panel.switch(Switch.EXIT, False)
        elif given.part == "door":
            panel.switch(Switch.CONTACT, Switch.CONTACT not in switches)
        elif given.part == "button":
            panel.press_enrol()

    app.include_router(router)
    app.mount("/simulator/static", StaticFiles(packages=[("appliance.demo", "static")]))
    template = Template((files(__package__) / "terminal.html").read_text("utf-8"), autoescape=True)
    app.state.aside = Markup(template.render(site=site, has_samples=has_samples, stranger=STRANGER))
