"""An approval is good for one apply."""

from reviews.approvals.review import Review, reviews_of
from reviews.models import Decision, Plan


def spend(review: Review) -> None:
    """Tie the approvals to this plan, and note on whose word it runs. The workspace is locked."""
    plan = review.plan
    given = [d.pk for d in review.standing if d.kind != Decision.Kind.REJECTION]
    Decision.objects.filter(pk__in=given).update(spent_by=plan)
    plan.store(
        was_approved=review.is_satisfied,
        approver=review.approver,
        is_overridden=review.override is not None,
    )


def spend_all(plans: list[Plan]) -> None:
    """For plans that have run. What was settled at the gate stays, whatever the policy is now."""
    unsettled = [plan for plan in plans if plan.was_approved is None]
    for review in reviews_of(unsettled).values():
        spend(review)
