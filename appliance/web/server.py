"""Listens: on loopback; or, once the installer has opened it, on the network with TLS."""

import asyncio
import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol

from appliance.errors import HandgateError, SetUpError

MOST_CONNECTIONS = 200


class _Connection(H11Protocol):
    """When there are too many, the quietest makes room. Or idle ones would shut everyone out."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self.heard_at = time.monotonic()
        super().connection_made(transport)
        if len(self.connections) > MOST_CONNECTIONS:
            idle = (x for x in self.connections if isinstance(x, _Connection) and x.awaits_client)
            self.connections.remove(quietest := min(idle, key=lambda each: each.heard_at))
            quietest.transport.abort()

    def data_received(self, data: bytes) -> None:
        self.heard_at = time.monotonic()
        super().data_received(data)

    @property
    def awaits_client(self) -> bool:
        cycle = self.cycle
        return not cycle or cycle.more_body or cycle.response_complete or self.flow.write_paused


def listening(port: int, on_the_network: bool) -> socket.socket:
    address = "" if on_the_network else "127.0.0.1", port
    has_both = on_the_network and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if has_both else socket.AF_INET
    try:
        listener = socket.create_server(address, family=family, dualstack_ipv6=has_both)
    except OSError as error:
        raise HandgateError(f"the console cannot have port {port}: {error.strerror}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener


def server_for(app: FastAPI, tls: Path | None) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        ssl_certfile=tls,
        ssl_ciphers="ECDHE+AESGCM:ECDHE+CHACHA20",
        http=_Connection,
        limit_concurrency=2 * MOST_CONNECTIONS,  # with the requests of those that have left
        timeout_graceful_shutdown=3,
        proxy_headers=False,  # or a guesser could claim any address
        server_header=False,
        access_log=False,
        log_config=None,
        lifespan="off",
        ws="none",
    )
    try:
        config.load()
    except (ssl.SSLError, FileNotFoundError) as error:
        raise SetUpError(f"{tls} is missing or damaged: run `handgate console open`") from error
    return uvicorn.Server(config)


@contextmanager
def serving_in_a_thread(app: FastAPI, listener: socket.socket) -> Iterator[str]:
    """Its address. For a listener on loopback."""
    server = server_for(app, None)
    address = f"http://localhost:{listener.getsockname()[1]}"
    (thread := Thread(target=server.run, args=([listener],), daemon=True)).start()
    try:
        yield address
    finally:
        server.should_exit = True
        thread.join()
