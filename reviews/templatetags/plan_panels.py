"""The parts of a plan's page that are about its approval and its apply."""

from typing import Any

from django import template

from accounts.viewer import viewer_of
from reviews.applies.aftermath import remainder_of, tally_of, verified_by
from reviews.applies.next_steps import next_steps
from reviews.applies.reports import telling_applies
from reviews.approvals.choices import choices_for
from reviews.approvals.review import review_of
from reviews.models import Plan
from tfcore.apply.report import Progress

register = template.Library()

_ADDRESSES_SHOWN = 200


@register.inclusion_tag("reviews/review_panel.html", takes_context=True)
def review_panel(context: template.RequestContext, plan: Plan) -> dict[str, Any]:
    review = review_of(plan)
    return {
        "plan": plan,
        "review": review,
        "decisions": review.decisions,
        "choices": choices_for(viewer_of(context.request), [review]),
    }


@register.inclusion_tag("reviews/exceptions.html")
def plan_exceptions(plan: Plan) -> dict[str, Any]:
    return {
        "plan": plan,
        "override": review_of(plan).override if plan.is_overridden else None,
        "receipts": plan.workspace.receipts.filter(file_mac=plan.file_mac),
    }


@register.inclusion_tag("reviews/apply_panel.html", takes_context=True)
def apply_panel(context: template.RequestContext, plan: Plan) -> dict[str, Any]:
    attempt = telling_applies([plan]).get(plan.pk)
    report = attempt.report if attempt else None
    tally = tally_of(plan, report)
    progress = report.progress() if report else {}
    columns = (
        ("Done", "success", tally.done),
        ("Failed", "failed", tally.failed),
        ("Not started" if report and report.has_log else "Not done", "none", tally.not_started),
    )
    return {
        "plan": plan,
        "attempt": attempt,
        "report": report,
        "tally": tally,
        "columns": [
            (title, tone, len(found), found[:_ADDRESSES_SHOWN]) for title, tone, found in columns
        ],
        "in_flight": {address for address, to in progress.items() if to is Progress.IN_FLIGHT},
        "steps": next_steps(viewer_of(context.request), plan, report.failures) if report else [],
        "verifier": verified_by(plan),
        "sequel": _sequel(plan),
    }


def _sequel(failed: Plan) -> dict[str, Any] | None:
    """The newest open plan that was made after a failed apply."""
    if failed.status != Plan.Status.FAILED or failed.resolved_by_id:
        return None
    later = failed.workspace.plans.filter(pk__gt=failed.pk, status__in=Plan.OPEN)
    plan = later.order_by("pk").last()
    found = remainder_of(plan) if plan else None
    return {"plan": plan, "is_exact": not any(found[1])} if found and found[0] == failed else None


@register.inclusion_tag("reviews/remainder.html")
def remainder_notice(plan: Plan) -> dict[str, Any]:
    failed, remainder = remainder_of(plan) or (None, None)
    titles = ("New", "Planned otherwise now", "No longer planned")
    parts = [part for part in zip(titles, remainder or (), strict=False) if part[1]]
    return {"failed": failed, "parts": parts}
