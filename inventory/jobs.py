"""The background work of a sync."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from inventory.history import orphans
from inventory.history.settling import RECHECK_REFERENCES, settle
from inventory.models import Source, Workspace
from inventory.stores import StoreError
from inventory.sync import listing, reading
from jobs.queue import enqueue
from jobs.registry import handles, on_tick
from jobs.runner import RetryLaterError

POLL = "poll"
READ = "read"


@on_tick
def queue_due_polls() -> None:
    queue_due(Source.objects.all(), POLL)


def queue_due(locations: QuerySet[Any], kind: str) -> None:
    now = timezone.now()
    if due := list(locations.filter(next_poll_at__lte=now).values_list("pk", flat=True)):
        locations.filter(pk__in=due).update(
            next_poll_at=now + timedelta(seconds=settings.POLL_SECONDS)
        )
        enqueue(kind, due)


@handles(POLL)
def poll(source_id: int) -> None:
    if source := Source.objects.filter(pk=source_id).first():
        listing.poll(source)
        enqueue(READ, reading.unfinished([source]).values_list("pk", flat=True))


@handles(READ)
def read(workspace_id: int) -> None:
    """One batch, then to the back of the queue: every head is read before anyone's history."""
    if workspace := Workspace.objects.select_related("source").filter(pk=workspace_id).first():
        try:
            more = reading.read_batch(workspace)
        except StoreError as error:
            raise RetryLaterError(f"{workspace.key}: {error}.") from None
        finally:
            settle(workspace)
        if more:
            enqueue(READ, [workspace_id])


@handles(RECHECK_REFERENCES)
def recheck_references(_: int) -> None:
    orphans.recheck_references()
