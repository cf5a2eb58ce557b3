"""The README's commands, and a copy of the checkout whose pip has nothing left to download."""

import re
import shutil
import sys
from pathlib import Path

from tests.servers import program

ROOT = Path(__file__).parents[2]
BLOCKS = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
# A command that is added to the README fails here, until a test runs it.
DEMO, OWN_STATES, INSTALL, REVIEW, TEST = (
    line.partition("#")[0].strip() for block in BLOCKS for line in block.splitlines()
)


def check_out(folder):
    shutil.copytree(ROOT / "scripts", folder / "scripts")
    for name in ("pyproject.toml", "requirements.txt", "requirements-dev.txt"):
        shutil.copy(ROOT / name, folder)
    (programs := folder / ".venv" / "bin").mkdir(parents=True)
    (programs / "pip").symlink_to(program("true"))
    for name in ("tfportal", "pytest"):
        (programs / name).symlink_to(Path(sys.executable).with_name(name))
    return folder


def serving(portal, command):
    script = f'cd "$0" && exec {command} --port {portal.port}'
    return portal.process("sh", "-c", script, check_out(portal.folder), port=portal.port)
