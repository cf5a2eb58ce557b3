"""Working out again whatever depends on a workspace's events.

Each step reads other workspaces and writes only its own, so workers never wait in a circle.
"""

from collections import defaultdict
from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from inventory.bulk import tuples
from inventory.history import duplicates, marks, orphans, transfers
from inventory.models import Duplicate, Event, Span, Workspace
from inventory.signals import history_changed
from jobs.queue import enqueue
from tfcore.history import Kind

# One job for the whole estate, so that a burst of changes pays for it once.
RECHECK_REFERENCES = "recheck-references"


def mark_unsettled(workspace: Workspace, since: int) -> None:
    """Call it on the locked workspace, in the transaction that makes the change."""
    workspace.store(**unsettling(workspace, since))


def unsettling(workspace: Workspace, since: int) -> dict[str, int]:
    """The fields that mark it, for a caller that stores others too."""
    earlier = workspace.unsettled_from
    return {
        "unsettled_from": since if earlier is None else min(earlier, since),
        "revision": workspace.revision + 1,
    }


def settle(workspace: Workspace) -> None:
    with transaction.atomic():
        locked = workspace.lock()
        if locked.unsettled_from is None:
            return
        history_changed.send(Workspace, workspace=locked, since=locked.unsettled_from)
        marks.refresh(locked, locked.unsettled_from)
        shared = _shared_objects(locked, locked.unsettled_from)
        _relate(locked, shared[locked.pk])
    for peer in Workspace.objects.filter(pk__in=shared.keys() - {locked.pk}):
        with transaction.atomic():
            _relate(peer.lock(), shared[peer.pk])
    _ask_for_recheck()
    # Last, so that a process killed above leaves the work to the next.
    Workspace.objects.filter(pk=locked.pk, revision=locked.revision).update(unsettled_from=None)


def settle_newcomers(ids: Collection[int]) -> None:
    """Those whose first version has no consequences, as most have none. It leaves the others."""
    own = Event.objects.filter(workspace__in=ids)
    others = Event.objects.filter(object_key=OuterRef("object_key"))
    sharing = own.filter(Exists(others.exclude(workspace=OuterRef("workspace"))))
    troubled = Span.objects.to_replace().filter(workspace__in=ids)
    eventful = {pk for rows in (sharing, troubled) for (pk,) in tuples(rows, "workspace_id")}
    _ask_for_recheck()
    # A plan or a second version would have raised the revision.
    quiet = Workspace.objects.filter(
        pk__in=set(ids) - eventful, revision=1, head_seq=1, read_seq=1, deleted=False
    )
    quiet.update(unsettled_from=None)


def _ask_for_recheck() -> None:
    if Event.objects.filter(seen=Kind.REMOVED).exists():
        enqueue(RECHECK_REFERENCES, [0])


def _shared_objects(workspace: Workspace, since: int) -> dict[int, set[int]]:
    """By workspace, this one included: the objects on which its new events have a bearing."""
    new = Event.objects.filter(workspace=workspace, seq__gte=since)
    own = new.filter(transfers.COMING_OR_GOING | Q(previous_key__isnull=False))
    shared: dict[int, set[int]] = defaultdict(set)
    for rows in (
        Event.objects.filter(object_key__in=own.values("object_key")),
        Event.objects.filter(peer=workspace),
        Duplicate.objects.filter(object_key__in=workspace.duplicates.values("object_key")),
    ):
        for peer, key in tuples(rows.exclude(workspace=workspace), "workspace_id", "object_key"):
            shared[peer].add(key)
            shared[workspace.pk].add(key)
    return shared


def _relate(workspace: Workspace, shared_objects: set[int]) -> None:
    transfers.link(workspace, shared_objects)
    duplicates.refresh(workspace, shared_objects)
    orphans.refresh(workspace)
