"""Short ways to write a plan and to read what a rule makes of it."""

import json

from tests.builders import change, parsed_plan
from tfcore.rules import NoEstate, review

ACCOUNT = "111122223333"
OWN = change("aws_iam_user.own", "no-op", {"id": "own", "arn": f"arn:aws:iam::{ACCOUNT}:user/own"})


def create(address, **after):
    return change(address, "create", None, after)


def delete(address, reason="no_resource_config", **before):
    return change(address, "delete", before, entry={"action_reason": f"delete_because_{reason}"})


def forget(address, **before):
    return change(address, "forget", before)


def update(address, before, **after):
    return change(address, "update", before, before | after)


def replace(address, before, actions="delete,create", **after):
    paths = [[name] for name in after]
    return change(address, actions, before, before | after, replace_paths=paths)


def imported(address, actions="no-op", after=None, **before):
    return change(address, actions, before, before | (after or {}), importing={"id": before["id"]})


def policy(*statements):
    return json.dumps({"Statement": [{"Effect": "Allow"} | found for found in statements]})


def findings(*changes, rule=None, estate=None, choices=None, **fields):
    found = review(parsed_plan(*changes, **fields), estate or NoEstate(), choices)
    return [finding for finding in found if rule in (None, finding.rule)]


def said(finding):
    return f"{finding.severity}: {finding.message} {finding.fix} {' '.join(finding.code.split())}"
