import json
import sys
import textwrap

import click

from tfcli.server import django_loaded
from tfcli.terminal import paint

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True
)
def doctor(sources: tuple[str, ...], form: str) -> None:
    """Check the database, the broker, and each source's credentials, permissions and versioning.

    Exits with 1 if a check fails. A source that is given is tried without being added.

    \b
      tfportal doctor s3://bucket/prefix
    """
    with django_loaded(migrated=False):
        from tfportal.operations.doctor import examine

        checks = []
        for check in examine(sources):
            checks.append(check)
            if form == "text":
                result = paint(f"{check.result:8}", _COLOURS[check.result])
                click.echo(f"{result} {paint(check.subject)}: {paint(check.found)}")
                if check.fix:
                    click.echo(textwrap.indent(check.fix, " " * 9))
    if form == "json":
        click.echo(json.dumps([check._asdict() for check in checks]))
    sys.exit(any(check.result == "failed" for check in checks))
