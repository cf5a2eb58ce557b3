"""Small states and plans, in Terraform's own layout."""

import json

from tfcore.addresses import Address
from tfcore.keys import HashKey
from tfcore.plan import read_plan

KEY = HashKey(b"a key for tests")
LINEAGE = "11111111-2222-3333-4444-555555555555"


def resource(address, *, marks=(), instance=None, **attributes):
    """`marks` names sensitive top-level attributes, and `instance` adds fields such as `status`."""
    parsed = Address.parse(address)
    entry = {"schema_version": 0, "attributes": attributes} | (instance or {})
    if parsed.key is not None:
        entry["index_key"] = parsed.key
    if marks:
        entry["sensitive_attributes"] = [[{"type": "get_attr", "value": name}] for name in marks]
    provider = f'provider["registry.terraform.io/hashicorp/{parsed.type.partition("_")[0]}"]'
    block = {"mode": parsed.mode, "type": parsed.type, "name": parsed.name, "provider": provider}
    return block | {"instances": [entry]} | ({"module": parsed.module} if parsed.module else {})


def state(*resources, serial=1, lineage=LINEAGE, outputs=None):
    head = {"version": 4, "terraform_version": "1.15.5", "serial": serial, "lineage": lineage}
    return json.dumps(head | {"outputs": outputs or {}, "resources": resources}, indent=2).encode()


def change(address, actions, before=None, after=None, *, entry=None, **details):
    """`actions` as in "delete,create". `details` go inside `change`, and `entry` beside it."""
    parsed = Address.parse(address)
    if actions == "no-op" and after is None:
        after = before
    head = {"address": address, "mode": parsed.mode, "type": parsed.type, "name": parsed.name}
    delta = {"actions": actions.split(","), "before": before, "after": after} | details
    return head | {"change": delta} | (entry or {})


def plan(*changes, drift=(), **fields):
    head = {"format_version": "1.2", "terraform_version": "1.15.5", "planned_values": {}}
    return json.dumps(
        head | {"resource_changes": changes, "resource_drift": drift} | fields
    ).encode()


def parsed_plan(*changes, **fields):
    return read_plan(plan(*changes, **fields), KEY)
