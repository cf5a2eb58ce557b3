"""Storing a batch: its new bodies and terms, the spans that it changes, and its events."""

from collections.abc import Iterator
from itertools import starmap
from typing import Any

from django.db import transaction
from django.db.models import Count, Q

from inventory.bulk import chunks, insert, tuples, update
from inventory.history.settling import unsettling
from inventory.models import HEAD, Event, Span, StoredBody, Term, Version, Workspace
from inventory.search import vocabulary
from inventory.sync.batch import Batch, Step
from inventory.sync.rows import EVENT_COLUMNS, SPAN_COLUMNS, Rows
from inventory.sync.versions import summarise
from tfcore.state import Instance, Place

Status = Version.Status

_READ_FIELDS = (
    "status",
    "error",
    "retry",
    "encrypted",
    "serial",
    "lineage",
    "terraform_version",
    "resource_count",
    "digest",
    "outputs",
)


def write(batch: Batch, rows: Rows) -> bool:
    """Returns whether versions may still be pending."""
    with transaction.atomic(savepoint=False):
        workspace = batch.workspace.lock()
        pending = _still_pending(workspace, batch)
        if pending is None:
            return True
        update(batch.done, _READ_FIELDS)
        _write_bodies(batch, rows)
        _write_spans(batch, rows)
        if batch.after:
            Event.objects.filter(workspace=workspace, seq=batch.after.seq).delete()
        # Until a version's predecessor has been tried, nothing can be said of what it changed.
        settled = [
            step
            for step in batch.steps
            if not any(_seq(step.previous) < seq < step.version.seq for seq in pending)
        ]
        insert(Event, EVENT_COLUMNS, (row for step in settled for row in rows.events(step)))
        census = {} if batch.after else _census(workspace)
        summarise(workspace, **census, **unsettling(workspace, batch.done[0].seq))
    batch.workspace.pending_count = workspace.pending_count
    return workspace.pending_count > 0


def _census(workspace: Workspace) -> dict[str, Any]:
    current = Span.objects.current().filter(workspace=workspace).values_list("provider")
    counts = list(current.annotate(all=Count("pk"), secret=Count("pk", filter=Q(has_secrets=True))))
    return {
        "providers": {provider: number for provider, number, _ in counts},
        "secret_count": sum(secrets for *_, secrets in counts),
    }


def _seq(version: Version | None) -> int:
    return version.seq if version else 0


def _still_pending(workspace: Workspace, batch: Batch) -> list[int] | None:
    """The seqs that stay pending around the batch; None if another process got there first."""
    around = workspace.versions.filter(
        seq__gte=_seq(batch.before), seq__lte=_seq(batch.after) or HEAD
    )
    found = {pk: (seq, status) for pk, seq, status in tuples(around, "pk", "seq", "status")}
    expected = {version.pk: (version.seq, Status.PENDING) for version in batch.done}
    expected |= {
        version.pk: (version.seq, Status.READ) for version in (batch.before, batch.after) if version
    }
    others = [entry for pk, entry in found.items() if pk not in expected]
    if not expected.items() <= found.items() or any(status == Status.READ for _, status in others):
        return None
    return [seq for seq, status in others if status == Status.PENDING]


def _write_bodies(batch: Batch, rows: Rows) -> None:
    workspace_id = batch.workspace.pk
    new = rows.read_bodies | batch.outputs
    if batch.before or batch.after:
        for macs in chunks(list(new)):
            for (stored,) in tuples(StoredBody.objects.filter(pk__in=macs), "pk"):
                del new[stored]
    insert(
        StoredBody,
        ("id", "workspace_id", "json"),
        ((mac, workspace_id, new[mac].decode()) for mac in sorted(new)),
    )
    terms = (term for term in rows.terms if term[2] in new)
    insert(Term, ("value", "workspace_id", "body_id", "own"), terms)


def _write_spans(batch: Batch, rows: Rows) -> None:
    """Replace the spans of each place that differs in the batch. The rest already cover it."""
    touched = {place for step in batch.steps for place in (*step.gone, *step.come)}
    low, high = _seq(batch.before), _seq(batch.after)
    since: dict[Place, int] = {}
    until: dict[Place, int] = {}
    replaced, existing = [], set[Place]()
    for pk, address, deposed, after, upto in _spans_at(batch, touched):
        if (place := (address, deposed)) in touched:
            replaced.append(pk)
            existing.add(place)
            if after < low <= upto:
                since[place] = after
            if after < high <= upto:
                until[place] = upto
    for pks in chunks(replaced):
        Span.objects.filter(pk__in=pks).delete()
    held = {i.place: (i, since[i.place]) for i in batch.start if i.place in since} if since else {}
    runs = [run for step in batch.steps for run in _runs_ending(step, held)]
    runs += [(instance, after, until.get(place, HEAD)) for place, (instance, after) in held.items()]
    runs.sort(key=lambda run: (run[2], run[0].address))
    insert(Span, SPAN_COLUMNS, starmap(rows.span, runs))
    vocabulary.learn(batch.workspace, (address for address, _ in touched - existing))


def _spans_at(batch: Batch, touched: set[Place]) -> list[Any]:
    low, high = _seq(batch.before), _seq(batch.after)
    if not touched or not (low or high):
        return []
    spans = Span.objects.filter(workspace=batch.workspace)
    spans = spans.filter(upto__gte=low or high, after__lt=high) if high else spans.current()
    if len(touched) < 900:
        spans = spans.filter(address__in={address for address, _ in touched})
    return tuples(spans, "pk", "address", "deposed", "after", "upto")


def _runs_ending(
    step: Step, held: dict[Place, tuple[Instance, int]]
) -> Iterator[tuple[Instance, int, int]]:
    """Move `held`, each place's instance and the seq after which it holds, one step on."""
    previous = _seq(step.previous)
    for place in step.gone.keys() | step.come.keys():
        old, after = held.pop(place, (None, previous))
        new = step.come.get(place)
        if old and not (new and new.body_mac == old.body_mac):
            yield old, after, previous
            after = previous
        if new:
            held[place] = new, after
