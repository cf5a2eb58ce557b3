import re
import shlex
import shutil
import subprocess
from pathlib import Path

import click
import pytest

from tfcli.main import main

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_github_workflows_pass_actionlint():
    files = sorted(EXAMPLES.glob("github-*.yml"))
    done = subprocess.run(["actionlint", *files], capture_output=True, text=True)
    assert (len(files), done.returncode, done.stdout) == (2, 0, "")


@pytest.mark.parametrize("name", ["github-actions.yml", "gitlab-ci.yml", "atlantis.yaml"])
def test_the_examples_use_commands_and_options_that_exist(name):
    calls = re.findall(r"\btfportal ([a-z][^\n|;]*)", (EXAMPLES / name).read_text())
    assert {"submit", "gate", "report"} <= {call.split()[0] for call in calls}
    for command, *arguments in map(shlex.split, calls):
        options = {o for p in main.get_command(click.Context(main), command).params for o in p.opts}
        assert {word for word in arguments if word.startswith("--")} <= options
