"""The README's commands, in a copy of the checkout whose pip has nothing left to download."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.builders import change, plan, resource, state
from tests.servers import program, wait_for
from tests.system.installation import Installation

pytestmark = pytest.mark.system
ROOT = Path(__file__).parents[2]
BLOCKS = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
# A command that is added to the README fails here, until it is run below.
DEMO, OWN_STATES, INSTALL, REVIEW, TEST = (
    line.partition("#")[0].strip() for block in BLOCKS for line in block.splitlines()
)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for name in ("pyproject.toml", "requirements.txt", "requirements-dev.txt"):
        shutil.copy(ROOT / name, tmp_path)
    (programs := tmp_path / ".venv" / "bin").mkdir(parents=True)
    (programs / "pip").symlink_to(program("true"))
    for name in ("tfportal", "pytest"):
        (programs / name).symlink_to(Path(sys.executable).with_name(name))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def serving(portal, command):
    return portal.process("sh", "-c", f"exec {command} --port {portal.port}", port=portal.port)


def test_with_no_source_the_demo_is_served_from_a_folder_of_its_own(checkout, embedded, page):
    with serving(embedded, DEMO):
        page.goto(embedded.sign_in_link())
        assert "This is a demo estate" in page.content()
        assert page.get_by_role("link", name="prod/shop", exact=True).count() == 1
    assert embedded.run("source", "list").stdout == ""


def test_a_bucket_is_read_on_a_machine_that_has_no_data_yet(checkout, s3):
    s3.create_bucket(Bucket="bucket")
    s3.put_object(Bucket="bucket", Key="prefix/app.tfstate", Body=state(resource("a_b.c", id="c")))
    portal = Installation(checkout)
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


def test_the_tests_start(checkout):
    assert subprocess.check_output(f"{TEST} --version", shell=True).startswith(b"pytest ")
