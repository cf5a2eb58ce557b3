from collections.abc import Callable
from typing import Any

import click

from tfcli.server import django_loaded


def _connection_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, meaning in (
        ("--sse-key-variable", "The environment variable that holds the SSE-C key."),
        ("--endpoint", "For a store other than AWS."),
        ("--region", "The bucket's region."),
        ("--external-id", "For assuming the role."),
        ("--role-arn", "A role to assume."),
    ):
        command = click.option(name, help=meaning)(command)
    return command


def _given(options: dict[str, Any]) -> dict[str, str]:
    found = {name: value for name, value in options.items() if value not in (None, ())}
    return {
        name: value if isinstance(value, str) else "\n".join(value) for name, value in found.items()
    }


@click.group()
def source() -> None:
    """Manage the buckets and folders that hold states."""


@source.command("add")
@click.argument("location")
@_connection_options
@click.option("--include", multiple=True, help="A pattern of keys to read. Repeatable.")
@click.option("--exclude", multiple=True, help="A pattern of keys to leave out. Repeatable.")
@click.option("--lock-table", help="The DynamoDB table that holds locks.")
@click.option(
    "--passphrase-variable", help="The environment variable that holds OpenTofu's passphrase."
)
def add_source(location: str, **options: Any) -> None:
    """Add s3://bucket/prefix or a folder, or change its options, and test the connection."""
    with django_loaded():
        from inventory import sources
        from inventory.models import Source

        added = sources.add_location(Source, location, **_given(options))
        sources.sync_now(added)
        click.echo(sources.test_connection(added)[1])


@source.command("list")
def list_sources() -> None:
    """Print each source's location."""
    with django_loaded():
        from inventory.models import Source

        for found in Source.objects.order_by("url"):
            click.echo(found.url)


@source.command("remove")
@click.argument("location")
@click.confirmation_option(
    prompt="This deletes its workspaces, history and plans from tfportal. Go on?"
)
def remove_source(location: str) -> None:
    """Remove a source and all that was read from it. The bucket is not touched."""
    with django_loaded():
        from inventory import sources
        from inventory.models import Source

        if not (found := Source.objects.filter(url=location.rstrip("/")).first()):
            raise click.ClickException(
                f"{location} is not a source. `tfportal source list` shows them."
            )
        sources.remove_source(found)


@click.group()
def inbox() -> None:
    """Manage the prefixes where CI drops plans."""


@inbox.command("add")
@click.argument("location")
@_connection_options
def add_inbox(location: str, **options: Any) -> None:
    """Pull each NAME.json that has a NAME.manifest.json from s3://bucket/prefix or a folder."""
    with django_loaded():
        from inventory.sources import add_location
        from reviews.models import Inbox

        click.echo(
            f"Plans will be pulled from {add_location(Inbox, location, **_given(options)).url}."
        )


@inbox.command("remove")
@click.argument("location")
def remove_inbox(location: str) -> None:
    """Stop pulling. The plans that came from it stay."""
    with django_loaded():
        from reviews.models import Inbox

        if not Inbox.objects.filter(url=location.rstrip("/")).delete()[0]:
            raise click.ClickException(f"{location} is not an inbox.")
