"""The product as real processes."""

import json
import os
import subprocess
import sys
import urllib.request
from contextlib import ExitStack, contextmanager
from functools import cached_property
from urllib.parse import urlencode

from tests.servers import Server, free_port, wait_for

TFPORTAL = [sys.executable, "-m", "tfcli"]
HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Installation:
    def __init__(self, folder, **settings):
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / "log"
        self.env = os.environ | {
            "DJANGO_SETTINGS_MODULE": "tfportal.settings",
            "DATABASE_URL": "",
            "TFPORTAL_DATA_DIR": str(folder / "data"),
            "TFPORTAL_URL": self.url,
            "TFPORTAL_POLL_SECONDS": "1",
            **settings,
        }

    def run(self, *arguments, check=True, env=None, **options):
        command = [*TFPORTAL, *map(str, arguments)]
        done = subprocess.run(
            command,
            capture_output=True,
            text=True,
            env=self.env | (env or {}),
            timeout=300,
            **options,
        )
        assert not (check and done.returncode), done.stderr
        return done

    @contextmanager
    def process(self, *command, port=None):
        with (
            self.log.open("a") as log,
            Server(list(command), port, env=self.env, stdout=log) as server,
        ):
            yield server

    def embedded(self, *arguments, command="serve"):
        return self.process(
            *TFPORTAL, command, *arguments, "--port", str(self.port), port=self.port
        )

    def celery(self, *arguments):
        return self.process(sys.executable, "-m", "celery", "-A", "tfportal", *arguments)

    @contextmanager
    def production(self):
        """The web server, a Celery worker and the schedule."""
        web = (
            sys.executable,
            "-m",
            "gunicorn",
            "tfportal.wsgi",
            "--bind",
            f"127.0.0.1:{self.port}",
        )
        with ExitStack() as running:
            running.enter_context(self.process(*web, port=self.port))
            running.enter_context(self.celery("worker", "--concurrency=2"))
            running.enter_context(self.celery("beat"))
            yield

    def sign_in_link(self):
        """The link that `serve` printed last."""
        lines = wait_for(
            lambda: [line for line in self.log.read_text().splitlines() if "Sign in" in line]
        )
        return lines[-1].split()[-1]

    @cached_property
    def token(self):
        return self.run("token", "create", "pipeline", "--role", "ci").stdout.strip()

    def call(self, path, body=None, **query):
        url = f"{self.url}/api/v1/{path}?{urlencode(query)}"
        with HTTP.open(
            urllib.request.Request(url, body, {"Authorization": f"Bearer {self.token}"}),
            timeout=120,
        ) as reply:
            return json.load(reply)

    def items(self, path, **query):
        return self.call(path, limit=1000, **query)["items"]
