from typing import BinaryIO

import click

from tfcli.server import django_loaded


@click.group()
def config() -> None:
    """Load settings from a reviewed file."""


@config.command("apply")
@click.argument("file", type=click.File("rb"))
@click.option("--dry-run", is_flag=True, help="Print what would change, and change nothing.")
def apply(file: BinaryIO, dry_run: bool) -> None:
    """Apply a TOML file, all or nothing. A source that it leaves out is kept."""
    with django_loaded():
        from tfportal import config_file

        click.echo("\n".join(config_file.apply(file.read(), dry_run=dry_run)) or "No changes.")
        if dry_run:
            click.echo("This was a dry run: nothing was changed.", err=True)
