"""Refusing requests that a foreign page could have made a browser send."""

from __future__ import annotations

from collections.abc import Sequence

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


class OriginGuard:
    """Checks Host, against DNS rebinding, and Origin, against calls from other sites."""

    def __init__(self, app: ASGIApp, hosts: Sequence[str], origins: Sequence[str]) -> None:
        self._app, self._origins = app, origins
        self._hosts = {"localhost", "127.0.0.1", "::1", *(host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        app = JSONResponse({"detail": refusal}, 403) if refusal else self._app
        await app(scope, receive, send_marked)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        name, _, port = host.rpartition(":")
        name = (name if port.isdigit() else host).strip("[]")
        # The address that the connection came in on is ours, whichever interface that is.
        if name not in self._hosts and name != (scope.get("server") or [None])[0]:
            return f"the host {name} is not allowed; start the service with --allow-host"
        if origin not in (None, f"http://{host}", f"https://{host}", *self._origins):
            return f"the origin {origin} is not allowed; start the service with --allow-origin"
        return None
