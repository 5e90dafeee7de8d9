"""Tells systemd how the service is. Outside a unit, it does nothing."""

import os
import socket
from contextlib import suppress


def notify(*lines: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender, suppress(OSError):
            message = "\n".join(lines).encode()
            sender.sendto(
                message, socket.MSG_DONTWAIT, address.replace("@", "\0", address[0] == "@")
            )


def feed_watchdog(status: str) -> None:
    notify("READY=1", "WATCHDOG=1", "STATUS=" + status.replace("\n", " "))
