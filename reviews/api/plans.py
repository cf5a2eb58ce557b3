from datetime import datetime
from typing import Any

import msgspec
from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import BaseModel

from accounts.viewer import Right, viewer_of
from inventory.lookup import optional_workspace
from reviews.api.findings import FindingOut
from reviews.api.replacements import ReplacementOut
from reviews.findings import visible_findings
from reviews.models import Plan
from reviews.submitting import Submission, identify, submit
from reviews.views.access import visible_plan
from tfcore.documents import MAX_BYTES, check_size
from web.api import Limit, Listing, Problem, listing
from web.links import absolute
from web.paging import paginate

router = Router(tags=["plans"])

PROBLEMS = {frozenset({400, 403, 404, 409, 413, 503}): Problem}
PLAN_BODY = {
    "requestBody": {
        "description": "The output of `terraform show -json PLANFILE`, gzipped or not.",
        "required": True,
        "content": {"application/json": {"schema": {"type": "object"}}},
    }
}


class PlanHead(BaseModel):
    id: int
    url: str
    workspace: int
    purpose: str
    status: str
    risk: str
    verdict: str
    counts: dict[str, int]
    base_version: int | None
    title: str
    commit: str
    branch: str
    author: str
    author_verified: bool
    sender: str
    change_set: int | None
    # Why it is superseded, if not by a newer plan: `closed` or `expired`.
    ending: str
    # On whose word it passed the gate or ran.
    approver: str
    is_overridden: bool
    ran_unapproved: bool
    received_at: datetime


class PlanOut(PlanHead):
    replacements: list[ReplacementOut]
    drifted: list[str]
    findings: list[FindingOut]


def upload(request: HttpRequest) -> bytes:
    """`request.body` would stop at Django's small limit for forms."""
    check_size(int(request.META.get("CONTENT_LENGTH") or 0))
    return request.read(MAX_BYTES + 1)


def plan_head(request: HttpRequest, plan: Plan) -> dict[str, Any]:
    computed = {
        "url": absolute(plan.get_absolute_url(), request),
        "workspace": plan.workspace_id,
        "change_set": plan.change_set_id,
        "base_version": plan.base_seq or None,
    }
    return {
        name: getattr(plan, name) for name in PlanHead.model_fields.keys() - computed
    } | computed


def describe_plan(request: HttpRequest, plan: Plan) -> dict[str, Any]:
    findings = visible_findings(viewer_of(request), plan)
    details: dict[str, Any] = msgspec.to_builtins(plan.content.summary)
    return plan_head(request, plan) | details | {"findings": msgspec.to_builtins(findings)}


@router.post(
    "/plans",
    response={200: PlanOut, 201: PlanOut, **PROBLEMS},
    openapi_extra=PLAN_BODY,
)
def submit_plan(request: HttpRequest, submission: Query[Submission]) -> Status[Any]:
    """Answers 201, or 200 for the same file sent again for the same base, commit and purpose."""
    viewer = viewer_of(request)
    viewer.require_somewhere(Right.SUBMIT)
    plan, is_new = submit(viewer, submission, upload(request))
    return Status(201 if is_new else 200, describe_plan(request, plan))


@router.post(
    "/plans/identify",
    response={200: PlanOut, **PROBLEMS},
    openapi_extra=PLAN_BODY,
)
def identify_plan(request: HttpRequest, submission: Query[Submission]) -> Any:
    """The plan that this file was sent as, under whichever commit. An unknown file is taken in."""
    viewer = viewer_of(request)
    viewer.require_somewhere(Right.SUBMIT)
    return describe_plan(request, identify(viewer, submission, upload(request))[0])


@router.get("/plans", response=Listing[PlanHead])
def list_plans(
    request: HttpRequest, workspace: str = "", status: str = "", limit: Limit = 100
) -> Any:
    viewer = viewer_of(request)
    plans = Plan.objects.visible(viewer, optional_workspace(viewer, workspace)).select_related(
        "base"
    )
    page = paginate(request, plans.filter(status=status) if status else plans, "-id", size=limit)
    return listing(request, page, lambda plan: plan_head(request, plan))


@router.get("/plans/{int:plan_id}", response={200: PlanOut, 404: Problem})
def get_plan(request: HttpRequest, plan_id: int) -> Any:
    return describe_plan(request, visible_plan(request, plan_id))
