import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from tests.builders import change, plan
from tfcli.gate import EXIT_CODES
from tfcli.main import main

ROOT = Path(__file__).parents[2]


def walk(command, path=()):
    yield " ".join(path), command
    for name, below in getattr(command, "commands", {}).items():
        yield from walk(below, (*path, name))


COMMANDS = dict(walk(main))
LEAVES = [name for name, command in COMMANDS.items() if not isinstance(command, click.Group)]


def calls(script):
    """The arguments of each `tfportal` in some lines of shell."""
    start = r"(?:^\s*(?:\w+=\S+ )*|\| |\$\(|exec web )"
    found = re.findall(rf"{start}tfportal (.*)", script.replace("\\\n", ""), re.MULTILINE)
    ended = (re.split(r' (?:\|\|?|&&|>>?|#) |(?<!head)\)"?$', call)[0] for call in found)
    return [shlex.split(call.replace("$code", "0")) for call in ended]


def parsed(arguments):
    """The name of the command that takes them. Nothing is run."""
    name = max((n for n in LEAVES if arguments[: len(n.split())] == n.split()), key=len)
    COMMANDS[name].make_context(name, arguments[len(name.split()) :])
    return name


@pytest.fixture(autouse=True)
def _portal(monkeypatch):
    monkeypatch.setenv("TFPORTAL_URL", "http://127.0.0.1:9")


@pytest.mark.parametrize("name", LEAVES)
def test_each_command_has_examples_that_parse_and_explains_its_options(name):
    shown = CliRunner().invoke(main, [*name.split(), "--help"]).output
    examples = re.search(r"Examples?:\n(.*?)\n\n", shown, re.DOTALL)[1]
    assert set(map(parsed, calls(examples))) == {name}
    assert [
        p.name for p in COMMANDS[name].params if not getattr(p, "help", "x") and p.opts[0][0] == "-"
    ] == []


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - LEAVES))
def test_lists_of_commands_cut_no_summary_short(name):
    shown = CliRunner().invoke(main, [*name.split(), "--help"], terminal_width=78).output
    assert all(f"  {below} " in shown for below in COMMANDS[name].commands)
    assert "...\n" not in shown.partition("\n")[2]


def test_the_commands_in_the_manual_parse():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    text = "".join(page.read_text() for page in pages)
    found = calls("".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)))
    # The manual writes ID where a number belongs.
    assert len({parsed(["1" if word == "ID" else word for word in call]) for call in found}) > 15


def test_the_manual_lists_every_command_and_exit_code():
    manual = (ROOT / "docs" / "command-line.md").read_text()
    assert [name for name in main.commands if not re.search(f"`{name}[ `]", manual)] == []
    assert [code for code in (1, 2, *EXIT_CODES.values()) if f"\n| {code} |" not in manual] == []


def test_no_color_turns_colours_off():
    sent = plan(change("aws_vpc.a", "delete", {"id": "vpc-1"}))

    def is_coloured(no_color):
        done = CliRunner().invoke(main, ["review"], sent, {"NO_COLOR": no_color}, color=True)
        return "\x1b[" in done.output

    assert (is_coloured(None), is_coloured(""), is_coloured("1")) == (True, True, False)


def test_no_command_loads_the_server_until_it_runs():
    code = "import sys; from tfcli.main import main; dict(main.commands); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"django", "celery", "boto3", "botocore"} & set(loaded)
