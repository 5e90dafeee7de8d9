"""The socket in a running terminal's folder. Only the folder's owner can reach it."""

import os
import selectors
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from appliance.access.alarms import Alarm
from appliance.access.person import Level, Side
from appliance.access.rules import Refusal
from appliance.calibration.sheet import Sheet
from appliance.daemon.views import View
from appliance.errors import HandgateError
from appliance.geometry.ailments import Ailment
from appliance.hardware.interfaces import Heard

NAME = "control.sock"
ANSWER_SECONDS = 5.0
FRESH_SECONDS = 3.0  # whoever asked for a door to unlock has given up soon after this
MOST_CALLERS, MOST_BYTES = 16, 1 << 16
MOST_REPLY_BYTES = 200_000  # with a picture; a socket's usual buffer holds that
_REFUSED = b"!"

Words = Annotated[str, Field(max_length=1000)]
Errands = Literal["enrol", "practise", "cancel"]
Calibrating = Literal["calibrate", "proceed", "keep-rig", "drop-rig"]
Asks = Literal["status", "self-check", "unlock", "view", Errands, Calibrating]


class Request(BaseModel, defer_build=True, extra="forbid"):
    asks: Asks = "status"
    by: Words = "the socket"
    reason: Words | None = None
    person: Words | None = None  # to enrol: their UUID, which hand, and what level they may have
    hand: Side | None = None
    highest: Level = Level.USER
    number: int | None = None  # of an attempt to view, or of a calibration's turn
    sheet: Sheet | None = None
    made_at: float = Field(default_factory=time.monotonic)


class Status(BaseModel, defer_build=True):
    camera_is_ready: bool
    camera_fault: str | None  # the last, until it sends a frame again
    rig_fault: str | None
    ailments: list[Ailment]
    verdicts: int  # of its self-checks
    unlocked: bool
    unlock_period: bool
    is_open: bool
    suspended: Refusal | None
    alarms: list[Alarm]
    frames: list[Heard]  # the card reader's last few
    panel_fault: str | None
    view: View | None = None


class NotRunningError(HandgateError):
    pass


class Listener:
    """Only for the holder of the folder's lock. It never waits for a caller."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / NAME
        self._path.unlink(missing_ok=True)
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET | socket.SOCK_NONBLOCK)
        with _address(folder) as address:
            self._socket.bind(address)
        self._path.chmod(0o600)
        self._socket.listen()
        self._callers: list[socket.socket] = []
        self._selector = selectors.EpollSelector()
        self._selector.register(self._socket, selectors.EVENT_READ)
        self.descriptor = self._selector.fileno()  # readable when there is something to serve

    def serve(self, answer: Callable[[Request], Status]) -> None:
        ready = [key.fileobj for key, _ in self._selector.select(0)]
        for caller in [each for each in self._callers if each in ready]:
            with suppress(OSError):
                caller.send(_reply(caller.recv(MOST_BYTES + 1), answer), socket.MSG_DONTWAIT)
            self._drop(caller)
        if self._socket in ready:
            with suppress(OSError):
                self._callers.append(self._socket.accept()[0])
                self._selector.register(self._callers[-1], selectors.EVENT_READ)
            if len(self._callers) > MOST_CALLERS:
                self._drop(self._callers[0])

    def close(self) -> None:
        for each in (*self._callers, self._socket):
            each.close()
        self._selector.close()
        self._path.unlink(missing_ok=True)

    def _drop(self, caller: socket.socket) -> None:
        self._callers.remove(caller)
        self._selector.unregister(caller)
        caller.close()


def ask(folder: Path, request: Request | None = None) -> Status:
    with (
        socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as client,
        _address(folder) as address,
    ):
        client.settimeout(ANSWER_SECONDS)
        try:
            client.connect(address)
            client.send((request or Request()).model_dump_json().encode())
            if (reply := client.recv(MOST_REPLY_BYTES)).startswith(_REFUSED):
                raise HandgateError(reply[1:].decode())
            return Status.model_validate_json(reply)
        except (FileNotFoundError, ConnectionRefusedError) as error:
            raise NotRunningError(f"no terminal is running in {folder}") from error
        except (OSError, ValueError) as error:
            raise HandgateError("the terminal does not answer") from error


def _reply(message: bytes, answer: Callable[[Request], Status]) -> bytes:
    try:
        if len(message) > MOST_BYTES:  # so it may have been cut short
            raise HandgateError(f"a request has at most {MOST_BYTES >> 10} kB")
        request = Request.model_validate_json(message, strict=True)
        is_dated = "made_at" in request.model_fields_set
        is_fresh = is_dated and 0 <= time.monotonic() - request.made_at < FRESH_SECONDS
        if request.asks == "unlock" and not is_fresh:
            raise HandgateError("the terminal was too slow, so the door stays locked")
        return answer(request).model_dump_json().encode()
    except ValidationError:
        return _REFUSED + b"the terminal cannot read that request"
    except HandgateError as error:
        return _REFUSED + str(error).encode()


@contextmanager
def _address(folder: Path) -> Iterator[str]:
    """A socket's path must be short, and a folder's need not be."""
    descriptor = os.open(folder, os.O_PATH)
    try:
        yield f"/proc/self/fd/{descriptor}/{NAME}"
    finally:
        os.close(descriptor)
