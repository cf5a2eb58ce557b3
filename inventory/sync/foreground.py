"""`tfportal sync`: the workers' steps, run here and now until nothing is pending."""

from collections import deque
from collections.abc import Iterator

from django.db.models import Sum

from inventory.history import orphans
from inventory.history.settling import settle
from inventory.models import Source, Workspace
from inventory.stores import StoreError
from inventory.sync import reading


def pending_versions(sources: list[Source]) -> int:
    workspaces = Workspace.objects.filter(source__in=sources)
    return workspaces.aggregate(pending=Sum("pending_count"))["pending"] or 0


def read_all(sources: list[Source]) -> Iterator[int]:
    """Yields the number of versions that each batch got through. Heads come first."""
    waiting = deque(reading.unfinished(sources))
    while waiting:
        workspace = waiting.popleft()
        pending = workspace.pending_count
        try:
            more = reading.read_batch(workspace)
        except StoreError:
            more = False  # The workspace has the sentence, and the next sync tries again.
        if more:
            waiting.append(workspace)
        else:
            settle(workspace)
        yield max(0, pending - workspace.pending_count)
    orphans.recheck_references()
