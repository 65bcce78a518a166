"""The application and its routes."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import AsyncIterator
from typing import Any

import cv2
from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.requests import ClientDisconnect

import popout
from popout._threads import one_blas_thread
from popout.errors import LimitError, PopoutError
from popout.warming import warm
from popout.web import reference
from popout.web.description import describe
from popout.web.guard import OriginGuard
from popout.web.page import PageFiles
from popout.web.parameters import ENDPOINTS, parameters
from popout.web.root import RootFolder
from popout.web.service import Call, Service
from popout.web.settings import Settings
from popout.web.uploads import Fields, UploadReader, named_fields
from popout.web.workers import WorkQueue

_EXPOSED_HEADERS = (
    "Content-Disposition",
    "ETag",
    "Popout-Size",
    "Popout-Confidence",
    "Popout-Kept",
    "Popout-Fallback",
    "Popout-Stages",
    "Popout-Photo",
)


def create_app(settings: Settings | None = None) -> FastAPI:
    """Warm every kernel, and return the ASGI application."""
    settings = settings or Settings()
    root = None if settings.root is None else RootFolder(settings.root)
    service, queue = Service(settings), WorkQueue(settings.max_queue)
    uploads = UploadReader(settings.max_body, settings.max_queue * settings.max_body)
    # Here, since a mounted application has no lifespan. A backbone is loaded only if it is used.
    warm([method for method in service.detectors.values() if not method.backbones])

    app = FastAPI(
        title="Popout",
        version=popout.__version__,
        description=reference.DESCRIPTION,
        lifespan=_single_threaded_libraries,
        docs_url=None,
        redoc_url=None,
        exception_handlers={PopoutError: _refusal, ClientDisconnect: _no_answer},
    )
    for action in ENDPOINTS:
        _add_post(app, action, service, queue, uploads)
    if root:
        for action in ENDPOINTS:
            _add_get(app, action, service, queue, root)

    @app.get("/v1/methods", summary="The names that the option method takes, the default first.")
    async def methods() -> list[str]:
        return list(service.detectors)

    @app.get("/v1/options", summary="Every action's options as JSON, to build a form from.")
    async def options() -> dict[str, Any]:
        return describe(service.detectors)

    @app.get("/health", summary="200 while the service takes work; 503 while its queue is full.")
    async def health() -> Response:
        status, code = ("busy", 503) if queue.full else ("ready", 200)
        report = {"status": status, "version": popout.__version__, "queue": queue.length}
        return JSONResponse(report, code, {"Cache-Control": "no-store"})

    @app.get("/docs", include_in_schema=False)
    async def docs(request: Request) -> HTMLResponse:
        address = str(request.url.replace(query="")).removesuffix("/docs")
        return HTMLResponse(reference.page(app.openapi(), address))

    app.mount("/", PageFiles())
    origins = [origin.rstrip("/") for origin in settings.allow_origin]
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "HEAD", "POST"],
            allow_headers=["If-None-Match"],
            expose_headers=_EXPOSED_HEADERS,
        )
    app.add_middleware(OriginGuard, hosts=settings.allow_host, origins=origins)
    return app


def _add_post(
    app: FastAPI, action: str, service: Service, queue: WorkQueue, uploads: UploadReader
) -> None:
    pictures = {name for name, parameter in parameters(action).items() if parameter.picture}

    @app.post(f"/v1/{action}", operation_id=action, openapi_extra=reference.post_operation(action))
    async def post(request: Request) -> Response:
        queue.check_room()  # To spare the client its upload, which takes no place in the queue.
        upload, fields = await uploads.read(request, pictures)
        work = functools.partial(service.post, _call(action, fields, request), upload)
        return await queue.run(request, work)


def _add_get(
    app: FastAPI, action: str, service: Service, queue: WorkQueue, root: RootFolder
) -> None:
    route = f"/v1/{action}/{{path:path}}"

    @app.head(route, include_in_schema=False)
    @app.get(route, operation_id=f"get_{action}", openapi_extra=reference.get_operation(action))
    async def get(request: Request) -> Response:
        call = _call(action, named_fields(request.query_params.multi_items()), request)
        work = functools.partial(service.get, call, root, request.path_params["path"])
        return await queue.run(request, work)


def _call(action: str, fields: Fields, request: Request) -> Call:
    accept, held = (",".join(request.headers.getlist(name)) for name in ("accept", "if-none-match"))
    return Call(action, fields, accept, held)


async def _refusal(_: Request, error: Exception) -> Response:
    return JSONResponse({"detail": str(error)}, 413 if isinstance(error, LimitError) else 422)


async def _no_answer(_: Request, error: Exception) -> Response:
    return Response(status_code=499)  # Nobody receives it; logs know it as "client has gone".


@contextlib.asynccontextmanager
async def _single_threaded_libraries(_: FastAPI) -> AsyncIterator[None]:
    """Requests share the cores. A mounted application leaves its host's settings alone."""
    cv2.setNumThreads(1)
    with one_blas_thread:
        yield
