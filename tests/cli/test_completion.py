"""In real shells, on a machine with no data folder."""

import os
import pty
import select
import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers import program

COMPLETIONS = {
    "tfportal sou": "source",
    "tfportal token create x --role appr": "approver",
    "tfportal gate --brea": "--break-glass",
    "tfportal review my-": "my-plan.json",
}


@pytest.fixture
def surroundings(tmp_path):
    (tmp_path / "my-plan.json").touch()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {"PATH": path, "HOME": str(tmp_path), "TFPORTAL_DATA_DIR": str(tmp_path / "data")}
    yield {"cwd": tmp_path, "env": env | {"TERM": "dumb"}}
    assert not (tmp_path / "data").exists()


def read_until(terminal, wanted):
    seen = b""
    while wanted.encode() not in seen:
        assert select.select([terminal], [], [], 60)[0], seen
        seen += os.read(terminal, 4096)


@pytest.mark.parametrize(
    ("shell", "option", "setup"),
    [("bash", "--norc", ":"), ("zsh", "--no-rcs", "autoload compinit; compinit -Du")],
)
def test_tab_completes(shell, option, setup, surroundings):
    command, (terminal, side) = [program(shell), option, "-i"], pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), side)
    with subprocess.Popen(command, start_new_session=True, **streams, **surroundings) as process:
        try:
            lines = f'{setup}; eval "$(tfportal completion {shell})"; PS1=$((6 * 7))ready\n'
            os.write(terminal, lines.encode())
            for typed, word in COMPLETIONS.items():
                read_until(terminal, "42ready")
                # Control-A goes to the start of the line, so that it is printed and not run.
                os.write(terminal, f"{typed}\t\x01printf '<%s>' \n".encode())
                read_until(terminal, f"<{word}>")
                os.write(terminal, b"\n")
        finally:
            process.kill()
            os.close(terminal)
            os.close(side)


def test_fish_completes(surroundings):
    asked = "; ".join(f"complete --do-complete '{typed}'" for typed in COMPLETIONS)
    command = [program("fish"), "--no-config", "-c", f"tfportal completion fish | source; {asked}"]
    lines = subprocess.check_output(command, text=True, **surroundings).splitlines()
    assert [line.split("\t")[0] for line in lines] == list(COMPLETIONS.values())
