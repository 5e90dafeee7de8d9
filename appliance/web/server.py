"""Listens: on loopback; or, once the installer has opened it, on the network with TLS."""

import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import uvicorn
from fastapi import FastAPI

from appliance.errors import HandgateError, SetUpError

MOST_CONNECTIONS = 200


def listening(port: int, on_the_network: bool) -> socket.socket:
    try:
        listener = socket.create_server(("" if on_the_network else "127.0.0.1", port))
    except OSError as error:
        raise HandgateError(f"the console cannot have port {port}: {error.strerror}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener


def server_for(app: FastAPI, tls: Path | None) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        ssl_certfile=tls,
        ssl_ciphers="ECDHE+AESGCM:ECDHE+CHACHA20",
        limit_concurrency=MOST_CONNECTIONS,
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
