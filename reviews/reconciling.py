"""Bringing a workspace's plans in line with its versions, whichever arrived last."""

from typing import Any

from django.db.models import Q

from inventory.models import Workspace
from reviews import drift
from reviews.explaining import change_plans, explain
from reviews.models import Plan, Standing
from reviews.replacements import pending_replacements

Status = Plan.Status

# These follow from the plan itself or from a person, and no version changes them.
_FIXED = (Status.ERRORED, Status.NO_CHANGES, Status.REJECTED)


def reconcile(workspace: Workspace, since: int, **_: Any) -> None:
    """The workspace is locked."""
    has_plans = workspace.plans.exists()
    if has_plans:
        start, ran = explain(workspace, since)
        _set_statuses(workspace, start, ran)
    counts = {
        "waiting": workspace.plans.filter(status=Status.PENDING).count() if has_plans else 0,
        "drifted": drift.open_entries(workspace).values("address").distinct().count()
        if has_plans
        else 0,
        "replacements": len(pending_replacements([workspace])),
    }
    if not Standing.objects.filter(workspace=workspace).update(**counts) and any(counts.values()):
        Standing.objects.create(workspace=workspace, **counts)


def _set_statuses(workspace: Workspace, start: int, ran: set[int]) -> None:
    recent = change_plans(workspace).filter(Q(on__gte=start) | Q(status__in=Plan.OPEN))
    newer_branches: set[str] = set()
    for plan in recent.select_related("base").order_by("-planned_at", "-pk"):
        if plan.status in _FIXED:
            status = plan.status
        elif plan.pk in ran:
            status = Status.APPLIED
        elif plan.branch in newer_branches:
            status = Status.SUPERSEDED
        else:
            status = Status.PENDING if plan.base_seq == workspace.head_seq else Status.STALE
        if plan.branch:
            newer_branches.add(plan.branch)
        if status != plan.status:
            Plan.objects.filter(pk=plan.pk).update(status=status)
            if status == Status.APPLIED:
                drift.close_applied(plan)
