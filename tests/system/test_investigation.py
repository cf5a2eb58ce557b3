"""Somebody meets DependencyViolation at night, and has only the group's id."""

import json

import pytest
from playwright.sync_api import expect

from tests.recordings import Scenario

pytestmark = pytest.mark.system


def test_from_the_groups_id_to_the_commit_that_lost_the_mount_target(embedded, page):
    scenario = Scenario("efs-orphan")
    (destroyed,) = (
        c
        for c in json.loads(scenario.read(scenario.plans["p9"]))["resource_changes"]
        if c["change"]["actions"] == ["delete"]
    )
    with embedded.embedded(command="demo"):
        page.goto(embedded.sign_in_link())
        page.keyboard.press("/")
        page.keyboard.type(destroyed["change"]["before"]["id"])
        page.keyboard.press("Enter")
        expect(page.get_by_role("row", name="aws_security_group.efs")).to_contain_text("owner")
        page.get_by_role("link", name="aws_efs_mount_target.uploads").click()
        expect(page.locator(".facts")).to_contain_text(scenario.plans["p4"]["commit"][:8])
        page.get_by_role("link", name=scenario.plans["p4"]["title"]).click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("Forgets")
