import gzip
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.viewer import SYSTEM
from reviews.ci import archives
from reviews.ci.polling import poll
from reviews.ci.repositories import set_repository
from reviews.models import Plan, Repository
from tests.ci.forges import NAME, SHA, ago, zipped


def drop(loop, **manifest):
    manifest = {"workspace": loop.url} | manifest
    return zipped({"app.json": loop.plan(), "app.manifest.json": manifest})


def errors():
    """Polls, and returns what went wrong."""
    repository = Repository.objects.get()
    poll(repository)
    pulled = repository.pulled.order_by("number").values_list("error", flat=True)
    return [error for error in (repository.error, *pulled) if error]


def test_every_page_is_pulled_once_and_the_storage_gets_no_token(forge, loop):
    forge.artifact(drop(loop), made=ago(days=2))
    for _ in range(3):
        forge.artifact(drop(loop))
    forge.artifact(b"", name="coverage")
    assert errors() == errors() == []
    statuses = [plan.status for plan in Plan.objects.order_by("pk")]
    assert statuses == ["superseded", "superseded", "pending"]
    assert [token for *_, token in forge.storage.requests] == [None] * 3


def test_the_forge_outweighs_the_manifest(forge, loop):
    claims = {
        "author": "x",
        "branch": "main",
        "commit": "b",
        "repository": "a/b",
        "pull_request": 9,
    }
    forge.artifact(drop(loop, **claims))
    assert errors() == []
    plan = Plan.objects.get()
    assert (plan.author, plan.actor, plan.author_verified) == ("author", "pusher", True)
    assert (plan.branch, plan.commit) == ("tags", SHA)
    assert (plan.change_set.repository, plan.change_set.pull_request) == (NAME, 7)


def test_only_the_default_branch_sends_drift_checks_and_none_leaves_the_pattern(forge, loop):
    for on in ("default", "request", "branch", "tag"):
        forge.artifact(drop(loop, purpose="drift-check"), on)
    forge.artifact(drop(loop, workspace=loop.bucket.state_url("dev/a.tfstate")), "default")
    forge.artifact(drop(loop), "fork")
    *drift, outside, fork = errors()
    assert ["may send a drift check" in error for error in drift] == [True] * 3
    assert "needs the role" in outside
    assert "from a fork" in fork
    assert [plan.purpose for plan in Plan.objects.all()] == ["drift-check"]


def test_a_bad_artifact_gets_its_cause_and_stops_no_other(forge, loop, monkeypatch):
    monkeypatch.setattr(archives, "MAX_ZIPPED_BYTES", 5_000)
    monkeypatch.setattr(archives, "MAX_UNZIPPED_BYTES", 100_000)
    forge.artifact(drop(loop), expired=True)
    del forge.storage.files[forge.artifact(drop(loop))]
    forge.artifact(drop(loop), size=10**9)
    forge.artifact(b"x" * 6_000, size=1)
    forge.artifact(zipped({"a.json": " " * 200_000}))
    forge.artifact(drop(loop)[:-30])
    forge.artifact(zipped({"plan.json": loop.plan()}))
    forge.artifact(drop(loop))
    causes = ["expired", "deleted", "larger", "larger", "unzipped", "damaged", "no NAME.manifest"]
    assert [cause in error for cause, error in zip(causes, errors(), strict=True)] == [True] * 7
    assert Plan.objects.count() == 1


def test_a_plan_that_cannot_be_read_keeps_its_set_waiting(forge, loop):
    files = {
        "app/plan.json.gz": gzip.compress(loop.plan()),
        "app/manifest.json": f'{{"workspace": "{loop.url}"}}\r\n'.encode("utf-16"),
        "db/plan.json": "{",
        "db/manifest.json": {"workspace": loop.bucket.state_url("prod/db/terraform.tfstate")},
    }
    forge.artifact(zipped(files))
    assert "db/plan.json is no readable plan" in errors()[0]
    found = loop.ci.get(f"change-sets/{Plan.objects.get().change_set_id}").json()
    assert found["missing"] == ["prod/db"]


@pytest.mark.parametrize("fault", [(503, b""), (200, b"PK", {"Content-Length": 99})])
def test_a_failed_download_is_tried_again_however_old_it_has_become(forge, loop, fault):
    forge.artifact(drop(loop))
    forge.storage.faults["/"] = fault
    assert "for now" in errors()[0]
    Repository.objects.update(polled_at=timezone.now() + timedelta(days=1))
    assert (errors(), Plan.objects.count()) == ([], 1)


def test_saving_the_repository_tries_refused_artifacts_again(forge, loop):
    set_repository(SYSTEM, NAME, pattern="dev/*")
    forge.artifact(drop(loop))
    assert errors()
    set_repository(SYSTEM, NAME, pattern="*")
    assert (errors(), Plan.objects.count()) == ([], 1)


def test_a_spent_rate_limit_pauses_every_call_until_it_is_reset(forge, loop):
    forge.artifact(drop(loop))
    reset = int(time.time()) + 600
    forge.faults["per_page"] = {
        "github": (403, {}, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": reset}),
        "gitlab": (429, b"Retry later", {"RateLimit-Reset": reset}),
    }[forge.kind]
    assert "rate limit" in errors()[0]
    assert int(Repository.objects.get().paused_until.timestamp()) == reset
    forge.requests.clear()
    assert (len(errors()), forge.requests) == (1, [])
    Repository.objects.update(paused_until=timezone.now())
    assert (errors(), Plan.objects.count()) == ([], 1)


def test_a_rate_limit_pauses_the_repositories_that_share_the_token(forge):
    place = {"forge": forge.kind, "server": forge.url, "token_variable": "TFPORTAL_KEY_FORGE"}
    others = {
        "acme/same": {},
        "acme/other-token": {"token_variable": "TFPORTAL_KEY_OTHER"},
        "acme/other-server": {"server": forge.storage.url},
    }
    for number, (name, differences) in enumerate(others.items(), 1):
        set_repository(SYSTEM, name, number=number, pattern="*", **place | differences)
    forge.faults["/"] = 429, {}, {"Retry-After": 120}
    for name in (NAME, "acme/same"):
        poll(Repository.objects.get(name=name))
    paused = Repository.objects.filter(paused_until__gt=timezone.now())
    assert ({found.name for found in paused}, len(forge.requests)) == ({NAME, "acme/same"}, 1)


def test_a_next_page_on_another_host_is_not_asked_for(forge):
    forge.artifact(b"")
    body = {"artifacts": forge.listed} if forge.kind == "github" else forge.listed
    forge.faults["per_page"] = 200, body, {"Link": f'<{forge.storage.url}/1>; rel="next"'}
    assert "another address" in errors()[0]
    assert forge.storage.requests == []


def test_a_missing_or_wrong_token_is_named_and_never_shown(forge, monkeypatch):
    monkeypatch.setenv("TFPORTAL_KEY_FORGE", "mistyped")
    assert "the token is wrong" in errors()[0]
    monkeypatch.setenv("TFPORTAL_KEY_FORGE", "two\nlines")
    assert errors() == [
        "It cannot be read: the portal's variable TFPORTAL_KEY_FORGE holds no token."
    ]
