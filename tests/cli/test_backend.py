import json

import click
import pytest

from tfcli.backend import find_state


def initialise(folder, workspace="", kind="s3", **settings):
    data = folder / ".terraform"
    data.mkdir(parents=True)
    config = {
        "bucket": "b",
        "key": "app/state",
        "secret_key": "CANARY",
        "workspace_key_prefix": None,
    } | settings
    (data / "terraform.tfstate").write_text(
        json.dumps({"version": 3, "backend": {"type": kind, "config": config}})
    )
    if workspace:
        (data / "environment").write_text(workspace)


@pytest.mark.parametrize(
    ("workspace", "prefix", "key"),
    [
        ("", None, "app/state"),
        ("default", "x", "app/state"),
        ("blue", None, "env:/blue/app/state"),
        ("blue", "a/b", "a/b/blue/app/state"),
        ("blue", "", "blue/app/state"),
    ],
)
def test_the_key_follows_the_selected_workspace(workspace, prefix, key, tmp_path):
    initialise(tmp_path, workspace, workspace_key_prefix=prefix)
    assert find_state([tmp_path]) == f"s3://b/{key}"


def test_tf_workspace_wins(tmp_path, monkeypatch):
    initialise(tmp_path, "blue")
    monkeypatch.setenv("TF_WORKSPACE", "green")
    assert find_state([tmp_path]) == "s3://b/env:/green/app/state"


def test_terragrunt_caches_are_searched_and_must_agree(tmp_path):
    initialise(tmp_path / ".terragrunt-cache/a/b/modules/vpc")
    assert find_state([tmp_path]) == "s3://b/app/state"
    initialise(tmp_path / ".terragrunt-cache/c/d", key="other")
    with pytest.raises(click.UsageError, match="s3://b/app/state or s3://b/other"):
        find_state([tmp_path])


def test_another_backend_is_refused(tmp_path):
    initialise(tmp_path, kind="gcs")
    with pytest.raises(click.UsageError, match="no initialised S3 backend"):
        find_state([tmp_path])
