"""Choosing, for each version, the plan that explains it."""

from collections import defaultdict
from itertools import groupby

from django.db.models import Max, Min, QuerySet, Value
from django.db.models.functions import Coalesce

from inventory.contents import outputs_of
from inventory.history import evidence
from inventory.history.evidence import Explanation
from inventory.models import HEAD, Cause, Event, Version, Workspace
from reviews.agreement import Candidate, Claim
from reviews.models import Plan
from tfcore.history import Kind
from tfcore.values import UNKNOWN

Status = Plan.Status


def change_plans(workspace: Workspace) -> QuerySet[Plan]:
    plans = workspace.plans.filter(purpose=Plan.Purpose.CHANGE)
    return plans.alias(on=Coalesce("base__seq", Value(0)))


def explain(workspace: Workspace, since: int) -> tuple[int, set[int]]:
    """Explain versions from `since` on. Returns the base it started at, and the plans that ran."""
    plans = change_plans(workspace)
    plans_since = plans.aggregate(first=Min(Coalesce("base__seq", Value(0))))["first"]
    if plans_since is None and workspace.plans_since is None:
        return since, set()
    usable = plans.exclude(status__in=(Status.REJECTED, Status.ERRORED))
    start = usable.filter(on__lt=since).aggregate(last=Max(Coalesce("base__seq", Value(0))))["last"]  # type: ignore[misc]
    start = since - 1 if start is None else start
    by_base: dict[int, list[Plan]] = defaultdict(list)
    for plan in usable.filter(on__gte=start).select_related("base").order_by("pk"):  # type: ignore[misc]
        by_base[plan.base_seq].append(plan)
    explanations: dict[int, Explanation] = {}
    ran: set[int] = set()
    bases = sorted(by_base)
    for base, following in zip(bases, [*bases[1:], HEAD], strict=False):
        if base < workspace.read_seq:
            found = _explain_run(workspace, base, following, by_base[base])
            explanations |= found
            ran |= {why.cause_id for why in found.values() if why.kind is not Kind.REFRESHED}
            ran |= set() if found else _ran_without_events(workspace, base, by_base[base])
    causes = {why.cause_id for why in explanations.values()}
    described = [_cause(plan) for group in by_base.values() for plan in group if plan.pk in causes]
    evidence.record(workspace, start, explanations, described, plans_since)
    return start, ran


def _cause(plan: Plan) -> Cause:
    fields = {name: getattr(plan, name) for name in ("title", "commit", "author", "sender")}
    return Cause(id=plan.pk, workspace_id=plan.workspace_id, **fields)


def _explain_run(
    workspace: Workspace, base: int, following: int, plans: list[Plan]
) -> dict[int, Explanation]:
    """One apply can write several versions, so a plan is asked about all up to the next base."""
    candidates = [Candidate(plan) for plan in plans if plan.status != Status.NO_CHANGES]
    if not candidates:
        return {}
    events = Event.objects.filter(workspace=workspace, seq__gt=base, seq__lte=following)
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
    best = max(map(_agreement, claims.values()))
    rivals = [candidate for candidate, found in claims.items() if _agreement(found) == best]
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
    acted = [claim.explanation.kind for claim in claims.values() if claim.entry[2] != "refresh"]
    return len(acted), acted.count(Kind.IMPORTED)


def _likelihood(candidate: Candidate, claims: dict[int, Claim]) -> tuple[int, ...]:
    """Among plans that say the same: the one under way, the closest in values, the smallest."""
    support = sum(claim.support for claim in claims.values())
    return len(candidate.spent), support, -len(candidate.changes), candidate.plan.pk


def _ran_without_events(workspace: Workspace, base: int, plans: list[Plan]) -> set[int]:
    """A plan that changes only outputs leaves no event, but shows in the next version's outputs."""
    following = (
        workspace.versions.filter(seq__gt=base, status=Version.Status.READ).order_by("seq").first()
    )
    for plan in reversed(plans):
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
