import click

from tfcli.files import INPUT_PATH, content_of
from tfcli.server import django_loaded
from tfcli.terminal import answer, format_option, note, paint


@click.group()
def config() -> None:
    """Load settings from a reviewed file."""


@config.command()
@click.argument("file", type=INPUT_PATH)
@click.option("--dry-run", is_flag=True, help="Print what would change, and change nothing.")
@format_option()
def apply(file: str, dry_run: bool, form: str) -> None:
    """Apply a TOML file, all or nothing.

    It holds sources, inboxes, groups, policies and notifications. A source or a group that it
    leaves out is kept.

    \b
    Example:
      tfportal config apply tfportal.toml --dry-run
    """
    with content_of(file) as data, django_loaded():
        from tfportal import config_file

        changes = config_file.apply(data, dry_run=dry_run)
    answer(form, changes, map(paint, changes or ["No changes."]))
    if dry_run:
        note("This was a dry run: nothing was changed.")
