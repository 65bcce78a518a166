"""Serving the page's files."""

from __future__ import annotations

from pathlib import Path

from fastapi import Response
from fastapi.staticfiles import StaticFiles
from starlette.responses import FileResponse
from starlette.types import Scope

_MEDIA_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}


class PageFiles(StaticFiles):
    """Does not trust the system's table of types: Windows often has ``.js`` as plain text."""

    def __init__(self) -> None:
        super().__init__(directory=Path(__file__).parent / "static", html=True)

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        if isinstance(response, FileResponse) and Path(response.path).suffix in _MEDIA_TYPES:
            response.headers["Content-Type"] = _MEDIA_TYPES[Path(response.path).suffix]
        return response
