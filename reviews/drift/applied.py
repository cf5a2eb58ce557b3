"""The apply that a plan starts from."""

from collections.abc import Collection

from inventory.bulk import chunks
from inventory.models import Event, Workspace
from reviews.models import Plan
from tfcore.drift.returning import LastApply
from tfcore.history import QUIET_KINDS


def last_apply(
    workspace: Workspace, seq: int, commit: str, addresses: Collection[str]
) -> LastApply | None:
    """None if anything else has changed the state since: then its code is not what was applied."""
    # An apply that changes no value writes no version, and leaves its own base the head.
    newest = seq if seq == workspace.head_seq else seq - 1
    applied = workspace.plans.filter(status=Plan.Status.APPLIED).exclude(base__seq__gt=newest)
    plan = applied.select_related("base").order_by("-planned_at", "-pk").first()
    if not plan:
        return None
    since = Event.objects.filter(workspace=workspace, seq__gt=plan.base_seq, seq__lte=seq)
    if since.exclude(kind__in=QUIET_KINDS).exclude(cause_id=plan.pk).exists():
        return None
    rows = [row for chunk in chunks(addresses) for row in plan.changes.filter(address__in=chunk)]
    changes = {row.address: row.change for row in rows if not row.change.deposed}
    return LastApply(plan.pk, workspace.pk, bool(commit) and commit == plan.commit, changes)
