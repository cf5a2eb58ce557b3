"""Readers, pipelines and a sync all at once. It fails on any error and on any lost plan.

python -m benchmarks.load embedded|production [--seconds 600]
"""

import argparse
import http.client
import itertools
import json
import os
import random
import statistics
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from benchmarks import estate
from benchmarks.harness import Portal, bench, p95
from tests import servers

READERS, PIPELINES, RESOURCES = 20, 5, 200
# The mean pause of a reader between pages, of a pipeline between runs, and of the bucket's
# other writers between versions.
READER_SECONDS, PIPELINE_SECONDS, WRITER_SECONDS = 2, 5, 1
PAGES = (
    "/ /history/ /plans/ /drift/ /orphans/ /search/?q=type:aws_instance /search/?q=10.0 "
    "/workspaces/{}/ /workspaces/{}/history/ /workspaces/{}/versions/ /workspaces/{}/plans/ "
    "/api/v1/workspaces /api/v1/resources?workspace={} /api/v1/events?workspace={}"
).split()


class Load:
    def __init__(self, portal: Portal, bucket: str, seconds: float) -> None:
        import boto3

        self.portal, self.bucket, self.until = portal, bucket, time.monotonic() + seconds
        self.s3 = boto3.client("s3", endpoint_url=os.environ["AWS_ENDPOINT_URL"])
        self.timings: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self.plans: list[int] = []
        self.versions: list[str] = []
        self.over = threading.Event()

    def request(self, kind: str, path: str, body: bytes | None = None) -> bytes | None:
        headers = {"Cookie": self.portal.cookie, "Authorization": f"Bearer {self.portal.token}"}
        connection = http.client.HTTPConnection("127.0.0.1", self.portal.port, timeout=120)
        started = time.perf_counter()
        try:
            connection.request("POST" if body else "GET", path, body, headers)
            reply = connection.getresponse()
            content = reply.read()
        except (OSError, http.client.HTTPException) as error:
            self.errors.append(f"{path}: {error!r}")
            return None
        finally:
            connection.close()
        self.timings[kind].append(time.perf_counter() - started)
        if reply.status > 201:
            self.errors.append(f"{path}: {reply.status} {content[:200]!r}")
            return None
        return content

    def repeat(self, step: Callable[[], object], pause: float, chance: random.Random) -> None:
        while not self.over.wait(chance.uniform(0, 2 * pause)) and time.monotonic() < self.until:
            step()

    def reader(self, number: int) -> None:
        chance = random.Random(number)
        known = [workspace["id"] for workspace in self.portal.items("workspaces")]

        def read() -> None:
            self.request("reads", chance.choice(PAGES).format(chance.choice(known)))

        self.repeat(read, READER_SECONDS, chance)

    def writer(self, name: str, *, with_plans: bool) -> None:
        key, commits = f"{name}/terraform.tfstate", itertools.count()
        stack = estate.Workspace(name, RESOURCES)

        def write() -> None:
            self.s3.put_object(Bucket=self.bucket, Key=key, Body=stack.state())
            self.versions.append(key)

        def run() -> None:
            if with_plans:
                query = urlencode(
                    {"workspace": f"s3://{self.bucket}/{key}", "commit": next(commits)}
                )
                if reply := self.request("plans", f"/api/v1/plans?{query}", stack.plan(5)):
                    self.plans.append(json.loads(reply)["id"])
            stack.step(2)
            write()

        write()
        self.repeat(run, PIPELINE_SECONDS if with_plans else WRITER_SECONDS, random.Random(name))

    def run(self) -> None:
        with ThreadPoolExecutor(READERS + PIPELINES + 1) as pool:
            users = [pool.submit(self.reader, number) for number in range(READERS)]
            users += [
                pool.submit(self.writer, f"ci-{n}", with_plans=True) for n in range(PIPELINES)
            ]
            users.append(pool.submit(self.writer, "by-hand", with_plans=False))
            try:
                for user in users:
                    user.result()
            finally:
                self.over.set()

    def report(self, earlier_versions: int) -> dict[str, Any]:
        def stored_versions() -> int:
            found = self.portal.items("workspaces")
            return sum(w["version_count"] - w["pending_count"] for w in found)

        written = earlier_versions + len(self.versions)
        servers.wait_for(lambda: stored_versions() == written, "every version", 300, every=1)
        stored = {plan["id"] for plan in self.portal.items("plans")}
        log = self.portal.log.read_text().splitlines()
        return {
            "errors": self.errors + [line for line in log if "ERROR" in line],
            "lost plans": len(self.plans) - len(stored & set(self.plans)),
            "versions read": written,
        } | {
            kind: f"{len(found)}, median {statistics.median(found):.3f} s, p95 {p95(found):.3f} s"
            for kind, found in self.timings.items()
        }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description=__doc__)
    parser.add_argument("setup", choices=["embedded", "production"])
    parser.add_argument("--seconds", type=int, default=600)
    arguments = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        running = stack.enter_context(bench(folder, "load"))
        bucket, _ = running.bucket(workspaces=10, resources=RESOURCES, versions=30)
        database, settings = "SQLite", {"TFPORTAL_POLL_SECONDS": "3"}
        if arguments.setup == "production":
            database, settings["REDIS_URL"] = "PostgreSQL", stack.enter_context(servers.redis()).url
        portal = stack.enter_context(running.portal(database, **settings))
        portal.run("source", "add", f"s3://{bucket}")
        stack.enter_context(portal.embedded() if database == "SQLite" else portal.production(2))
        portal.cookie = portal.sign_in()
        servers.wait_for(lambda: portal.items("workspaces"), "the first listing")
        load = Load(portal, bucket, arguments.seconds)
        load.run()
        report = load.report(earlier_versions=10 * 30)
    print(json.dumps(report, indent=2))
    sys.exit(bool(report["errors"] or report["lost plans"]))


if __name__ == "__main__":
    main()
