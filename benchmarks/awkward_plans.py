"""Plans of awkward shapes, at two sizes, through everything that a plan meets."""

import json
import random
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from benchmarks.harness import Bench, Portal, Row, seconds_of
from tests.builders import change, plan, resource, state

Entry = dict[str, Any]


def _queue(number: int, **values: object) -> Entry:
    return {"id": f"q{number}", "name": f"q{number}", "delay_seconds": 0} | values


def _creates(size: int) -> bytes:
    new = (change(f"aws_sqs_queue.a[{n}]", "create", None, {"name": f"q{n}"}) for n in range(size))
    return bytes(plan(*new))


def _renames(size: int) -> bytes:
    old = (change(f"aws_sqs_queue.a{n}", "delete", _queue(n)) for n in range(size))
    new = (change(f"aws_sqs_queue.b{n}", "create", None, _queue(n, id=None)) for n in range(size))
    return bytes(plan(*old, *new))


def _shift(size: int) -> bytes:
    replace = partial(change, actions="delete,create", replace_paths=[["name"]])
    return bytes(
        plan(
            *(
                replace(f"aws_sqs_queue.a[{n}]", before=_queue(n), after=_queue(n + 1, id=None))
                for n in range(size)
            )
        )
    )


def _drift(size: int) -> bytes:
    pairs = [(f"aws_sqs_queue.a{n}", _queue(n), _queue(n, delay_seconds=5)) for n in range(size)]
    found = [change(address, "update", stored, real) for address, stored, real in pairs]
    undone = (change(address, "update", real, stored) for address, stored, real in pairs)
    return bytes(plan(*undone, drift=found))


def _configuration(size: int) -> bytes:
    expressions = {f"a{n}": {"references": [f"var.v{n}", f"local.l{n}"]} for n in range(20)}
    blocks = [{"address": f"aws_sqs_queue.a{n}", "expressions": expressions} for n in range(size)]
    edit = change("aws_sqs_queue.a0", "update", _queue(0), _queue(0, delay_seconds=5))
    return bytes(plan(edit, configuration={"root_module": {"resources": blocks}}))


def _secrets(size: int) -> bytes:
    chance = random.Random(size)
    secrets = list(enumerate(f"Xq{chance.getrandbits(96):x}" for _ in range(size)))
    held = (change(f"random_password.p{n}", "no-op", {"result": text}) for n, text in secrets)
    copies = (
        change(f"aws_instance.c{n}", "create", None, {"user_data": f"run {text}\n"})
        for n, text in secrets
    )
    return bytes(plan(*held, *copies))


def _policy(size: int) -> bytes:
    def values(skipped: int) -> Entry:
        statements = [
            {"Effect": "Allow", "Action": "s3:GetObject", "Resource": f"arn:aws:s3:::b{n}/*"}
            for n in range(size)
            if n != skipped
        ]
        return {"id": "a", "policy": json.dumps({"Statement": statements})}

    return bytes(plan(change("aws_iam_policy.a", "update", values(3), values(7))))


SHAPES: dict[str, tuple[Callable[[int], bytes], int]] = {
    "10,000 new instances of one resource": (_creates, 10_000),
    "2,000 renames without `moved`": (_renames, 2000),
    "2,000 shifted indexes": (_shift, 2000),
    "2,000 drifted resources": (_drift, 2000),
    "a `configuration` of 20 MB": (_configuration, 20_000),
    "500 secrets with copies": (_secrets, 500),
    "a policy of 1 MB": (_policy, 12_000),
}


def state_before(content: bytes) -> bytes:
    document = json.loads(content)
    entries = document["resource_changes"] + document["resource_drift"]
    stored = {entry["address"]: entry["change"]["before"] for entry in entries}
    return bytes(state(*(resource(at, **values) for at, values in stored.items() if values)))


def apply_log(content: bytes) -> bytes:
    """Of a job that was killed at its very end, which leaves the most to work out."""
    messages = [
        {
            "@message": "-",
            "type": kind,
            "hook": {"resource": {"addr": e["address"]}, "action": step},
        }
        for e in json.loads(content)["resource_changes"]
        for step in e["change"]["actions"]
        for kind in ("apply_start", "apply_complete")
    ]
    return "\n".join(map(json.dumps, messages)).encode()


def _steps(portal: Portal, workspace: str, content: bytes) -> dict[str, float]:
    (path := portal.folder / "plan.json").write_bytes(content)
    call, log, sent = f"?workspace={workspace}", apply_log(content), list[bytes]()

    def about_it(pattern: str, body: bytes | None = None) -> Callable[[], object]:
        return lambda: portal.fetch(pattern.format(json.loads(sent[0])["id"]), body)

    steps: dict[str, Callable[[], object]] = {
        "`review`": lambda: portal.timed("review", str(path)),
        "submit": lambda: sent.append(portal.fetch(f"/api/v1/plans{call}", content)),
        "page": about_it("/plans/{}/"),
        "gate": lambda: portal.fetch(f"/api/v1/gate{call}", content),
        "report": about_it("/api/v1/plans/{}/apply?exit_code=137", log),
    }
    return {name: seconds_of(step, 1)[0] for name, step in steps.items()}


def plans(bench: Bench) -> Iterator[Row]:
    with bench.scratch_bucket() as bucket, bench.portal() as portal, portal.serving(bucket.url):
        for number, (name, (make, size)) in enumerate(SHAPES.items()):
            found = []
            for part in (size // 10, size):
                content, key = make(part), f"{number}-{part}.tfstate"
                bucket.put(state_before(content), key)
                portal.run("sync")
                found.append(_steps(portal, f"{bucket.url}/{key}", content))
            small, large = found
            growth = max(large[step] / small[step] for step in large)
            measured = ", ".join(f"{step} {seconds:.2f} s" for step, seconds in large.items())
            beside = f"at most {growth:.1f}× a tenth of the size"
            yield Row(f"A plan with {name}", measured, beside, "about 10×", growth < 13)
