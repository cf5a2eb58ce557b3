"""What a running portal does all day: polling, and reading one more version."""

import json
import statistics
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks import estate
from benchmarks.harness import DATABASES, Bench, Portal, Row, median_of, timed


def _inside(portal: Portal, what: str) -> dict[str, Any]:
    result: dict[str, Any] = json.loads(
        timed([sys.executable, "-m", "benchmarks.inside", what], portal.env).output
    )
    return result


def one_more(bench: Bench) -> Iterator[Row]:
    for database in DATABASES:
        stack, samples = estate.Workspace(f"{bench.seed}/large", 20_000), []
        with bench.scratch_bucket() as bucket, bench.portal(database) as portal:
            bucket.put(stack.state())
            portal.run("sync", bucket.url)
            portal.analyse()
            for _ in range(3):
                stack.step(200)
                bucket.put(content := stack.state())
                samples.append(_inside(portal, "one-more")["seconds"])
        seconds, parsing = statistics.median(samples), median_of(partial(json.loads, content), 3)
        beside = f"{seconds / parsing:.2f}× `json.loads` ({parsing:.2f} s)"
        yield Row(
            f"One more version of 20,000 resources, {database}",
            f"{seconds:.2f} s",
            beside,
            "under 1×",
            seconds < parsing,
        )


def poll(bench: Bench) -> Iterator[Row]:
    with bench.scratch_bucket() as bucket, bench.portal() as portal:
        stack = estate.Workspace(bench.seed, 2)
        for number in range(1000):
            key = f"stack-{number}/terraform.tfstate"
            for _ in range(2):
                bucket.put(b"{}", f"{key}.tflock")
                bucket.put(stack.state(), key)
                bucket.delete(f"{key}.tflock")
            stack = estate.Workspace(f"{bench.seed}/{number}", 2)
        portal.run("sync", bucket.url)
        found = _inside(portal, "poll")
    calls = ", ".join(f"{number} {name}" for name, number in found["calls"].items())
    is_quiet = found["calls"].keys() == {"ListObjectsV2"}
    yield Row(
        "A poll of 1,000 unchanged workspaces",
        f"{found['seconds']:.2f} s",
        calls,
        "no download",
        is_quiet,
    )
