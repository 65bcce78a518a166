"""Starting the command and the servers that tests need, all on loopback."""

import contextlib
import socket
import subprocess
import sys
import time

POPOUT = [sys.executable, "-m", "popout"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def serving(*arguments):
    """Yield the process and the URL of ``popout serve``."""
    command = [*POPOUT, "serve", "--port", "0", *arguments]
    with running(command, stderr=subprocess.PIPE, text=True) as process:
        ready = next(line for line in process.stderr if "ready at" in line)
        yield process, ready.split()[-1]


@contextlib.contextmanager
def cluster(environment, folder):
    """Yield the address of a Dask scheduler, and the processes of its two workers."""
    port, dask = free_port(), [sys.executable, "-m"]
    address, local = f"tcp://127.0.0.1:{port}", ["--host", "127.0.0.1", "--no-dashboard"]
    local += ["--dashboard-address", "127.0.0.1:0"]
    scheduler = [*dask, "distributed.cli.dask_scheduler", "--port", port, *local]
    worker = [*dask, "distributed.cli.dask_worker", address, "--nthreads", 1, "--no-nanny", *local]
    with contextlib.ExitStack() as stack:
        stack.enter_context(running(scheduler, **QUIET))
        wait_until(lambda: is_listening(port))
        options = {"env": environment, "cwd": folder, **QUIET}
        yield address, [stack.enter_context(running(worker, **options)) for _ in range(2)]
