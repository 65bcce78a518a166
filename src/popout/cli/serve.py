"""``popout serve``."""

from __future__ import annotations

import gc
import socket
from typing import Annotated, Any

from popout._options import number, parsed
from popout.cli import flags
from popout.cli.console import say
from popout.errors import PopoutError, cause
from popout.web import Settings, create_app


def run(
    *,
    host: Annotated[
        str, flags.described("HOST", "the address to listen on (default: loopback)")
    ] = "127.0.0.1",
    port: Annotated[int, flags.described("N", "0 picks a free one (default: 8000)")] = 8000,
    **options: Any,
) -> int:
    """Serve until interrupted."""
    import uvicorn

    port, settings = parsed("port", number(0, 65535, whole=True), port), Settings(**options)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise PopoutError(f"cannot listen on {host}, port {port}: {cause(error)}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    app = create_app(settings.replace(allow_host=(*settings.allow_host, host)))

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            if self.started:
                gc.set_threshold(1000)  # Start-up is over, and garbage may now hold photos.
                shown = f"[{host}]" if ":" in host else host
                say(f"ready at http://{shown}:{listener.getsockname()[1]}/")

    server = Server(uvicorn.Config(app, log_level="warning", server_header=False))
    server.run([listener])
    return int(not server.started)


app = flags.command("serve", run, {"Models and limits": Settings})
