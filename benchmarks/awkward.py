"""Inputs of awkward shapes, at two sizes: ten times the size may cost about ten times as much."""

import json
import random
from collections.abc import Callable, Iterator
from functools import partial
from urllib.parse import urlencode

from benchmarks import estate
from benchmarks.harness import Bench, Portal, Row, median_of
from tests.builders import resource, state

States = Iterator[bytes]


def _instances(size: int) -> States:
    block = resource("aws_route53_record.a")
    for serial in (1, 2, 3):
        values = ({"id": f"r{n}", "ttl": serial if n % 100 == 0 else 0} for n in range(size))
        block["instances"] = [{"index_key": found["id"], "attributes": found} for found in values]
        yield state(block, serial=serial)


def _dependencies(size: int) -> States:
    needs = {"dependencies": [f"module.m.aws_vpc.v{n}" for n in range(size)]}
    yield state(*(resource(f"aws_subnet.s{n}", id=f"s{n}", instance=needs) for n in range(100)))


def _policies(size: int) -> States:
    for serial in (1, 2):
        statements = [
            {
                "Effect": "Allow",
                "Action": "s3:GetObject",
                "Resource": f"arn:aws:s3:::b{n}/{serial * (n == 7)}/*",
            }
            for n in range(size)
        ]
        yield state(
            resource("aws_iam_policy.a", id="a", policy=json.dumps({"Statement": statements})),
            serial=serial,
        )


def _secrets(size: int) -> States:
    chance = random.Random(size)
    secrets = [f"Xq{chance.getrandbits(96):x}" for _ in range(size)]
    holders = [
        resource(f"random_password.p{n}", id="none", result=s) for n, s in enumerate(secrets)
    ]
    copies = [
        resource(f"aws_instance.c{n}", id=f"c{n}", user_data=f"run {s}\n")
        for n, s in enumerate(secrets)
    ]
    yield from (state(*holders, *copies, serial=serial) for serial in range(1, 11))


def _churn(size: int, *, compact: bool = False) -> States:
    stack = estate.Workspace("shapes", size, compact)
    for _ in range(3):
        yield stack.state()
        stack.step(size)


def _versions(size: int) -> States:
    yield from (
        state(resource("aws_vpc.a", id="a", tags={"n": str(n)}), serial=n)
        for n in range(1, size + 1)
    )


_SHAPES: dict[str, tuple[Callable[[int], States], int]] = {
    "one resource with 10,000 instances": (_instances, 10_000),
    "100 lists of 5,000 dependencies": (_dependencies, 5000),
    "a policy of 1 MB": (_policies, 12_000),
    "500 secrets with copies, 10 versions": (_secrets, 500),
    "5,000 resources, all changed twice": (_churn, 5000),
    "the same on one line": (lambda size: _churn(size, compact=True), 5000),
    "5,000 versions of one key": (_versions, 5000),
}


def _slowest_page(portal: Portal) -> float:
    address = portal.call("resources", limit=1)["items"][0]["address"]
    tabs = (
        "",
        "history/",
        "versions/",
        "versions/1/",
        f"resource/?{urlencode({'address': address})}",
    )
    return max(median_of(partial(portal.fetch, f"/workspaces/1/{tab}"), 3) for tab in tabs)


def shapes(bench: Bench) -> Iterator[Row]:
    for name, (versions, size) in _SHAPES.items():
        seconds = []
        for part in (size // 10, size):
            with bench.scratch_bucket() as bucket, bench.portal() as portal:
                for content in versions(part):
                    bucket.put(content)
                seconds.append(portal.timed("sync", bucket.url).seconds)
                if part == size:
                    with portal.serving():
                        page = _slowest_page(portal)
        growth = seconds[1] / seconds[0]
        measured = f"{seconds[1]:.1f} s; slowest page {page * 1000:.0f} ms"
        yield Row(
            f"Import {name}",
            measured,
            f"{growth:.1f}× a tenth of the size",
            "about 10×",
            growth < 12,
        )
