"""Every URL and API operation, as nobody, as an outsider and as each role.

Routes are discovered, and held to these rules unless a table below says otherwise:

- Nobody gets past sign-in, and only administrators reach /settings/.
- To an outsider, whatever names a row of a hidden workspace is not found, and no reply shows it.
- A role writes nothing to the database except through the routes listed for it.
"""

import json
import re
from datetime import UTC, datetime, timedelta
from http.cookies import SimpleCookie
from typing import NamedTuple
from urllib.parse import urlencode

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver

from inventory.models import Orphan, Workspace
from reviews.models import ChangeSet, DriftEntry, Plan
from tests import builders as make
from tests.drivers import Api, signed_in
from tfcore.patterns import matches
from tfportal.api import api as root

# Each table holds patterns of routes, in which a parameter reads as {name}.
PUBLIC = ["/sign-in/", "/sign-in/{secret}", "/sso/", "/sso/callback/", "/api/v1/"]
ADMINISTRATORS = ["/settings/*", "/drift/rules/*"]
ANYONE_WRITES = ["/sign-in/", "/sign-out/", "*/comment", "/workspaces/{workspace_id}/sync/"]
WRITES = {
    "viewer": ANYONE_WRITES,
    "ci": [
        *ANYONE_WRITES,
        *("/api/v1/plans", "/api/v1/plans/identify", "/api/v1/gate", "/api/v1/receipts"),
        *("*/apply", "*/expect", "*/close"),
    ],
    "approver": [
        *ANYONE_WRITES,
        *("*/approve", "*/reject", "*/withdraw", "*/decide/", "*/dismiss", "/orphans/{orphan_id}/"),
        *("*/accept", "*/drift/", "/drift/{entry_id}/"),
    ],
}
# The model of a hidden row, or a plain value. An administrators' route needs no entry.
PARAMETERS = {
    "workspace_id": Workspace,
    "plan_id": Plan,
    "orphan_id": Orphan,
    "change_set_id": ChangeSet,
    "entry_id": DriftEntry,
    "seq": 1,
    "position": 0,
    "secret": "unknown",
}

SECRET_WORD, HIDDEN = "classified", "hidden/app"
SHARED = make.resource("aws_vpc.shared", id="vpc-0a1b2c3d")
VOLUME = f"aws_ebs_volume.{SECRET_WORD}"
BEFORE = {"id": "vol-0a1b2c3d", "size": 1, "vpc_id": "vpc-0a1b2c3d", "tags": {"a": SECRET_WORD}}
LOST = make.resource(f"aws_efs_file_system.{SECRET_WORD}", id="fs-0a1b2c3d")
PLAN = make.plan(
    make.change("aws_vpc.shared", "no-op", {"id": "vpc-0a1b2c3d"}),
    make.change(VOLUME, "update", BEFORE | {"size": 2}, BEFORE | {"size": 3}),
    drift=[make.change(VOLUME, "update", BEFORE, BEFORE | {"size": 2})],
)
# Enough for most forms and bodies to get past validation, and so to their check of rights.
FIELDS = {
    "workspace": HIDDEN,
    "workspaces": "*",
    "q": "vpc-0a1b2c3d",
    "address": "aws_vpc.shared",
    "older": 1,
    "newer": 2,
    "commit": "abc",
    "comment": "why",
    "reason": "why",
    "action": "approve",
    "plans": [1],
    "file": "0",
    "at": "2020-01-01T00:00:00Z",
}


class Call(NamedTuple):
    method: str
    route: str
    query: dict
    body: object


def among(route, patterns):
    return any(matches(pattern, route) for pattern in patterns)


def shows_hidden(text):
    return SECRET_WORD in text or HIDDEN in text.replace(f"is called {HIDDEN}", "")


def routes(patterns=None, prefix="/"):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", str(entry.pattern))
        yield from routes(entry.url_patterns, route) if hasattr(entry, "url_patterns") else [route]


def calls():
    schema, soon = root.get_openapi_schema(), f"{datetime.now(UTC) + timedelta(days=9):%FT%TZ}"
    for route in dict.fromkeys(routes()):
        for method, operation in schema["paths"].get(route, {}).items():
            names = [p["name"] for p in operation["parameters"] if p["in"] == "query"]
            query = {name: FIELDS[name] for name in names if name in FIELDS}
            fields = FIELDS | {"workspaces": [HIDDEN], "until": soon}
            is_typed = "$ref" in json.dumps(operation.get("requestBody"))
            yield Call(method, route, query, json.dumps(fields) if is_typed else PLAN)
            if method == "get" and "workspace" in query:
                yield Call(method, route, {n: v for n, v in query.items() if n != "workspace"}, "")
        if route not in schema["paths"]:
            query = {name: FIELDS[name] for name in ("q", "address", "older", "newer")}
            yield Call("get", route, query, "")
            yield Call("get", route, query | {"format": "csv"}, "")
            yield Call("post", route, {}, urlencode(FIELDS))


def add_open_workspace(bucket, resource=SHARED):
    bucket.put(make.state(resource), "open/network.tfstate")
    bucket.sync()


def add_hidden_workspace(bucket):
    key, volume = f"{HIDDEN}.tfstate", make.resource(VOLUME, **BEFORE, file_system_id="fs-0a1b2c3d")
    bucket.put(make.state(SHARED, LOST, volume), key)
    bucket.put(make.state(SHARED, volume, serial=2), key)
    bucket.put(json.dumps({"Who": SECRET_WORD}).encode(), f"{key}.tflock")
    bucket.sync()
    Api().submit(PLAN, HIDDEN, title=SECRET_WORD, commit="abc", branch=SECRET_WORD)


