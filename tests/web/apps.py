"""The application in this process, where a test can watch its work."""

import contextlib
import io
import socket
import threading
from unittest import mock

import numpy as np
import uvicorn
from fastapi.testclient import TestClient
from PIL import Image

from popout.web import Settings, create_app
from tests.programs import wait_until
from tests.scenes import disc, encoded, scene

PHOTO = scene(disc(centre=(60, 60)))
BODY = encoded(PHOTO)


def cold_app(**settings):
    with mock.patch("popout.web.app.warm"):
        return create_app(Settings(**settings))


def start(**settings):
    return TestClient(cold_app(**settings), base_url="http://localhost:8000")


@contextlib.contextmanager
def listening(app):
    """Yield the port of a real server on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        config = uvicorn.Config(app, log_config=None, lifespan="off", timeout_graceful_shutdown=5)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()


def no_work():
    """A context in which analysing or acting fails the test."""
    return mock.patch("popout.web.jobs.Job.run", side_effect=AssertionError("work was done"))


def picture(response):
    assert response.status_code == 200, response.text
    return np.asarray(Image.open(io.BytesIO(response.content)))
