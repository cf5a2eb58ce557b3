import sys
from typing import TYPE_CHECKING

import click

from tfcli.server import django_loaded
from tfcli.terminal import paint

if TYPE_CHECKING:
    from inventory.models import Source


@click.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
def sync(sources: tuple[str, ...]) -> None:
    """Add the sources, then read everything new in all of them, history included.

    Exits with 1 if a source or an inbox cannot be listed. A state that cannot be read is
    reported, and does not fail the command.
    """
    with django_loaded():
        from inventory.models import Source
        from inventory.sources import add_location, ask_for_everything
        from inventory.sync import foreground, listing

        for text in sources:
            add_location(Source, text)
        known = list(Source.objects.order_by("pk"))
        if not known:
            click.echo(
                "There are no sources yet. Give one: tfportal sync s3://bucket/prefix", err=True
            )
        for source in known:
            ask_for_everything(source)
        listed = [source for source in known if listing.poll(source)]
        total = foreground.pending_versions(listed)
        with click.progressbar(
            length=total, label="Reading versions", show_pos=True, file=sys.stderr, hidden=not total
        ) as bar:
            for versions in foreground.read_all(listed):
                bar.update(versions)
        for source in known:
            _report(source, was_listed=source in listed)
        if not _pull_plans() or listed != known:
            sys.exit(1)


def _warn(text: str) -> None:
    click.echo(paint(text), err=True)


def _report(source: "Source", *, was_listed: bool) -> None:
    from django.db.models import Count, Sum

    from inventory.models import Version
    from inventory.sources import nothing_found
    from tfcore.plan.verdict import counted

    if source.error:
        _warn(source.error)
    if not was_listed:
        return
    sums = source.workspaces.aggregate(
        workspace=Count("pk"),
        resource=Sum("resource_count", default=0),
        version=Sum("version_count", default=0),
    )
    found = ", ".join(counted(number, noun) for noun, number in sums.items())
    click.echo(paint(f"{source.url}: {found}." if sums["workspace"] else nothing_found(source)))
    for reason, number in (
        source.skipped.values_list("reason").annotate(Count("pk")).order_by("reason")
    ):
        click.echo(paint(f"  Skipped {counted(number, 'key')}: {reason}."))
    broken = source.workspaces.exclude(error="").order_by("key")
    for workspace in broken:
        _warn(f"  {workspace.error}")
    gaps = Version.objects.filter(workspace__source=source, status=Version.Status.GAP).exclude(
        workspace__in=broken
    )
    for error, number in gaps.values_list("error").annotate(Count("pk")).order_by("error"):
        _warn(f"  In {counted(number, 'older version')}, {error}")


def _pull_plans() -> bool:
    from reviews.models import Inbox

    all_listed = True
    for inbox in Inbox.objects.order_by("pk"):
        from reviews.inboxes import pull

        if not pull(inbox):
            all_listed = False
            _warn(inbox.error)
        for pulled in inbox.pulled.exclude(error=""):
            _warn(pulled.error)
    return all_listed
