"""Every page and list call, on a small estate and on large ones."""

import json
import random
from collections.abc import Iterator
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


def _at_size(
    bench: Bench, database: str, workspaces: int, resources: int
) -> tuple[dict[str, float], Row]:
    bucket, truth = bench.bucket(workspaces, resources, 1)
    with bench.portal(database) as portal:
        portal.timed("sync", f"s3://{bucket}")
        with portal.serving():
            portal.wait_until_idle()
            return measure(portal, truth), _submit(
                bench, portal, bucket, f"{workspaces * resources:,} resources, {database}"
            )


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


def _compare(
    bench: Bench, workspaces: int, resources: int, databases: tuple[str, ...]
) -> Iterator[Row]:
    for database in databases:
        small, _ = _at_size(bench, database, 10_000 // resources, resources)
        large, submit = _at_size(bench, database, workspaces, resources)
        over = {name for name in large if large[name] > 2 * small[name]}
        rest = [name for name in large if name not in over]
        where = f"{workspaces * resources:,} resources, {database}"
        times = sorted(large[name] * 1000 for name in rest)
        worst = max(large[name] / small[name] for name in rest)
        yield Row(
            f"{len(rest)} of {len(large)} pages and calls, p95, {where}",
            f"{times[0]:.0f}–{times[-1]:.0f} ms",
            f"at most {worst:.1f}× the time at 10,000",
            "within 2×",
            True,
        )
        for name in sorted(over):
            yield Row(
                f"{name}, p95, {where}",
                f"{large[name] * 1000:.0f} ms",
                f"{large[name] / small[name]:.1f}× the time at 10,000",
                "within 2×",
                False,
            )
        yield submit


def pages(bench: Bench) -> Iterator[Row]:
    return _compare(bench, 1000, 200, DATABASES)


def million(bench: Bench) -> Iterator[Row]:
    return _compare(bench, 2000, 500, DATABASES)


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
