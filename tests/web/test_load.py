"""Slow clients, clients that leave, and requests for too much."""

import contextlib
import select
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from popout.actions.seams import Seams
from popout.web.jobs import Job
from tests.programs import wait_until
from tests.web.apps import BODY, cold_app, listening, no_work, start


@contextlib.contextmanager
def served(**settings):
    with (
        listening(cold_app(**settings)) as port,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client,
    ):
        yield client


def send(client, path, body, length):
    """A connection that has sent ``body`` of a request of ``length`` bytes."""
    connection = socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n"
    connection.sendall(head.encode() + body)
    return connection


def queued(client):
    return client.get("/health").json()["queue"]


def test_stalled_uploads_keep_nobody_out_and_hold_bounded_memory(caplog):
    with served(max_queue=2, max_body=100_000) as client, contextlib.ExitStack() as stack:
        stalled = [
            stack.enter_context(send(client, "/v1/map", b"x" * 90_000, 100_000)) for _ in range(40)
        ]
        # Two of them fit in the 200,000 bytes that unfinished uploads may hold.
        wait_until(lambda: len(select.select(stalled, [], [], 0)[0]) >= 38)
        dropped = select.select(stalled, [], [], 0)[0]
        assert {connection.recv(12) for connection in dropped} == {b"HTTP/1.1 408"}
        assert client.get("/health").status_code == 200
        assert client.post("/v1/map", content=BODY).status_code == 200
    assert not [record for record in caplog.records if record.levelname == "ERROR"]


def test_a_slow_request_blocks_no_other_until_the_queue_is_full(monkeypatch):
    entered, release, run = threading.Semaphore(0), threading.Event(), Job.run

    def slow(job, *arguments):
        if job.options.quality:
            entered.release()
            release.wait(60)
        return run(job, *arguments)

    monkeypatch.setattr(Job, "run", slow)
    with served(max_queue=2) as client, ThreadPoolExecutor(2) as pool:
        waiting = []
        for expected in (200, 503):
            waiting.append(pool.submit(client.post, "/v1/map?quality=9", content=BODY))
            assert entered.acquire(timeout=60)
            assert client.post("/v1/map", content=BODY).status_code == expected
            assert client.get("/health").status_code == expected
        release.set()
        assert [request.result().status_code for request in waiting] == [200, 200]
        assert client.get("/health").json()["status"] == "ready"


def test_carving_stops_when_its_client_has_gone(monkeypatch, caplog):
    taken, take = [], Seams.take
    pause = threading.Event()

    def slow(seams):
        taken.append(1)
        pause.wait(0.2)
        return take(seams)

    monkeypatch.setattr(Seams, "take", slow)
    with served() as client:
        with send(client, "/v1/carve?size=20x120", BODY, len(BODY)):
            wait_until(lambda: taken)
        wait_until(lambda: queued(client) == 0)
    assert len(taken) < 140
    assert not [record for record in caplog.records if record.levelname == "ERROR"]


def test_waiting_work_never_begins_when_its_client_has_gone(monkeypatch):
    begun, release, run = [], threading.Event(), Job.run

    def held(job, *arguments):
        begun.append(1)
        release.wait(60)
        return run(job, *arguments)

    monkeypatch.setattr(Job, "run", held)
    monkeypatch.setattr("loky.cpu_count", lambda: 1)  # Three threads.
    with served() as client:
        with contextlib.ExitStack() as stack:
            for _ in range(5):
                stack.enter_context(send(client, "/v1/map", BODY, len(BODY)))
            wait_until(lambda: queued(client) == 5 and len(begun) == 3)
        wait_until(lambda: queued(client) == 3)  # Work that is under way keeps its place.
        release.set()
        wait_until(lambda: queued(client) == 0)
    assert len(begun) == 3


@pytest.mark.parametrize(
    ("settings", "query", "words"),
    [
        ({}, "crop?" + "&".join(f"size=8000x{8000 - n}" for n in range(16)), "128,000,000"),
        ({}, "crop?" + "&".join(f"size=9x{n}" for n in range(1, 18)), "16 results"),
        ({}, "cutout?size=9000x9000", "9000x9000"),
        ({"max_pixels": 20_000}, "crop?aspect=4:3&aspect=1&aspect=3:4", "44,400 pixels in all"),
        ({"max_output": 19_199}, "mask", "19,200 pixels in all"),
        ({"max_work": 10**6}, "carve?size=100x120&check=true", "carving"),
    ],
    ids=["sizes", "count", "canvas", "aspects", "photo", "check"],
)
def test_too_much_output_is_refused_before_the_work(settings, query, words):
    with no_work():
        response = start(**settings).post(f"/v1/{query}", content=BODY)
    assert (response.status_code, words in response.text) == (413, True), response.text


def test_a_size_past_the_formats_is_refused_before_the_work():
    with no_work():
        response = start().post("/v1/crop?size=17000x2&format=webp", content=BODY)
    assert (response.status_code, "16383" in response.text) == (422, True)


def test_output_at_the_limit_is_given_and_boxes_are_free():
    client = start(max_output=200)
    assert client.post("/v1/crop?size=10x10&size=20x5", content=BODY).status_code == 200
    assert client.post("/v1/crop?size=99x99&box_only=true", content=BODY).status_code == 200
