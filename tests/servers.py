"""Real servers on loopback, each in a folder of its own.

`python -m tests.servers COMMAND...` runs a command with TEST_DATABASE_URL set to a new PostgreSQL.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg
import pytest


def program(name):
    """The path of a program; the test is skipped if the machine lacks it."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = shutil.which(name) or (debian and str(debian[-1]))
    return found or pytest.skip(f"{name} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, what="the condition", seconds=90, every=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(every)
    return result


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Server:
    """A process that can be stopped and started again on the same port."""

    def __init__(self, command, port=None, stop_signal=signal.SIGTERM, **options):
        self.command, self.port, self.stop_signal = command, port, stop_signal
        self.options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.STDOUT} | options

    def __enter__(self):
        with ExitStack() as on_failure:
            on_failure.callback(self.stop)
            self.start()
            on_failure.pop_all()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.process = subprocess.Popen(self.command, **self.options)
        if self.port:
            wait_for(lambda: self.process.poll() is not None or self.is_up(), self.command, 300)
            assert self.process.poll() is None, f"{self.command} exited"

    def is_up(self):
        return listens(self.port)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


class Postgres(Server):
    def url(self, database="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def is_up(self):
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True

    def create(self, database, template="template1"):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f'CREATE DATABASE "{database}" TEMPLATE {template}')
        return self.url(database)


@contextmanager
def postgres(durable=False):
    # It refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        data, port = f"{folder}/data", free_port()
        initdb = [program("initdb"), "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8"]
        subprocess.run(
            [*initdb, "--no-sync", "--locale=C"],
            check=True,
            capture_output=True,
            user=user,
            cwd=folder,
        )
        command = [program("postgres"), "-D", data, "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        with Postgres(
            command + ["-F"] * (not durable), port, signal.SIGINT, user=user, cwd=folder
        ) as server:
            yield server


@contextmanager
def redis():
    port = free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with Server(command, port) as server:
        server.url = f"redis://127.0.0.1:{port}/0"
        yield server


@contextmanager
def moto():
    port = free_port()
    with Server(
        [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)], port
    ) as server:
        server.url = f"http://127.0.0.1:{port}"
        yield server


if __name__ == "__main__":
    with postgres() as database:
        code = subprocess.call(sys.argv[1:], env=os.environ | {"TEST_DATABASE_URL": database.url()})
    sys.exit(code)
