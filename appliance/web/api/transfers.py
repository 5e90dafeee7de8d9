"""Files that go out and come in: timesheets, backups and imports."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import Field

from appliance.access.records import Outcome
from appliance.errors import HandgateError, listing
from appliance.files.dates import Order
from appliance.files.private import write_private
from appliance.files.sealed import sealing_key
from appliance.office import people_import, punches_import, reports
from appliance.office.choices import Form, Occurrence, Span
from appliance.office.selection import period_of
from appliance.store import backup
from appliance.store.drafts import draft_folder
from appliance.store.home import BACKUP_KEY
from appliance.web.api.common import Done, Given, done
from appliance.web.api.session import CODE, guessing
from appliance.web.api.timesheets import worker_of
from appliance.web.desk import Appointing, Correcting, Desk, Maintaining, Reviewing
from appliance.web.guard import MOST_UPLOAD_BYTES

BLOCK_BYTES = 1 << 18
NOT_READY = "not ready for payroll: this file may leave out hours that were worked"
_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_DOWNLOAD: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": _FILE}}}
_UPLOAD = {"requestBody": {"required": True, "content": _FILE}}

router = APIRouter(tags=["Exports, imports and backups"])


class Export(Given):
    format: Form = Form.CSV
    period: str | None = Field(None, description="A day in a pay period, this or last.")
    first: str | None = None
    last: str | None = None
    person: str | None = Field(None, description="Only this one: a UUID, or an ID.")
    anyway: bool = Field(False, description="Give a file for payroll even if it is not ready.")


class Passphrase(Given):
    code: str = Field(description="From `handgate console code`, or the terminal's menu.")
    passphrase: str


class Upload(Given):
    name: str = Field(
        "the file", max_length=255, description="The file's, whose ending says what it is."
    )
    dates: Order | None = None
    dry_run: bool = False


class PeopleUpload(Upload):
    set_levels: bool = False
    re_enable: bool = False


class PunchesUpload(Upload):
    repeated_hour: Occurrence | None = None
    state_column: int | None = Field(None, ge=3, le=4)
    skip_bad_rows: bool = False


@router.post("/exports", **_DOWNLOAD)
def export_timesheet(given: Export, desk: Reviewing) -> Response:
    """A timesheet, time cards to print, or payroll's import file."""
    home, act = desk.home, desk.act()
    ids = [worker_of(desk, given.person).uuid] if given.person else []
    period = period_of(Span(given.first, given.last, given.period), home.timebook, act.stamp.at)
    with draft_folder(home.folder, 0) as folder:
        path = folder / reports.file_name(home, period, given.format)
        work = partial(
            reports.save, path=path, period=period, ids=ids, form=given.format, now=act.stamp.at
        )
        if (objections := desk.console.jobs.run(work)) and not given.anyway:
            raise HTTPException(409, listing(NOT_READY, objections))
        home.journal.note(act, Outcome.EXPORTED, format=given.format, days=str(period))
        return _download(path)


@router.put("/backups/passphrase")
def set_backup_passphrase(given: Passphrase, desk: Maintaining, request: Request) -> Done:
    """Choose what backups are sealed with. It takes a code, since it opens every template."""
    home, act = desk.home, desk.act()
    with guessing(desk, request, CODE):
        home.console_codes.check(given.code, act.stamp)
    key = sealing_key(given.passphrase.strip())
    with home.database.transaction():
        home.console_codes.use(given.code, act.stamp)
        home.journal.note(act, Outcome.CONSOLE, changed="backup passphrase")
    write_private(home.folder / BACKUP_KEY, key)
    return done("Backups now take that passphrase. Keep it: nothing can open one without it.")


@router.post("/backups", **_DOWNLOAD)
def back_up(desk: Maintaining) -> Response:
    """The whole terminal as one sealed file, for `handgate restore`."""
    home, act = desk.home, desk.act()
    if not (home.folder / BACKUP_KEY).exists():
        raise HTTPException(409, "choose a passphrase for backups first")
    with draft_folder(home.folder, backup.size_of(home) * 3) as folder:
        path = (
            folder / f"handgate-{home.timebook.workdays.local(act.stamp.at):%Y-%m-%d-%H%M}.backup"
        )
        key = (home.folder / BACKUP_KEY).read_bytes()
        desk.console.jobs.run(partial(backup.back_up, path=path, key=key, act=act))
        return _download(path)


@router.post("/imports/people", openapi_extra=_UPLOAD)
async def import_people(
    given: Annotated[PeopleUpload, Query()], desk: Appointing, request: Request
) -> Done:
    """Add or change everyone in a CSV or xlsx file, or nobody if any row is wrong."""
    options = people_import.Options(given.dates, given.set_levels, given.re_enable, given.dry_run)
    return await _import(desk, request, given, partial(people_import.take, options=options))


@router.post("/imports/punches", openapi_extra=_UPLOAD)
async def import_punches(
    given: Annotated[PunchesUpload, Query()], desk: Correcting, request: Request
) -> Done:
    """Add every punch in a CSV, xlsx or attlog.dat file that is not here yet."""
    options = punches_import.Options(**given.model_dump(exclude={"name"}))
    return await _import(desk, request, given, partial(punches_import.take, options=options))


async def _import(
    desk: Desk, request: Request, given: Upload, take: Callable[..., list[str]]
) -> Done:
    if request.headers.get("Content-Type", "").startswith("multipart/"):
        raise HTTPException(415, "send the file itself as the body, and not a form that holds it")
    ending = re.search(r"\.[A-Za-z0-9]{1,8}\Z", given.name)
    with draft_folder(desk.home.folder, MOST_UPLOAD_BYTES) as folder:
        with (path := folder / f"upload{ending[0] if ending else ''}").open("wb") as file:
            async for block in request.stream():
                file.write(block)
        work = partial(take, act=desk.act("imported"), path=path)
        try:
            return done(*await run_in_threadpool(desk.console.jobs.run, work))
        except HandgateError as error:
            raise type(error)(str(error).replace(str(path), given.name)) from error


def _download(path: Path) -> Response:
    """From a descriptor, so that the file is gone however the transfer ends."""
    headers = {
        "Content-Disposition": f'attachment; filename="{path.name}"',
        "Content-Length": str(path.stat().st_size),
    }
    return StreamingResponse(_blocks(path.open("rb")), 200, headers, "application/octet-stream")


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from iter(partial(file.read, BLOCK_BYTES), b"")
