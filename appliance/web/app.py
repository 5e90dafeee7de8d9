"""Puts the routes together."""

from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI
from fastapi.staticfiles import StaticFiles

from appliance.web import metrics, pages
from appliance.web.api import (
    accounts,
    calendar,
    calibration,
    corrections,
    door,
    events,
    health,
    links,
    live,
    people,
    session,
    site,
    timesheets,
    transfers,
)
from appliance.web.api.common import Failure
from appliance.web.console import Console
from appliance.web.desk import Known
from appliance.web.failures import handle_failures
from appliance.web.guard import Guard

ABOUT = "Whatever the console does. Send a token as `Authorization: Bearer TOKEN`."
_FAILURES: dict[int | str, dict[str, Any]] = {"4XX": {"model": Failure}, 503: {"model": Failure}}
_PARTS = (session, door, live, people, calendar, events, timesheets, corrections, transfers)


def create_app(console: Console) -> FastAPI:
    app = FastAPI(
        title="Handgate",
        description=ABOUT,
        version=version("handgate"),
        openapi_url=None,  # and with it the viewers that load from the internet
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.console, app.state.aside = console, None
    api = APIRouter(prefix="/api/v1")
    for part in (*_PARTS, site, links, health, calibration, accounts):
        api.include_router(part.router)

    @api.get("/openapi.json", include_in_schema=False)
    def describe(_: Known) -> dict[str, Any]:
        return app.openapi()

    for router in (api, metrics.router):
        app.include_router(router, responses=_FAILURES)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(packages=[("appliance.web", "static")]))
    app.add_middleware(Guard, uses_tls=console.uses_tls)
    handle_failures(app)
    return app
