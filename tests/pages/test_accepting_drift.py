"""Accepting whole groups from the list of drift."""

import re

from django.contrib.auth.models import User

from accounts.roles import grant
from reviews.models import DriftEntry
from tests.drift.stack import LONGER, OPENED, Stack
from tests.drivers import signed_in


def ticked(client, path="/drift/"):
    groups = re.findall(r'name="group"\s+value="([^"]+)"', client.get(path).text)
    return {"group": groups, "reason": "It can wait.", "days": 3}


def still_open():
    entries = DriftEntry.objects.in_state("open").order_by("pk")
    return list(entries.values_list("workspace__name", "attribute"))


def test_only_what_was_ticked_and_was_on_the_page_is_accepted(bucket, api, admin):
    Stack(bucket, api, "a.tfstate").send(LONGER | OPENED)
    Stack(bucket, api, "b.tfstate").send(LONGER)
    form = ticked(admin)
    del form["group"][0]  # The exposure, which is the worst.
    Stack(bucket, api, "later.tfstate").send(LONGER)
    assert "Accepted 2 differences" in admin.post("/drift/", form, follow=True).text
    assert still_open() == [("a", "ingress"), ("later", "retention_in_days")]


def test_the_filter_of_the_page_limits_what_is_accepted(bucket, api, admin):
    for name in ("east", "west"):
        Stack(bucket, api, f"{name}.tfstate").send(LONGER)
    admin.post("/drift/?text=west", ticked(admin, "/drift/?text=west"))
    assert still_open() == [("east", "retention_in_days")]


def test_a_group_is_accepted_only_where_one_may_decide_and_with_a_reason(bucket, api):
    for name in ("mine", "theirs"):
        Stack(bucket, api, f"{name}.tfstate").send(LONGER)
    client = signed_in("viewer", name="someone")
    assert ticked(client)["group"] == []
    grant(User.objects.get(username="someone"), "approver", "mine")
    refusal = client.post("/drift/", ticked(client) | {"reason": " "}, follow=True)
    assert "give a reason" in refusal.text
    assert len(still_open()) == 2
    client.post("/drift/", ticked(client))
    assert still_open() == [("theirs", "retention_in_days")]
