import json

import pytest
from click.testing import CliRunner

from reviews.models import Receipt
from tests.reviews.loop import Loop
from tests.servers import free_port
from tfcli import ci, client
from tfcli.main import main


@pytest.mark.parametrize(
    "event",
    [
        {"pull_request": {"number": 7, "head": {"sha": "abc"}}},
        {"head_commit": {"message": "Tag the VPC (#7)\n\nSee #9"}},
        {"head_commit": {"message": "Merge pull request #7 from acme/tags"}},
    ],
)
def test_github_finds_the_pull_request_before_and_after_the_merge(event, tmp_path):
    (path := tmp_path / "event.json").write_text(json.dumps(event))
    facts = ci.detect(
        {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_PATH": str(path), "GITHUB_SHA": "abc"}
    )
    assert (facts["pull_request"], facts["commit"]) == ("7", "abc")


@pytest.mark.parametrize(
    "env",
    [
        {"GITHUB_ACTIONS": "true", "GITHUB_REF": "refs/heads/gh-readonly-queue/main/pr-7-abc"},
        {"GITLAB_CI": "true", "CI_COMMIT_MESSAGE": "Merge\n\nSee merge request acme/infra!7"},
        {"PULL_NUM": "7", "BASE_REPO_NAME": "infra"},
    ],
)
def test_other_runs_find_it_too(env):
    assert ci.detect(env)["pull_request"] == "7"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(client, "_RETRY_AFTER_SECONDS", ())

    def invoke(loop, url, *arguments):
        token = loop.ci.client.defaults["HTTP_AUTHORIZATION"].split()[1]
        env = {"TFPORTAL_URL": url, "TFPORTAL_TOKEN": token}
        return CliRunner().invoke(main, arguments, env=env, catch_exceptions=False)

    return invoke


def test_a_portal_that_is_down_shuts_the_gate_unless_the_glass_is_broken(
    run, bucket, live_server, tmp_path
):
    loop, down = Loop(bucket), f"http://127.0.0.1:{free_port()}"
    (tmp_path / "plan.json").write_bytes(loop.plan())
    gate = ("gate", "plan.json", "--workspace", loop.url)
    ways = [(), ("--advisory",), ("--break-glass", ""), ("--break-glass", "Outage")]
    assert [run(loop, down, *gate, *way).exit_code for way in ways] == [8, 0, 2, 0]
    done = run(loop, live_server.url, "report", "--plan", *gate[1:], "--exit-code", "0")
    assert "without approval" in done.output
    assert Receipt.objects.get().file_mac == bucket.workspace().plans.get().file_mac


def test_a_terragrunt_folder_is_one_change_set(run, bucket, live_server, tmp_path):
    for unit in ("prod/app", "prod/db"):
        loop = Loop(bucket, f"{unit}/terraform.tfstate")
        (tmp_path / "out" / unit).mkdir(parents=True)
        (tmp_path / "out" / unit / "tfplan.json").write_bytes(loop.plan())
    done = run(loop, live_server.url, "submit", "out", "--commit", "a", "--workspace", "{unit}")
    assert done.exit_code == 0, done.output
    found = loop.ci.get(f"change-sets/{loop.ci.items('plans')[0]['change_set']}").json()
    assert (len(found["plans"]), found["missing"]) == (2, [])
