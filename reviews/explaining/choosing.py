"""Choosing, for each version, the plan that explains it."""

from collections import defaultdict
from itertools import groupby

from django.db.models import Max, Min, QuerySet

from inventory.contents import outputs_of
from inventory.history import evidence
from inventory.history.evidence import Explanation
from inventory.models import HEAD, Cause, Event, Version, Workspace
from reviews.applies.reports import reports_of
from reviews.approvals.spending import spend_all
from reviews.explaining.claims import Candidate, Claim
from reviews.models.plans import BASE_SEQ, Plan
from tfcore.apply.report import Report
from tfcore.history import Kind
from tfcore.values import UNKNOWN

Status = Plan.Status

_CAUSE_FIELDS = ("title", "commit", "author", "approver", "sender")


def change_plans(workspace: Workspace) -> QuerySet[Plan]:
    """They can be filtered by `on`, the seq of their base."""
    return workspace.plans.filter(purpose=Plan.Purpose.CHANGE).alias(on=BASE_SEQ)


def explain(workspace: Workspace, since: int) -> tuple[int, set[int]]:
    """Explain versions from `since` on. Returns the base it started at, and the plans that ran."""
    plans = change_plans(workspace)
    plans_since = plans.aggregate(first=Min(BASE_SEQ))["first"]
    if plans_since is None and workspace.plans_since is None:
        return since, set()
    usable = plans.exclude(status__in=(Status.REJECTED, Status.ERRORED))
    start = usable.filter(on__lt=since).aggregate(last=Max(BASE_SEQ))["last"]  # type: ignore[misc]
    start = since - 1 if start is None else start
    by_base: dict[int, list[Plan]] = defaultdict(list)
    for plan in usable.filter(on__gte=start).select_related("base").order_by("pk"):  # type: ignore[misc]
        by_base[plan.base_seq].append(plan)
    explanations: dict[int, Explanation] = {}
    ran: set[int] = set()
    bases = sorted(by_base)
    reports = reports_of([plan for group in by_base.values() for plan in group])
    for base, following in zip(bases, [*bases[1:], HEAD], strict=False):
        if base < workspace.read_seq:
            begun = [p for p in by_base[base] if p.pk not in reports or reports[p.pk].has_begun]
            found = _explain_run(workspace, base, following, begun, reports)
            explanations |= found
            ran |= {why.cause_id for why in found.values() if why.kind is not Kind.REFRESHED}
            ran |= set() if found else _ran_without_events(workspace, base, begun)
    causes = {why.cause_id for why in explanations.values()}
    concerned = [plan for group in by_base.values() for plan in group]
    spend_all([plan for plan in concerned if plan.pk in ran])
    described = [cause_of(plan) for plan in concerned if plan.pk in causes]
    evidence.record(workspace, start, explanations, described, plans_since)
    return start, ran | _ran_before_pruning(workspace, [p for p in concerned if p.pk not in ran])


def _ran_before_pruning(workspace: Workspace, plans: list[Plan]) -> set[int]:
    """Retention drops the events that showed it, which is no evidence against it."""
    if not (applied := [plan for plan in plans if plan.status == Status.APPLIED]):
        return set()
    last = workspace.versions.filter(pruned=True).aggregate(seq=Max("seq", default=-1))["seq"]
    return {plan.pk for plan in applied if plan.base_seq <= last}


def cause_of(plan: Plan) -> Cause:
    fields = {name: getattr(plan, name) for name in _CAUSE_FIELDS}
    return Cause(id=plan.pk, workspace_id=plan.workspace_id, **fields)


def _explain_run(
    workspace: Workspace, base: int, following: int, plans: list[Plan], reports: dict[int, Report]
) -> dict[int, Explanation]:
    """One apply can write several versions, so a plan is asked about all up to the next base."""
    # A plan with no changes can still have found that something was deleted outside Terraform.
    telling = [p for p in plans if p.status != Status.NO_CHANGES or p.content.outline.drifted]
    candidates = [Candidate(plan, reports.get(plan.pk)) for plan in telling]
    if not candidates:
        return {}
    events = Event.objects.filter(workspace=workspace, seq__gt=base, seq__lte=following).exclude(
        seen=""
    )
    explanations: dict[int, Explanation] = {}
    for _, group in groupby(
        events.select_related("before", "after").order_by("seq"), lambda event: event.seq
    ):
        explanations |= _explain_version(list(group), candidates)
    return explanations


def _explain_version(events: list[Event], candidates: list[Candidate]) -> dict[int, Explanation]:
    claims = {
        c: {event.pk: claim for event in events if (claim := c.claim(event))} for c in candidates
    }
    # Every plan on a base reports the same drift, so that alone singles out none of them.
    claims = {
        c: found
        for c, found in claims.items()
        if _agreement(found)[0] or c.spent or _only_refreshes(c)
    }
    if not claims:
        return {}
    # A report settles a tie, and never outweighs a plan that agrees with more of the state.
    ranks = {
        c: (_agreement(found)[0], c.report is not None, _agreement(found)[1])
        for c, found in claims.items()
    }
    best = max(ranks.values())
    rivals = [candidate for candidate, rank in ranks.items() if rank == best]
    chosen = max(rivals, key=lambda candidate: _likelihood(candidate, claims[candidate]))
    agreed = {
        pk: claim
        for pk, claim in claims[chosen].items()
        if all(
            pk not in claims[r] or claims[r][pk].explanation.kind == claim.explanation.kind
            for r in rivals
        )
    }
    chosen.spent.update(claim.entry for claim in agreed.values())
    return {pk: claim.explanation for pk, claim in agreed.items()}


def _only_refreshes(candidate: Candidate) -> bool:
    return candidate.plan.content.outline.refresh_only


def _agreement(claims: dict[int, Claim]) -> tuple[int, int]:
    """An import of that very object beats a create, which any object would fit."""
    acted = [claim.explanation.kind for claim in claims.values() if claim.entry.step != "refresh"]
    return len(acted), acted.count(Kind.IMPORTED)


def _likelihood(candidate: Candidate, claims: dict[int, Claim]) -> tuple[int, ...]:
    """Among plans that say the same: the one under way, the closest, the gated, the smallest."""
    support = sum(claim.support for claim in claims.values())
    plan = candidate.plan
    return len(candidate.spent), support, bool(plan.gated_at), -len(candidate.changes), plan.pk


def _ran_without_events(workspace: Workspace, base: int, plans: list[Plan]) -> set[int]:
    """A plan that changes only outputs leaves no event, but shows in the next version's outputs."""
    following = (
        workspace.versions.filter(seq__gt=base, status=Version.Status.READ).order_by("seq").first()
    )
    if any(plan.reported_at for plan in plans):
        return set()
    for plan in sorted(plans, key=lambda plan: (bool(plan.gated_at), plan.pk), reverse=True):
        outputs = plan.content.outline.outputs
        if following and outputs and not any(plan.counts.values()):
            stored = outputs_of(following)
            values = {name: output.value for name, output in stored.items()}
            if all(
                change.after == UNKNOWN or change.after == values.get(change.name)
                for change in outputs
            ):
                return {plan.pk}
    return set()
