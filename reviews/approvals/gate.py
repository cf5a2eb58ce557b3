"""Whether a plan may be applied at this moment. Whatever cannot be told is a no."""

from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from accounts.viewer import Viewer
from inventory.models import Version, Workspace
from reviews.approvals.review import Review, review_of
from reviews.approvals.spending import spend
from reviews.base import Base
from reviews.change_sets.origins import missing
from reviews.models import Expected, Plan
from reviews.reconciling import restate
from reviews.submitting import Submission, identify
from tfcore.gate import GateOutcome as Outcome
from tfcore.plan.verdict import counted
from web.errors import Unavailable

Status = Plan.Status

_ENDINGS = {
    "": "A newer plan of the same branch or pull request took its place.",
    Plan.Ending.CLOSED: "Its pull request was closed without being merged.",
    Plan.Ending.EXPIRED: "It has expired. Plan again.",
}


class Answer(NamedTuple):
    outcome: Outcome
    reason: str
    plan: Plan | None = None


def ask(viewer: Viewer, submission: Submission, data: bytes, *, dry_run: bool = False) -> Answer:
    """A file that was never sent is taken in, so that it can inherit an approval or get one.

    An open gate ties the approvals to this file: an apply may write no version and send no
    report, and must spend them all the same.
    """
    try:
        plan, base = identify(viewer, submission, data)
    except Unavailable as error:
        return Answer(Outcome.UNKNOWN, str(error))
    with transaction.atomic():
        workspace = plan.workspace.lock()
        restate(workspace)
        plan = Plan.objects.select_related("workspace__source", "base").get(pk=plan.pk)
        review = review_of(plan)
        answer = (
            _unfit(plan, submission) or _off_the_head(plan, base, workspace) or _reviewed(review)
        )
        if not dry_run and plan.status not in (*Plan.RAN, Status.NO_CHANGES):
            if answer.outcome is Outcome.OPEN:
                plan.store(gated_at=timezone.now())
                spend(review)
                restate(workspace)
            elif plan.base_seq == workspace.head_seq:  # An earlier yes no longer covers it.
                plan.store(was_approved=None, approver="")
    return answer._replace(plan=plan)


def _unfit(plan: Plan, submission: Submission) -> Answer | None:
    if plan.status == Status.ERRORED or submission.exit_code == 1:
        return Answer(Outcome.REFUSED, "Planning failed, so this is only a part of a plan.")
    others = {plan.backend, submission.backend} - {"", "s3"}
    if others and plan.workspace.source.is_s3:
        reason = f"It was made on a {min(others)} backend, and this workspace's state is in S3."
        return Answer(Outcome.REFUSED, reason)
    if plan.status in Plan.RAN:
        return Answer(Outcome.ENDED, "It has been applied before. Plan again.")
    return None


def _off_the_head(plan: Plan, fits: Base, workspace: Workspace) -> Answer | None:
    head = workspace.versions.order_by("-seq").first()
    if plan.base != head:
        return Answer(Outcome.STALE, "The state has changed since it was made. Plan again.")
    # Of an encrypted state it is enough to know that no version has been written since.
    if head and head.status != Version.Status.READ and not head.encrypted:
        reason = f"The newest state cannot be read: {head.error.rstrip('.') or 'it just arrived'}."
        return Answer(Outcome.UNKNOWN, reason)
    if not (plan.base_matches and fits.matches and fits.version == head):
        reason = (
            "It was not made against this workspace's state. Check the backend, and plan again."
        )
        return Answer(Outcome.STALE, reason)
    return None


def _reviewed(review: Review) -> Answer:
    plan = review.plan
    if plan.status == Status.NO_CHANGES:
        return Answer(Outcome.OPEN, "It changes nothing.")
    if review.rejections:
        rejection = review.rejections[-1]
        reason = " ".join(rejection.comment.split())
        return Answer(Outcome.REJECTED, f"{rejection.by} rejected it: {reason}")
    if plan.status not in Plan.OPEN:
        return Answer(Outcome.ENDED, _ENDINGS[plan.ending])
    if not review.is_satisfied:
        return Answer(Outcome.PENDING, _what_it_needs(review))
    waiting = plan.change_set and missing(Expected.objects.filter(change_set=plan.change_set))
    if waiting and not review.override:
        return Answer(Outcome.PENDING, "Its change set still lacks a plan that CI announced.")
    return Answer(Outcome.OPEN, f"Approved by {review.approver}, on the current state.")


def _what_it_needs(review: Review) -> str:
    plan, group = review.plan, review.policy.group
    needs = (
        f"It needs {counted(review.lacking, 'more approval' if review.approvals else 'approval')}"
    )
    needs += f" from the group {group}." if group else "."
    if review.has_spent_approval:
        return f"{needs} An earlier run has spent the one that it had."
    others = plan.workspace.plans.filter(base=plan.base).exclude(digest=plan.digest)
    approved = others.filter(decisions__kind="approved", decisions__withdrawn_at=None).last()
    return f"{needs} It differs from plan {approved.pk}, which was approved." if approved else needs
