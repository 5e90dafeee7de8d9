"""What holds for every request and response, whatever its route."""

import re

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from appliance.web.desk import SAFE_METHODS

MOST_BYTES, MOST_UPLOAD_BYTES = 64 << 10, 32 << 20
UPLOADS = "/api/v1/imports/"
LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:;"
        " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    def __init__(self, app: ASGIApp, uses_tls: bool) -> None:
        self._app, self._uses_tls = app, uses_tls

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # FastAPI's own limit would answer in plain text, and not say what it is.
        room = most = MOST_UPLOAD_BYTES if scope["path"].startswith(UPLOADS) else MOST_BYTES
        size = f"{most >> 20} MB" if most >> 20 else f"{most >> 10} kB"
        too_large = HTTPException(413, f"That is over the limit of {size}.")

        async def receive_within_limit() -> Message:
            nonlocal room
            message = await receive()
            if (room := room - len(message.get("body", b""))) < 0:
                raise too_large
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                is_static = scope["path"].startswith("/static/")
                caching = {"Cache-Control": "no-cache" if is_static else "no-store"}
                MutableHeaders(scope=message).update(HEADERS | caching)
            await send(message)

        headers = Headers(scope=scope)
        refusal = self._refusal(scope["method"], headers)
        if refusal := refusal or (
            too_large if int(headers.get("Content-Length", 0)) > most else None
        ):
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code)
            return await answer(scope, receive, send_with_headers)
        return await self._app(scope, receive_within_limit, send_with_headers)

    def _refusal(self, method: str, headers: Headers) -> HTTPException | None:
        host = headers.get("Host", "")
        # With no certificate to say otherwise, any site can have its own name resolve to loopback.
        if not self._uses_tls and not LOOPBACK.fullmatch(host):
            return HTTPException(421, "This console answers only as localhost.")
        own = f"{'https' if self._uses_tls else 'http'}://{host}"
        if method not in SAFE_METHODS and headers.get("Origin", own) != own:
            return HTTPException(403, "That came from another site's page.")
        return None
