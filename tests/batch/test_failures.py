"""Real processes, a real Dask cluster and a real S3 server, disturbed in the middle of a job."""

import contextlib
import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.programs import POPOUT, QUIET, cluster, free_port, is_listening, running, wait_until
from tests.scenes import disc, encoded, scene

COUNT = 120

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


def cutout(*arguments):
    return [*POPOUT, "cutout", *map(str, arguments)]


def finish(*arguments, **options):
    return subprocess.run(
        cutout(*arguments), capture_output=True, text=True, timeout=240, **options
    )


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """A folder of photos, and the results of an undisturbed run."""
    top = tmp_path_factory.mktemp("job")
    (top / "in").mkdir()
    for n in range(COUNT):
        (top / f"in/{n}.jpg").write_bytes(encoded(scene(disc(centre=(40 + n / 2, 60))), "JPEG"))
    assert finish(top / "in", "-o", top / "out", "--jobs", 1).returncode == 0
    return top / "in", {path.name: path.read_bytes() for path in (top / "out").glob("[!.]*")}


@pytest.fixture(scope="module")
def s3():
    """The environment that reaches a local S3 server, and a client of it."""
    import s3fs

    port = free_port()
    environment = os.environ | {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    with running([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port], **QUIET):
        wait_until(lambda: is_listening(port))
        endpoint = environment["AWS_ENDPOINT_URL"]
        client = s3fs.S3FileSystem(
            key="test", secret="test", endpoint_url=endpoint, use_listings_cache=False
        )
        client.mkdir("photos")
        yield environment, client


def has_begun(folder):
    return len(list(folder.glob("[!.]*"))) >= 5


def is_gone(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT] if os.name == "posix" else [])
def test_a_stopped_command_goes_on_where_it_was(job, tmp_path, contents, sent):
    arguments = (job[0], "-o", tmp_path, "--jobs", 2)
    with running(cutout(*arguments), stderr=subprocess.PIPE, text=True) as command:
        wait_until(lambda: has_begun(tmp_path))
        workers = psutil.Process(command.pid).children()
        command.send_signal(sent)
        command.wait(30)
        wait_until(lambda: all(map(is_gone, workers)), 30)
        if sent == signal.SIGINT:
            assert (command.returncode, command.stderr.read()) == (130, "popout: interrupted\n")
            assert not list(tmp_path.glob("*.tmp"))
    done = len(contents(tmp_path))
    assert done < COUNT
    assert finish(*arguments).stderr == f"popout: {COUNT - done} done, {done} skipped\n"
    assert contents(tmp_path) == job[1]


def test_a_killed_local_worker_costs_nothing(job, tmp_path, contents):
    with running(cutout(job[0], "-o", tmp_path, "--jobs", 2), **QUIET) as command:
        wait_until(lambda: has_begun(tmp_path))
        max(psutil.Process(command.pid).children(), key=lambda p: p.memory_info().rss).kill()
        assert command.wait(120) == 0
    assert contents(tmp_path) == job[1]


def test_dask_and_s3_with_a_killed_worker(job, s3, tmp_path):
    environment, client = s3
    client.put(f"{job[0]}/", "photos/in/", recursive=True)
    with cluster(environment, tmp_path) as (address, workers):
        arguments = ("s3://photos/in", "-o", "s3://photos/in/out", "--scheduler", address)
        with running(cutout(*arguments), env=environment) as command:
            wait_until(lambda: len(client.find("photos/in/out")) > 40)
            assert command.poll() is None
            workers[0].kill()
            assert command.wait(240) == 0
        made = client.cat("photos/in/out/*.png")
        assert {name.rpartition("/")[2]: data for name, data in made.items()} == job[1]

        client.pipe("photos/in/0.jpg", (job[0] / "1.jpg").read_bytes())
        assert (
            finish(*arguments, env=environment).stderr == f"popout: 1 done, {COUNT - 1} skipped\n"
        )
        assert client.cat("photos/in/out/0.png") == job[1]["1.png"]


def test_an_unreachable_store_is_one_clear_line(job, s3):
    closed = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}", "AWS_MAX_ATTEMPTS": "1"}
    done = finish(job[0], "-o", "s3://photos/out", env=s3[0] | closed)
    assert done.returncode == 1
    assert done.stderr.startswith("popout: s3://photos/out: ") and done.stderr.count("\n") == 1
