"""Every page and list call, on a small estate and on large ones."""

import json
import random
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import Any
from urllib.parse import urlencode

import boto3

from benchmarks import estate
from benchmarks.harness import DATABASES, Bench, Portal, Row, median_of, p95, seconds_of
from tests.servers import wait_for

_REQUESTS = 20
_ESTATE_PAGES = """
/ /plans/ /drift/ /replacements/ /history/ /orphans/ /managed-twice/ /by-hand/ /locks/ /report/
"""
_CALLS = "workspaces resources events orphans plans drift replacements"
_TABS = (
    "",
    "plans/",
    "drift/",
    "replacements/",
    "history/",
    "orphans/",
    "versions/",
    "versions/1/",
)
_SEARCHES = (
    "type:aws_vpc",
    "tag:team=media",
    "type:aws_ebs_volume workspace:prod/* encrypted=false",
    "orders_12",
    "nowhere",
)


def _requests(portal: Portal, truth: dict[str, Any]) -> dict[str, list[str]]:
    """For each kind of page, the addresses to ask for: other workspaces and ids each time."""
    chance = random.Random(1)
    workspaces = chance.choices(
        json.loads(portal.fetch("/api/v1/workspaces?limit=1000"))["items"], k=_REQUESTS
    )
    ids = [truth[workspace["key"]]["an_id"] for workspace in workspaces]
    owners = [
        json.loads(portal.fetch(f"/api/v1/resources?{urlencode({'q': found})}"))["items"][0]
        for found in ids
    ]
    fixed = [
        *_ESTATE_PAGES.split(),
        *(f"/api/v1/{call}" for call in _CALLS.split()),
        "/history/?kind=moved",
        "/history/?kind=added,created",
        "/history/?workspaces=prod/*",
        "/history/?type=aws_vpc&workspaces=prod/*",
    ]
    requests = {path: [path] * _REQUESTS for path in fixed}
    requests |= {
        f"search for `{q}`": [f"/search/?{urlencode({'q': q})}"] * _REQUESTS for q in _SEARCHES
    }
    requests |= {
        f"/workspaces/N/{tab}": [f"/workspaces/{w['id']}/{tab}" for w in workspaces]
        for tab in _TABS
    }
    requests["search for an id"] = [f"/search/?{urlencode({'q': found})}" for found in ids]
    requests["a resource"] = [
        f"/workspaces/{o['workspace']}/resource/?{urlencode({'address': o['address']})}"
        for o in owners
    ]
    return requests


def measure(portal: Portal, truth: dict[str, Any]) -> dict[str, float]:
    found = {}
    for name, paths in _requests(portal, truth).items():
        portal.fetch(paths[0])
        found[name] = p95(
            [seconds for path in paths for seconds in seconds_of(partial(portal.fetch, path), 1)]
        )
    return found


@contextmanager
def _imported(
    bench: Bench, database: str, workspaces: int
) -> Iterator[tuple[Portal, str, dict[str, float], float]]:
    """A serving portal, its bucket, the time of each page, and that of the import."""
    bucket, truth = bench.bucket(workspaces, 500, 1)
    with bench.portal(database) as portal:
        seconds = portal.timed("sync", f"s3://{bucket}").seconds
        portal.analyse()
        with portal.serving():
            portal.wait_until_idle()
            yield portal, bucket, measure(portal, truth), seconds


def _submit(bench: Bench, portal: Portal, bucket: str, where: str) -> Row:
    stack, s3 = estate.Workspace(f"{bench.seed}/large", 20_000), boto3.client("s3")
    written = s3.put_object(Bucket=bucket, Key="large.tfstate", Body=stack.state())
    try:
        portal.run("sync")
        plan, commits = stack.plan(500), count()
        path = f"/api/v1/plans?workspace=s3://{bucket}/large.tfstate&commit="
        seconds = median_of(lambda: portal.fetch(f"{path}{next(commits)}", plan), 3)
    finally:
        s3.delete_object(Bucket=bucket, Key="large.tfstate", VersionId=written["VersionId"])
    parsing = median_of(lambda: json.loads(plan), 3)
    beside = f"{seconds / parsing:.1f}× `json.loads` ({parsing:.2f} s)"
    return Row(
        f"Submit a plan of 20,000 resources to {where}",
        f"{seconds:.2f} s",
        beside,
        "under 2×",
        seconds < 2 * parsing,
    )


def million(bench: Bench) -> Iterator[Row]:
    for database in DATABASES:
        with _imported(bench, database, 20) as (_, _, small, _):
            where = f"1,000,000 resources, {database}"
        with _imported(bench, database, 2000) as (portal, bucket, large, seconds):
            stored = f"{portal.stored_bytes() / 1e9:.1f} GB"
            yield Row(f"Import {where}", f"{seconds:.0f} s", stored, "", None)
            yield from _compared(small, large, where)
            yield _submit(bench, portal, bucket, where)


def _compared(small: dict[str, float], large: dict[str, float], where: str) -> Iterator[Row]:
    ratios = {name: large[name] / small[name] for name in large}
    within = [name for name, ratio in ratios.items() if ratio <= 2]
    times = sorted(large[name] * 1000 for name in within)
    yield Row(
        f"{len(within)} of {len(large)} pages and calls, p95, {where}",
        f"{times[0]:.0f}–{times[-1]:.0f} ms, median {statistics.median(times):.0f} ms",
        f"at most {max(ratios[name] for name in within):.1f}× the time at 10,000",
        "within 2×",
        True,
    )
    for name in sorted(ratios.keys() - within):
        measured, beside = f"{large[name] * 1000:.0f} ms", f"{ratios[name]:.1f}× the time at 10,000"
        yield Row(f"{name}, p95, {where}", measured, beside, "within 2×", False)


def during_import(bench: Bench) -> Iterator[Row]:
    bucket, _ = bench.bucket(8, 500, 100)
    paths = ("/", "/workspaces/1/", "/workspaces/1/versions/", "/search/?q=type:aws_vpc")
    busy: list[float] = []
    with bench.portal() as portal, portal.serving(f"s3://{bucket}"):
        wait_for(lambda: portal.items("resources"))
        while b"Reading history" in portal.fetch("/"):
            busy += [
                seconds for path in paths for seconds in seconds_of(partial(portal.fetch, path), 1)
            ]
        portal.wait_until_idle()
        idle = [
            seconds
            for path in paths
            for seconds in seconds_of(partial(portal.fetch, path), _REQUESTS)
        ]
    ratio = p95(busy) / p95(idle)
    yield Row(
        "Pages during a first import, embedded, p95",
        f"{p95(busy) * 1000:.0f} ms",
        f"{ratio:.1f}× idle ({p95(idle) * 1000:.0f} ms)",
        "within 3×",
        ratio <= 3,
    )
