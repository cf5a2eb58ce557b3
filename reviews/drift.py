"""The list of what has drifted, kept up from the plans that report it."""

from django.db.models import QuerySet

from inventory.models import Workspace
from reviews.models import DriftEntry, Plan
from tfcore import plan as core
from tfcore.documents import encode

Outcome = DriftEntry.Outcome


def open_entries(workspace: Workspace) -> QuerySet[DriftEntry]:
    return DriftEntry.objects.filter(workspace=workspace, closed_at=None)


def record(plan: Plan, parsed: core.Plan) -> None:
    """The workspace is locked. An old plan, or one on an old version, says nothing of now."""
    workspace = plan.workspace
    newer = workspace.plans.filter(
        planned_at__gt=plan.planned_at, base=plan.base, purpose=Plan.Purpose.DRIFT_CHECK
    )
    if plan.base_seq != workspace.head_seq or not plan.base_matches or newer.exists():
        return
    entries = {(entry.address, entry.attribute): entry for entry in open_entries(workspace)}
    for drift in parsed.drifted:
        for detail in _details(drift):
            entry = entries.pop((drift.address, detail.name), None) or DriftEntry(
                workspace=workspace,
                address=drift.address,
                type=drift.type,
                attribute=detail.name,
                first_plan=plan,
                first_seen=plan.planned_at,
            )
            entry.json, entry.last_plan, entry.last_seen = (
                encode(detail).decode(),
                plan,
                plan.planned_at,
            )
            entry.save()
    # The JSON does not say whether refresh was skipped; reporting any drift shows that it was not.
    refreshed = plan.purpose == Plan.Purpose.DRIFT_CHECK or bool(parsed.drift)
    if refreshed and not (parsed.partial or parsed.errored):
        gone = [entry.pk for entry in entries.values() if entry.last_seen <= plan.planned_at]
        DriftEntry.objects.filter(pk__in=gone).update(
            closed_at=plan.planned_at, outcome=Outcome.REVERTED
        )


def close_applied(plan: Plan) -> None:
    """An apply either puts a value back or writes the new one into the state."""
    reported = {
        (drift.address, detail.name): detail.reverted
        for drift in plan.content.outline.drifted
        for detail in _details(drift)
    }
    applied = plan.workspace.versions.filter(seq__gt=plan.base_seq).order_by("seq").first()
    for entry in open_entries(plan.workspace).filter(last_plan__base=plan.base):
        if applied and (reverted := reported.get((entry.address, entry.attribute))) is not None:
            entry.closed_at, entry.outcome = (
                applied.modified,
                Outcome.REVERTED if reverted else Outcome.ABSORBED,
            )
            entry.save()


def _details(drift: core.Drift) -> list[core.AttributeDrift]:
    return drift.real or [core.AttributeDrift("", reverted=drift.recreated)]
