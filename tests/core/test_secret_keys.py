"""A `for_each` key that is a copy of a secret, with no shape to give it away."""

import json

import pytest

from tests.builders import KEY, change, parsed_plan, resource, state
from tfcore.addresses import quote
from tfcore.apply.log import read_log
from tfcore.apply.report import Progress, make_report
from tfcore.documents import encode
from tfcore.state import StateReader
from tfcore.values import shown

SECRET = "Xq7-canary-9f3K"
ADDRESSES = [
    f'acme_thing.a["{SECRET}"]',
    f'acme_thing.a["user/{SECRET}"]',
    f'module.m["{SECRET}"].acme_thing.a',
]


def addresses(*resources, reader=None):
    instances = (reader or StateReader(KEY)).read(state(*resources)).instances
    return [instance.address for instance in instances]


def holder(secret=SECRET):
    return resource("random_password.p", id="none", result=secret)


def planned(address):
    kept = change("random_password.p", "no-op", {"id": "none", "result": SECRET})
    return parsed_plan(change(address, "create", None, {"size": 1}), kept)


@pytest.mark.parametrize("address", ADDRESSES)
def test_a_state_a_plan_and_a_log_hide_it_alike(address):
    stored = addresses(resource(address, id="a"), holder())[0]
    assert "canary" not in stored
    assert '["(sensitive)"]' in shown(stored)
    changes = planned(address).changes
    assert changes[0].address == stored
    hook = {"resource": {"addr": address}, "action": "create"}
    log = read_log(json.dumps({"type": "apply_errored", "@message": "-", "hook": hook}).encode())
    report = make_report(log, changes, 1, KEY)
    assert report.steps == {stored: {"create": Progress.FAILED}}
    assert b"canary" not in encode(report)


def test_it_is_hidden_as_an_address_escapes_it():
    secret = 'Xq7"${canary}9f3K'
    found = addresses(resource(f"acme_thing.a[{quote(secret)}]", id="a"), holder(secret))
    assert shown(found[0]) == 'acme_thing.a["(sensitive)"]'


@pytest.mark.parametrize("address", ADDRESSES)
def test_it_is_hidden_in_an_instance_that_was_read_before_the_secret_came(address):
    reader, keyed = StateReader(KEY), resource(address, id="a")
    assert addresses(keyed, reader=reader) == [address]
    assert addresses(keyed, holder(), reader=reader) == addresses(keyed, holder())


def test_other_keys_stay_readable():
    assert addresses(resource('acme_thing.a["web"]', id="a"), holder())[0] == 'acme_thing.a["web"]'
