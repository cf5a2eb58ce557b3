"""The README's commands. The browser tests share the demo that its first one starts."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.builders import change, plan, resource, state
from tests.servers import wait_for
from tests.system.installation import Installation
from tests.system.readme import INSTALL, OWN_STATES, REVIEW, ROOT, TEST, check_out, serving

pytestmark = pytest.mark.system


def test_a_bucket_is_read_on_a_machine_that_has_no_data_yet(tmp_path, s3):
    s3.create_bucket(Bucket="bucket")
    s3.put_object(Bucket="bucket", Key="prefix/app.tfstate", Body=state(resource("a_b.c", id="c")))
    portal = Installation(tmp_path)
    with serving(portal, OWN_STATES):
        assert portal.sign_in_link().startswith(portal.url)
        assert wait_for(lambda: portal.items("resources"))[0]["address"] == "a_b.c"


def test_the_installed_command_reviews_a_plan(tmp_path):
    """The wheel is built as pip builds it, and its code is run outside the checkout."""
    assert INSTALL == "pipx install ."
    build = [
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "--target=wheel",
        f"--directory={tmp_path}",
    ]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), installed := tmp_path / "site", "zip")
    packages = [path.parent for path in ROOT.glob("*/__init__.py")]
    files = [
        path.relative_to(ROOT)
        for package in packages
        if package.name not in ("tests", "benchmarks", "scripts")
        for path in package.rglob("*.*")
        if path.suffix != ".pyc"
    ]
    assert [path for path in files if not (installed / path).exists()] == []

    (tmp_path / "plan.json").write_bytes(plan(change("aws_vpc.a", "delete", {"id": "vpc-1"})))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"
    env = os.environ | {"PATH": path, "PYTHONPATH": str(installed)}
    printed = subprocess.check_output(f"{REVIEW} --format json", shell=True, cwd=tmp_path, env=env)
    assert json.loads(printed)["counts"]["destroy"] == 1


def test_the_tests_start(tmp_path):
    printed = subprocess.check_output(f"{TEST} --version", shell=True, cwd=check_out(tmp_path))
    assert printed.startswith(b"pytest ")
