"""What commands print: lines for people, or JSON for scripts."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, TypeVar

import click

from tfcore.documents import encode
from tfcore.values import shown

F = TypeVar("F", bound=Callable[..., Any])

# Text from a plan must not move the cursor, or start a line that a CI runner takes for a command.
_CONTROL = r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"


def format_option(*forms: str) -> Callable[[F], F]:
    """Text and JSON, unless others are named. The first is the default."""
    forms = forms or ("text", "json")
    return click.option(
        "--format",
        "form",
        type=click.Choice(forms),
        default=forms[0],
        show_default=True,
        help="How to print the result.",
    )


def paint(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    plain = shown(text)
    if not plain.isprintable():
        plain = re.sub(_CONTROL, lambda match: f"\\u{ord(match[0]):04x}", plain)
    plain = plain.replace("##[", "## [").replace("##vso[", "## vso[")
    if plain.lstrip().startswith("::"):
        plain = plain.replace("::", "\\::", 1)
    return _style(colour, bold, dim) % plain if colour or bold or dim else plain


@cache
def _style(colour: str | None, bold: bool, dim: bool) -> str:
    return click.style("%s", fg=colour, bold=bold or None, dim=dim or None)


def show(lines: Iterable[str]) -> None:
    if text := "\n".join(lines):
        click.echo(text)


def note(text: str) -> None:
    """Whatever is not the result goes to standard error."""
    click.echo(paint(text), err=True)


def answer(form: str, document: object, lines: Iterable[str]) -> None:
    """A command's result. The lines have been through `paint`."""
    show([shown(encode(document).decode())] if form == "json" else lines)


def table(rows: Sequence[Sequence[object]]) -> list[str]:
    """Lines with their columns aligned."""
    cells = [[paint(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
