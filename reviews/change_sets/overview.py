"""A change set as one reader may see it."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import Max

from accounts.viewer import Viewer
from inventory.models import Workspace
from reviews.change_sets.origins import missing
from reviews.models import ChangeSet, Expected, Plan
from tfcore.rules import Severity
from web.errors import Conflict

Status = Plan.Status

# The first of these that any of its plans has is the set's.
_TELLING = (
    Status.FAILED,
    Status.ERRORED,
    Status.REJECTED,
    Status.PENDING,
    Status.STALE,
    Status.APPROVED,
    Status.APPLIED,
    Status.SUPERSEDED,
    Status.NO_CHANGES,
)


@dataclass
class Overview:
    change_set: ChangeSet
    # The newest of each workspace.
    plans: list[Plan]
    missing: list[Workspace]

    @property
    def status(self) -> str:
        found = {plan.status for plan in self.plans} | ({Status.PENDING} if self.missing else set())
        return next((status for status in _TELLING if status in found), Status.PENDING)

    @property
    def title(self) -> str:
        return next((plan.title for plan in self.plans if plan.title), "")

    @property
    def counts(self) -> dict[str, int]:
        total: Counter[str] = Counter()
        for plan in self.plans:
            total.update(plan.counts)
        return dict(total)

    @property
    def has_begun(self) -> bool:
        return any(plan.status in Plan.RAN for plan in self.plans)

    def folded(self) -> list[list[Plan]]:
        """Plans with identical diffs together; the worst group, and the worst in it, first."""
        groups: dict[str, list[Plan]] = defaultdict(list)
        for plan in sorted(self.plans, key=_harm, reverse=True):
            groups[plan.diff_hash].append(plan)
        return list(groups.values())

    def chosen(self, ids: list[int], *, to_approve: bool = False) -> list[Plan]:
        """The plans that someone has read, provided that they are still the set's."""
        plans = [plan for plan in self.plans if plan.pk in ids]
        if not ids or len(plans) != len(set(ids)):
            raise Conflict("The change set has other plans by now. Read it again.")
        if to_approve and self.missing:
            names = ", ".join(workspace.name for workspace in self.missing)
            raise Conflict(f"The change set still lacks a plan for {names}.")
        return plans


def _harm(plan: Plan) -> tuple[int, ...]:
    return Severity(plan.risk).rank, plan.counts["destroy"], sum(plan.counts.values())


def overview_of(viewer: Viewer, change_set: ChangeSet) -> Overview:
    plans = Plan.objects.visible(viewer).filter(change_set=change_set)
    # A superseded plan can have arrived last, from a slow job.
    newest = plans.values("workspace").annotate(last=Max("pk")).values("last")
    live = plans.exclude(status=Status.SUPERSEDED).values("workspace").annotate(last=Max("pk"))
    found = plans.filter(pk__in=newest) | plans.filter(pk__in=live.values("last"))
    ordered = sorted(
        found.select_related("workspace__source", "base"),
        key=lambda plan: (plan.workspace.name, plan.status != Status.SUPERSEDED),
    )
    current = {plan.workspace_id: plan for plan in ordered}
    lacking = missing(Expected.objects.visible(viewer).filter(change_set=change_set))
    workspaces = [row.workspace for row in lacking.select_related("workspace").order_by("pk")]
    return Overview(change_set, list(current.values()), workspaces)