@pytest.fixture
def estate(db, bucket):
    add_open_workspace(bucket)
    add_hidden_workspace(bucket)
    hidden = {"name": HIDDEN}
    return {
        name: source.objects.get(**hidden if source is Workspace else {}).pk
        if isinstance(source, type)
        else source
        for name, source in PARAMETERS.items()
    }


def walk(values, browser, program, which=lambda call: True):
    """Yields each call with its reply and what it wrote. Each is undone before the next."""
    cookies = {name: morsel.value for name, morsel in browser.cookies.items()}
    for call in filter(which, calls()):
        names = re.findall(r"{(\w+)}", call.route)
        unknown = [] if among(call.route, ADMINISTRATORS) else set(names) - set(PARAMETERS)
        assert not unknown, f"Add {unknown} to PARAMETERS."
        path = call.route.format(**dict.fromkeys(names, 1) | values)
        is_api = path.startswith("/api/")
        kind = "application/json" if is_api else "application/x-www-form-urlencoded"
        browser.cookies = SimpleCookie(cookies)
        with transaction.atomic(), CaptureQueriesContext(connection) as queries:
            reply = (program if is_api else browser).generic(
                call.method, f"{path}?{urlencode(call.query)}", call.body, kind
            )
            text = reply.getvalue().decode()
            writes = [q["sql"] for q in queries if re.match("INSERT|UPDATE|DELETE", q["sql"])]
            transaction.set_rollback(True)
        yield call, reply, text, [sql for sql in writes if '"used_at"' not in sql[:60]]


def test_nobody_gets_past_sign_in(estate):
    faults = [
        (call[:2], reply.status_code)
        for call, reply, text, _ in walk(estate, Client(), Client())
        if SECRET_WORD in text
        or not (
            among(call.route, PUBLIC)
            or reply.status_code == 401
            or reply.headers.get("Location", "").startswith("/sign-in/")
        )
    ]
    assert not faults, faults


def test_an_outsider_finds_nothing_of_a_hidden_workspace(estate):
    """They hold the strongest role that a pattern can give."""
    rows = [f"{{{name}}}" for name, source in PARAMETERS.items() if isinstance(source, type)]
    faults, outsider = [], (signed_in("admin", "open/*"), Api("admin", "open/*").client)
    for call, reply, text, writes in walk(estate, *outsider):
        is_named = any(row in call.route for row in rows) or "workspace" in call.query
        expected = (403, 405) if among(call.route, ADMINISTRATORS) else (404, 405)
        if (is_named or among(call.route, ADMINISTRATORS)) and reply.status_code not in expected:
            faults.append((call[:2], reply.status_code))
        if shows_hidden(text):
            faults.append((call[:2], "shows it"))
        if writes and not among(call.route, ["/sign-*/", "*/close"]):
            faults.append((call[:2], writes))
    assert not faults, faults


def test_what_an_outsider_may_see_does_not_name_its_hidden_neighbour(estate, bucket):
    """The two manage one VPC, which the hidden one uses, and their plans share a change set."""
    destroy = make.change("aws_vpc.shared", "delete", {"id": "vpc-0a1b2c3d"}, None)
    plan = Plan.objects.get(pk=Api().submit(make.plan(destroy), "open/network", commit="abc")["id"])
    assert plan.change_set_id == estate["change_set_id"]
    assert SECRET_WORD in signed_in().get(plan.get_absolute_url()).text
    own = estate | {"workspace_id": plan.workspace_id, "plan_id": plan.pk}
    outsider = signed_in("admin", "open/*"), Api("admin", "open/*").client
    replies = walk(own, *outsider, lambda call: "workspace" not in call.query)
    assert [call[:2] for call, _, text, _ in replies if shows_hidden(text)] == []


def test_a_hidden_workspace_changes_no_count_and_no_list(db, bucket):
    def seen():
        replies = walk({}, *outsider, lambda c: c.method == "get" and "{" not in c.route)
        return {(c.route, str(c.query)): varying.sub("", text) for c, _, text, _ in replies}

    varying = re.compile(r"[A-Za-z0-9]{64}|<time.*?</time>|\d{4}-\d\d-\d\d[T ][\d:.]+")
    add_open_workspace(bucket, make.resource("aws_subnet.a", id="subnet-0a1b2c3d"))
    outsider = signed_in("admin", "open/*"), Api("admin", "open/*").client
    before = seen()
    add_hidden_workspace(bucket)
    assert [call for call, text in seen().items() if text != before[call]] == []


@pytest.mark.parametrize("role", [*WRITES, "admin"])
def test_each_role_does_what_is_its_own_and_no_more(estate, role):
    faults, shown, written = [], set(), set()
    for call, reply, text, writes in walk(estate, signed_in(role), Api(role).client):
        if among(call.route, ADMINISTRATORS):
            is_right = (
                reply.status_code in (403, 405) if role != "admin" else reply.status_code != 403
            )
        else:
            is_right = call.method != "get" or reply.status_code != 403
        may_write = call.method != "get" and among(call.route, WRITES.get(role, ["*"]))
        if not is_right or (writes and not may_write):
            faults.append((call[:2], reply.status_code, writes[:1]))
        shown |= {call.route} if SECRET_WORD in text else set()
        written |= {call.route} if writes else set()
    assert not faults, faults
    assert {"/search/", "/plans/{plan_id}/", "/api/v1/drift", "/orphans/", "/locks/"} <= shown
    assert ("/api/v1/plans/{plan_id}/approve" in written) == (role in ("approver", "admin"))
