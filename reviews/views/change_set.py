from collections import defaultdict

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.viewer import viewer_of
from reviews.approvals.choices import choices_for
from reviews.approvals.review import reviews_of
from reviews.findings import findings_by_plan
from reviews.models import PlannedChange
from reviews.views.access import visible_change_set
from tfcore.rules import Finding, Severity

# Of each diff. The rest are on the plan's own page.
_CHANGES_SHOWN = 15
# The riskiest plans have their findings spelled out here.
_PLANS_EXPLAINED = 10


def change_set_detail(request: HttpRequest, change_set_id: int) -> HttpResponse:
    overview = visible_change_set(request, change_set_id)
    groups, reviews = overview.folded(), list(reviews_of(overview.plans).values())
    changes: dict[int, list[PlannedChange]] = defaultdict(list)
    rows = PlannedChange.objects.filter(
        plan__in=[plans[0] for plans in groups], position__lte=_CHANGES_SHOWN
    )
    for row in rows.defer("json").order_by("position"):
        changes[row.plan_id].append(row)
    # One decision on forty plans is forty rows, and reads as one.
    said = {
        (d.person, d.kind, d.comment, bool(d.withdrawn_at)): d
        for review in reviews
        for d in review.decisions
    }
    viewer = viewer_of(request)
    risky = [plan for plans in groups for plan in plans if plan.risk != Severity.INFO]
    risky.sort(key=lambda plan: -Severity(plan.risk).rank)
    findings = findings_by_plan(viewer, risky[:_PLANS_EXPLAINED])
    context = {
        "findings": [(plan, _warnings(findings[plan.pk])) for plan in risky[:_PLANS_EXPLAINED]],
        "unexplained": len(risky[_PLANS_EXPLAINED:]),
        "overview": overview,
        "groups": [
            {
                "plans": plans,
                "first": plans[0],
                "changes": changes[plans[0].pk][:_CHANGES_SHOWN],
                "has_more": len(changes[plans[0].pk]) > _CHANGES_SHOWN,
            }
            for plans in groups
        ],
        "decisions": sorted(said.values(), key=lambda decision: decision.pk),
        "choices": choices_for(viewer, reviews, is_complete=not overview.missing),
    }
    return render(request, "reviews/change_set.html", context)


def _warnings(findings: list[Finding]) -> list[Finding]:
    return [found for found in findings if found.severity != Severity.INFO]
