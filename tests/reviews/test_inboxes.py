import gzip
import json

import pytest

from inventory.sources import add_location
from reviews.inboxes import pull
from reviews.models import Inbox
from tests.builders import change, plan
from tests.drivers import Bucket

PLAN = plan(change("a.b", "create", None, {}))


@pytest.fixture
def drop(s3, bucket, db):
    bucket.watch()
    drop = Bucket(s3)
    drop.inbox = add_location(Inbox, f"{drop.url}/plans")
    drop.manifest = json.dumps(
        {"workspace": bucket.state_url(), "commit": "abc", "purpose": "change"}
    )
    return drop


def errors(drop):
    assert pull(drop.inbox)
    return [pulled.error for pulled in drop.inbox.pulled.exclude(error="")]


def test_each_plan_with_a_manifest_is_taken_once(drop, api):
    drop.put(gzip.compress(PLAN), "plans/1/plan.json.gz")
    drop.put(drop.manifest.encode("utf-16"), "plans/1/manifest.json")
    drop.put(PLAN, "plans/no-manifest-yet.json")
    assert errors(drop) == errors(drop) == []
    assert [(found["commit"], found["sender"]) for found in api.items("plans")] == [
        ("abc", drop.inbox.url)
    ]


def test_a_manifest_waits_for_its_plan(drop, api):
    drop.put(drop.manifest, "plans/a.manifest.json")
    assert "plans/a.json, is not there" in errors(drop)[0]
    drop.put(PLAN, "plans/a.json")
    assert (errors(drop), len(api.items("plans"))) == ([], 1)


def test_a_bad_drop_gets_its_cause_and_stops_no_other(drop, api):
    for name, manifest, content in (
        ("a", '{"commit": 1}', PLAN),
        ("b", drop.manifest, b"PK\x03\x04"),
        ("c", drop.manifest, PLAN),
    ):
        drop.put(content, f"plans/{name}.json")
        drop.put(manifest, f"plans/{name}.manifest.json")
    first, second = sorted(errors(drop))
    assert "workspace field required" in first
    assert "binary plan" in second
    assert len(api.items("plans")) == 1
