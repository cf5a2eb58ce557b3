import json

import pytest

from reviews.models import Receipt
from tests.reviews.loop import Loop
from tests.servers import free_port
from tfcli import ci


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
def loop(bucket, live_server, tmp_path):
    loop = Loop(bucket)
    (tmp_path / "plan.json").write_bytes(loop.plan())
    return loop


def as_pipeline(loop, url):
    token = loop.ci.client.defaults["HTTP_AUTHORIZATION"].split()[1]
    return {"TFPORTAL_URL": url, "TFPORTAL_TOKEN": token}


def test_each_step_prints_json_and_nothing_else(tfportal, loop, live_server):
    def run(*arguments, **options):
        origin = "--repository=acme/infra", "--pull-request=7", "--commit=abc"
        return tfportal.json(*arguments, *origin, **as_pipeline(loop, live_server.url), **options)

    named = "plan.json", "--workspace", loop.url
    assert len(run("expect", loop.url)["missing"]) == 1
    plan = run("submit", *named)
    shut = run("gate", *named, code=3)
    assert (shut["open"], shut["outcome"], shut["url"]) == (False, "pending", plan["url"])
    assert run("gate", *named, "--break-glass=Outage") == shut
    assert run("close")["plans"] == [plan["id"]]
    assert not run("report", "--plan", *named, "--exit-code=0")["approved"]


def test_a_portal_that_is_down_shuts_the_gate_unless_the_glass_is_broken(
    tfportal, loop, bucket, live_server
):
    down = as_pipeline(loop, f"http://127.0.0.1:{free_port()}")
    named = "plan.json", "--workspace", loop.url
    ways = {(): 8, ("--advisory",): 0, ("--break-glass", ""): 2, ("--break-glass", "Outage"): 0}
    for way, code in ways.items():
        tfportal("gate", *named, *way, code=code, **down)
    tfportal("receipts", code=1, **down)
    done = tfportal(
        "report", "--plan", *named, "--exit-code=0", **as_pipeline(loop, live_server.url)
    )
    assert "without approval" in done.output
    assert Receipt.objects.get().file_mac == bucket.workspace().plans.get().file_mac


def test_a_terragrunt_folder_is_one_change_set(tfportal, bucket, live_server, tmp_path):
    for unit in ("prod/app", "prod/db"):
        loop = Loop(bucket, f"{unit}/terraform.tfstate")
        (tmp_path / "out" / unit).mkdir(parents=True)
        (tmp_path / "out" / unit / "tfplan.json").write_bytes(loop.plan())
    env = as_pipeline(loop, live_server.url)
    assert len(tfportal.json("submit", "out", "--commit=a", "--workspace={unit}", **env)) == 2
    found = loop.ci.get(f"change-sets/{loop.ci.items('plans')[0]['change_set']}").json()
    assert (len(found["plans"]), found["missing"]) == (2, [])
