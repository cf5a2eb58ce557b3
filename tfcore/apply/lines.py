"""Getting Terraform's own lines back out of what CI systems and wrappers make of them."""

import re
from collections import defaultdict

from tfcore.documents import unpack
from tfcore.errors import InputError

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|section_(?:start|end):\d+:[\w.-]+|[\x00\ufeff]")
_STAMP = re.compile(
    r"(?:[^\t]{1,200}\t[^\t]{1,200}\t)?"  # The job and step of `gh run view --log`.
    r"\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?"
    r"(?: \d\d[OE][ +]| |$)"  # GitLab adds the number of the stream.
)
_TERRAGRUNT = re.compile(r"STD(?:OUT|ERR) +(?:\[(?P<unit>[^\]]*)\] )?[\w.-]+:(?: |$)")


def own_lines(data: bytes, unit: str = "") -> list[str]:
    """`unit` picks one of the Terragrunt units that share a log."""
    text = _ESCAPES.sub("", unpack(data).decode(errors="replace"))
    text = text.replace("\xa0", " ")  # From a log that was copied off a web page.
    plain: list[str] = []
    units: dict[str, list[str]] = defaultdict(list)
    for line in re.split(r"\r*\n|\r", text):
        while stamp := _STAMP.match(line):
            line = line[stamp.end() :]
        if prefix := _TERRAGRUNT.match(line):
            units[_unit_name(prefix["unit"] or "")].append(line[prefix.end() :].rstrip())
        else:
            plain.append(line.rstrip())
    if not units:
        return plain
    # Terragrunt passes JSON through bare. Its other bare lines repeat the errors.
    return _of_unit(units, _unit_name(unit)) + [line for line in plain if line.startswith("{")]


def _unit_name(path: str) -> str:
    return path.removeprefix("./").rstrip("/")


def _of_unit(units: dict[str, list[str]], unit: str) -> list[str]:
    if unit in units:
        return units[unit]
    if len(units) == 1 and not (unit and all(units)):
        return next(iter(units.values()))
    if unit:
        raise InputError("it holds no line of the Terragrunt unit that was named")
    raise InputError("it mixes the lines of several Terragrunt units; name one with `unit`")
