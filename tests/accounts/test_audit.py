import json

import pytest
from django.db import connection

from accounts.audit.chain import record, verify
from accounts.models import AuditEntry
from inventory.live.checking import add_account
from inventory.sources import remove_source
from tests.drivers import Api, signed_in
from tests.recordings import Scenario
from tests.reviews.loop import Loop

pytestmark = pytest.mark.django_db


def entries(action):
    return [
        (e.actor, str(e))
        for e in AuditEntry.objects.filter(action__startswith=action).order_by("seq")
    ]


@pytest.mark.parametrize(
    ("statement", "fault"),
    [
        ("UPDATE {} SET actor = 'other' WHERE seq = 2", "Entry 2 is not as it was written."),
        ("DELETE FROM {} WHERE seq = 2", "Entries are missing from 2 to 2."),
        ("DELETE FROM {} WHERE seq = 1", "Entries are missing from 1 to 1."),
        ("DELETE FROM {} WHERE seq = 3", None),
    ],
)
def test_a_change_to_the_log_shows_and_a_cut_tail_shows_against_a_kept_head(statement, fault):
    for number in range(3):
        record("thing.added", f"é {number}", number=number)
    whole = verify()
    assert (whole.entries, verify(whole.head).faults) == (3, [])
    with connection.cursor() as cursor:
        cursor.execute(statement.format(AuditEntry._meta.db_table))
    assert verify().faults == ([fault] if fault else [])
    record("thing.added", "later")
    assert verify(whole.head).faults


def test_the_chain_depends_on_the_key_and_the_code_only_appends(settings):
    record("thing.added", "one")
    entry, rows = AuditEntry.objects.get(), AuditEntry.objects.all()
    for change in (entry.save, entry.delete, rows.delete, lambda: rows.update(actor="")):
        with pytest.raises(TypeError, match="append-only"):
            change()
    settings.HASH_KEY = "another"
    assert verify().faults


def test_settings_are_logged_with_their_actor_and_without_secrets(bucket):
    admin, role = signed_in(name="lead"), "arn:aws:iam::123456789012:role/read"
    add_account(role, "hush-1")
    admin.post("/settings/accounts/", {"role_arn": role, "external_id": "hush-2"})
    assert entries("cloud-account") == [
        ("command line", f"cloud-account.added 123456789012 (role_arn: {role})"),
        ("lead", "cloud-account.changed 123456789012 (external_id: changed)"),
    ]
    bucket.sync()
    remove_source(bucket.watch(exclude="old/*"))
    assert [text for _, text in entries("source")] == [
        f"source.added {bucket.url}",
        f"source.changed {bucket.url} (exclude: none → old/*)",
        f"source.removed {bucket.url} (exclude: old/*)",
    ]
    export = admin.get("/settings/audit/?format=csv").getvalue().decode()
    assert (export.count("\n"), "hush" in export) == (AuditEntry.objects.count() + 1, False)
    page = admin.get("/settings/audit/?actor=lead&action=cloud-account.&text=external").text
    assert ("cloud-account.changed" in page, "cloud-account.added" in page) == (True, False)


def test_decisions_and_bypasses_are_logged(bucket):
    loop = Loop(bucket)
    plan = loop.approved(loop.plan())
    loop.decide(plan, "withdraw")
    loop.decide(plan, "reject", comment="password=hunter2hunter2")
    loop.decide(plan, "override", Api(), comment="outage")
    receipt = {"workspace": loop.url, "file": "0", "reason": "down", "at": "2020-01-01T00:00:00Z"}
    for _ in range(2):
        loop.ci.post("receipts", json.dumps(receipt))
    logged = entries("plan") + entries("gate")
    verbs = "plan.approved plan.withdrew plan.rejected plan.overrode gate.bypassed"
    assert [text.split()[0] for _, text in logged] == verbs.split()
    assert logged[3][0].endswith("(admin)")
    assert "hunter2" not in str(logged)
    assert verify().faults == []


def test_a_dismissal_is_logged(bucket, api):
    Scenario("efs-orphan").play(bucket, api)
    orphan = api.items("orphans")[0]
    api.post(f"orphans/{orphan['id']}/dismiss", json.dumps({"reason": "kept on purpose"}))
    ((_, text),) = entries("orphan")
    assert orphan["address"] in text
    assert "kept on purpose" in text
