import sys
from typing import TYPE_CHECKING

import click

from tfcli.server import django_loaded
from tfcli.terminal import paint, show

if TYPE_CHECKING:
    from inventory.models import Span

_MOST_LINES = 200


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="QUERY...")
@click.option("--past", is_flag=True, help="Include what matched once, and no longer does.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "csv", "json"]),
    default="text",
    show_default=True,
)
def search(words: tuple[str, ...], past: bool, form: str) -> None:
    """Search the estate, as the search box does. As text, it exits with 1 if nothing matches.

    \b
      tfportal search sg-0a1b2c3d
      tfportal search type:aws_s3_bucket 'workspace:prod/*' --format csv
    """
    with django_loaded():
        from accounts.viewer import SYSTEM
        from inventory.search.export import export
        from inventory.search.query import parse
        from inventory.search.results import OWNER, in_full, matching, ranked

        text = " ".join(words)
        if form != "text":
            sys.stdout.buffer.writelines(
                chunk.encode() for chunk in export(SYSTEM, text, form, past=past)
            )
            return
        query = parse(text)
        spans, order = ranked(matching(SYSTEM, query, past=past), query)
        found = list(in_full(spans).order_by(*order)[: _MOST_LINES + 1])
        if not found:
            raise click.ClickException("Nothing matches.")
        width = max(len(span.workspace.name) for span in found)
        show(
            _line(span, width, owns=getattr(span, "rank", None) == OWNER)
            for span in found[:_MOST_LINES]
        )
        if len(found) > _MOST_LINES:
            click.echo(f"These are the first {_MOST_LINES}. --format csv prints all.", err=True)


def _line(span: "Span", width: int, *, owns: bool) -> str:
    until = getattr(span, "until", None)
    notes = (span.object_id, "owner" * owns, f"until {until:%Y-%m-%d}" if until else "")
    place = f"{paint(span.workspace.name.ljust(width))}  {paint(span.address, bold=True)}"
    return f"{place}  {paint('  '.join(filter(None, notes)), dim=True)}"
