"""The one way in which plans reach the history."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Q

from inventory.bulk import update
from inventory.models import Cause, Event, Evidence, Workspace
from tfcore.history import Kind


class Explanation(NamedTuple):
    kind: Kind
    evidence: Evidence
    cause_id: int
    note: str = ""
    abandons: bool = False
    # For a move that the states could not show, as from one resource type to another.
    previous_address: str = ""


_FIELDS = ("claimed", "kind", "evidence", "cause_id", "note", "abandons", "previous_address")


def record(
    workspace: Workspace,
    after: int,
    explanations: dict[int, Explanation],
    causes: Iterable[Cause],
    plans_since: int | None,
) -> None:
    """Replace the explanations, by event id, of the locked workspace's versions past `after`."""
    fields = ["title", "commit", "author", "approver", "sender"]
    Cause.objects.bulk_create(
        causes, update_conflicts=True, update_fields=fields, unique_fields=["id"]
    )
    events = Event.objects.filter(workspace=workspace, seq__gt=after)
    changed = []
    for event in events if explanations else events.filter(~Q(claimed="")):
        before = [getattr(event, field) for field in _FIELDS]
        _apply(event, explanations.get(event.pk))
        if before != [getattr(event, field) for field in _FIELDS]:
            changed.append(event)
    update(changed, _FIELDS)
    if workspace.plans_since != plans_since:
        workspace.store(plans_since=plans_since)


def _apply(event: Event, why: Explanation | None) -> None:
    event.claimed = why.kind.value if why else ""
    event.evidence = (why.evidence if why else Evidence.STATES).value
    event.cause_id = why.cause_id if why else None
    event.note = why.note if why else ""
    event.abandons = bool(why and why.abandons)
    if event.seen != Kind.MOVED:
        event.previous_address = why.previous_address if why else ""
    if event.peer_id is None:
        event.kind = event.claimed or event.seen
