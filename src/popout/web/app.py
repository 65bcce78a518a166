"""The application: its routes, its queue and its start."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import loky
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

import popout
from popout._threads import one_blas_thread
from popout.actions import ACTIONS, Action
from popout.errors import LimitError, PopoutError
from popout.warming import warm
from popout.web import reference, uploads
from popout.web.guard import Guard
from popout.web.service import Service
from popout.web.settings import Settings

_DESCRIPTION = (
    "Send the photo as the body or as a file in a multipart form, and the options in the query."
    " An option that takes a picture is sent as a form file of that name."
)
_EXPOSED = ("Popout-Size", "Popout-Confidence", "Popout-Stages", "Popout-Photo")


def create_app(settings: Settings | None = None) -> FastAPI:
    """Return the ASGI application. It warms every kernel before it takes requests."""
    limits = settings or Settings()
    service, waiting = Service(limits), 0
    # The kernels release the GIL. Spare threads let quick requests pass slow ones.
    workers = ThreadPoolExecutor(loky.cpu_count() + 2, "popout")

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        cv2.setNumThreads(1)
        with one_blas_thread, workers:
            warm(service.detectors.values())
            yield

    app = FastAPI(
        title="Popout",
        version=popout.__version__,
        description=_DESCRIPTION,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
    )

    def endpoint(kind: type[Action]) -> Callable[[Request], Awaitable[Response]]:
        pictures = {option.name for option in kind.options() if option.picture}

        async def act(request: Request) -> Response:
            nonlocal waiting
            if waiting >= limits.max_queue:
                detail = f"the queue is at its limit of {limits.max_queue} requests"
                raise HTTPException(503, detail, {"Retry-After": "1"})
            waiting += 1
            try:
                upload = await uploads.receive(request, pictures, limits.max_body)
                return await asyncio.wrap_future(workers.submit(service.respond, kind, upload))
            except PopoutError as error:
                return JSONResponse(
                    {"detail": str(error)}, 413 if isinstance(error, LimitError) else 422
                )
            finally:
                waiting -= 1

        return act

    for name, kind in ACTIONS.items():
        app.post(f"/v1/{name}", operation_id=name, openapi_extra=reference.operation(kind))(
            endpoint(kind)
        )

    @app.get("/v1/methods", summary="The names that the option method takes, the default first.")
    async def methods() -> list[str]:
        return list(service.detectors)

    @app.get("/health", summary="Answers once the service is ready.")
    async def health() -> dict[str, str]:
        return {"status": "ready", "version": popout.__version__}

    @app.get("/docs", include_in_schema=False)
    async def docs() -> HTMLResponse:
        return HTMLResponse(reference.page(app.openapi()))

    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    origins = [origin.rstrip("/") for origin in limits.allow_origin]
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            expose_headers=_EXPOSED,
        )
    app.add_middleware(Guard, hosts=limits.allow_host, origins=origins)
    return app
