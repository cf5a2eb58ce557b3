import json
import time
from urllib.parse import parse_qs, urlsplit

import pytest
from click.testing import CliRunner

from accounts.viewer import SYSTEM
from reviews.ci.repositories import set_repository
from reviews.models import Plan
from tests.ci.forges import NAME, SHA, GitHub, GitLab, Server
from tests.drift.stack import GROUP, LOGS, LONGER, OPENED, Stack
from tests.drivers import Api
from tfcli import client
from tfcli.main import main

QUEUED = "refs/heads/gh-readonly-queue/main/pr-7-abc"


def pipeline(forge, **claims):
    forge.pull_request(7)
    api = Api("viewer")
    api.client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {forge.token(**claims)}"
    return api


def test_a_token_reaches_the_repository_s_workspaces_and_verifies_the_author(forge, loop):
    api = pipeline(forge, **forge.on_request)
    said = {"repository": "other/name", "branch": "main", "pull_request": 7, "commit": SHA}
    plan = Plan.objects.get(pk=api.submit(loop.plan(), loop.url, **said)["id"])
    assert (plan.author, plan.author_verified, plan.branch) == ("author", True, "tags")
    assert (plan.change_set.repository, plan.change_set.pull_request) == (NAME, 7)
    outside = api.post("plans", loop.plan(), workspace=loop.bucket.state_url("dev/a.tfstate"))
    assert (outside.status_code, loop.decide(plan.pk, by=api).status_code) == (403, 403)


def test_another_author_stays_a_claim_and_the_actor_still_counts(forge, loop):
    pipeline(forge).submit(loop.plan(), loop.url, author="colleague", actor="nobody")
    plan = Plan.objects.get()
    assert (plan.author, plan.author_verified, plan.actor) == ("colleague", False, "author")


def test_tokens_that_are_refused(forge, settings):
    causes = {
        "audience": [{"aud": "https://elsewhere.example"}],
        "expired": [{"exp": int(time.time()) - 120}],
        "no valid token": [{"signer": "other"}, {"algorithm": "RS512"}, {"exp": None}],
        "no repository": [{forge.id_claim: "43"}, {forge.id_claim: None}],
    }
    for cause, variants in causes.items():
        for claims in variants:
            reply = pipeline(forge, **claims).get("plans")
            assert (reply.status_code, cause in reply.json()["detail"]) == (401, True), claims
    assert pipeline(forge).get("plans").status_code == 200
    assert len(forge.requests) == 2
    settings.PUBLIC_URL = ""
    assert "TFPORTAL_URL" in pipeline(forge).get("plans").json()["detail"]


def test_no_keys_are_fetched_from_an_issuer_that_is_not_configured(forge):
    assert pipeline(forge, iss=forge.storage.url).get("plans").status_code == 401
    forge.faults["openid"] = 200, {"jwks_uri": f"{forge.storage.url}/1"}
    assert pipeline(forge).get("plans").status_code == 503
    set_repository(SYSTEM, NAME, signs_in=False)
    assert pipeline(forge).get("plans").status_code == 401
    assert (len(forge.requests), forge.storage.requests) == (1, [])


def test_an_issuer_that_is_down_is_worth_another_try(forge):
    forge.faults["/keys"] = 500, b""
    assert [pipeline(forge).get("plans").status_code for _ in range(2)] == [503, 200]


def test_only_the_default_branch_or_a_protected_environment_may_apply(forge, loop):
    others, protected = {
        "github": (
            [{"event_name": "pull_request_target"}, {"ref": "refs/tags/main"}],
            {"environment": "production"},
        ),
        "gitlab": (
            [{"pipeline_source": "merge_request_event"}, {"ref_type": "tag"}],
            {"environment_protected": "true"},
        ),
    }[forge.kind]
    file = loop.plan()
    plan = loop.approved(file)

    def replies(claims):
        api = pipeline(forge, **claims)
        return [
            api.post("gate", file, workspace=loop.url, dry_run=True).status_code,
            api.post("gate", file, workspace=loop.url).status_code,
            api.post("plans", file, workspace=loop.url, purpose="drift-check").status_code,
            api.post(f"plans/{plan}/apply", b"", exit_code=0).status_code,
            api.post("change-sets/close", json.dumps({"pull_request": 8})).status_code,
        ]

    for claims in (*others, forge.on_request, forge.on_request | {"environment": "preview"}):
        assert replies(claims) == [200, 403, 403, 403, 403], claims
    assert replies({}) == [200, 200, 201, 200, 200]
    assert 403 not in replies(forge.on_request | protected)


