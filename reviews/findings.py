"""Reviewing a plan against the stored estate, and keeping what was found."""

from accounts.viewer import Viewer
from inventory.bulk import insert
from inventory.models import Workspace
from reviews.base import Base
from reviews.estate import StoredEstate
from reviews.models import Plan, StoredFinding
from tfcore import plan as core
from tfcore.documents import encode
from tfcore.rules import Finding, review


def judge(
    parsed: core.Plan, workspace: Workspace, base: Base, *, purpose: str, branch: str, commit: str
) -> list[Finding]:
    return review(parsed, StoredEstate(workspace, base, purpose, branch, commit))


def store_findings(plan: Plan, findings: list[Finding]) -> None:
    insert(StoredFinding, ("plan_id", "json"), ((plan.pk, encode(f).decode()) for f in findings))


def visible_findings(viewer: Viewer, plan: Plan) -> list[Finding]:
    """The worst first."""
    return [row.finding for row in plan.findings.order_by("pk")]