def test_a_branch_can_show_drift_but_cannot_close_it(forge, bucket, api):
    stack = Stack(bucket, api)
    stack.send(OPENED)
    stack.api = pipeline(forge, **forge.on_request)
    stack.send(LONGER, purpose="change")
    assert [address for address, _ in stack.open()] == [GROUP, LOGS]
    stack.api = pipeline(forge)
    stack.send(LONGER, purpose="change")
    assert stack.outcomes() == {GROUP: "reverted"}


def test_a_run_closes_its_own_pull_request_where_the_token_names_it(forge, loop):
    api = pipeline(forge, **forge.on_request)
    api.submit(loop.plan(), loop.url, pull_request=7)
    api.post("change-sets/close", json.dumps({"pull_request": 7}))
    assert Plan.objects.get().ending == {"github": "closed", "gitlab": ""}[forge.kind]


@pytest.mark.parametrize("token_variable", ["TFPORTAL_KEY_FORGE", ""])
def test_a_branch_cannot_supersede_the_plans_of_another_s_request(forge, loop, token_variable):
    set_repository(SYSTEM, NAME, token_variable=token_variable, artifacts="")
    own = pipeline(forge, **forge.on_request)
    plan = own.submit(loop.plan(), loop.url, pull_request=7)["id"]
    others = {
        "github": [
            {"ref": "refs/pull/8/merge", "head_ref": "other"},
            {"ref": "refs/heads/main", "event_name": "pull_request_target"},
            {"ref": QUEUED, "event_name": "push", "head_ref": ""},
        ],
        "gitlab": [
            {"ref": "other"},
            {"ref": "other", "pipeline_source": "push"},
            {"ref_type": "tag", "pipeline_source": "push"},
        ],
    }[forge.kind]
    for claims in others:
        other = pipeline(forge, **forge.on_request | claims)
        other.post("plans", loop.plan(label="theirs"), workspace=loop.url, pull_request=7)
        announced = {"pull_request": 7, "commit": "b", "workspaces": [loop.url]}
        other.post("change-sets/expect", json.dumps(announced))
    seen = loop.ci.get(f"change-sets/{loop.get(plan)['change_set']}").json()
    assert ([(p["id"], p["status"]) for p in seen["plans"]], seen["missing"]) == (
        [(plan, "pending")],
        [],
    )
    own.submit(loop.plan(), loop.url, pull_request=7)
    assert loop.get(plan)["status"] == "superseded"


@pytest.mark.parametrize("forge", [GitHub], indirect=True)
def test_the_merge_queue_speaks_for_its_pull_request(forge, loop):
    pipeline(forge, ref=QUEUED, event_name="merge_group").submit(loop.plan(), loop.url)
    assert Plan.objects.get().change_set.pull_request == 7


@pytest.mark.parametrize("forge", [GitLab], indirect=True)
def test_gitlab_is_asked_whose_merge_request_it_is_before_its_first_plan(forge, loop):
    def send(**claims):
        api = pipeline(forge, **forge.on_request | claims)
        return api.post("plans", loop.plan(), workspace=loop.url, pull_request=7).status_code

    forge.faults["/merge_requests/7"] = 502, b""
    assert [send(), send(ref="other"), send()] == [503, 403, 201]


class Runner(Server):
    """Where a GitHub job asks for its token."""

    def answer(self, request, _):
        [audience] = parse_qs(urlsplit(request.path).query)["audience"]
        return 200, {"value": self.forge.token(aud=audience)}


@pytest.fixture
def runner(forge):
    server = Runner()
    server.forge = forge
    yield server
    server.close()


def test_the_commands_find_the_token_by_themselves(
    live_server, forge, runner, loop, settings, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(client, "_RETRY_AFTER_SECONDS", (0,))
    settings.PUBLIC_URL, runner.faults["/"] = live_server.url, (503, b"")
    (tmp_path / "plan.json").write_bytes(loop.plan())
    env = {
        "github": {
            "ACTIONS_ID_TOKEN_REQUEST_URL": f"{runner.url}/token?api-version=2.0",
            "ACTIONS_ID_TOKEN_REQUEST_TOKEN": "runner-secret",
        },
        "gitlab": {"TFPORTAL_ID_TOKEN": forge.token(aud=live_server.url)},
    }[forge.kind]
    arguments = ["submit", "plan.json", "--workspace", loop.url, "--url", f"{live_server.url}/"]
    done = CliRunner().invoke(main, arguments, env=env)
    assert done.exit_code == 0, done.output
    assert Plan.objects.get().author_verified
    assert {token for *_, token in runner.requests} <= {"Bearer runner-secret"}
