"""Reviewing a plan against the stored estate, and keeping what was found."""

from accounts.viewer import Viewer
from inventory.bulk import insert
from inventory.models import Workspace
from reviews.base import Base
from reviews.estate import StoredEstate
from reviews.models import Plan, Protection, RuleSetting, StoredFinding
from reviews.models.plans import load
from tfcore import plan as core
from tfcore.documents import encode
from tfcore.patterns import matches
from tfcore.rules import Finding, Policy, Severity, review, risk_of


def judge(
    parsed: core.Plan, workspace: Workspace, base: Base, *, purpose: str, branch: str, commit: str
) -> list[Finding]:
    estate = StoredEstate(parsed, workspace, base, purpose=purpose, branch=branch, commit=commit)
    return review(parsed, estate, policy_of(workspace))


def policy_of(workspace: Workspace) -> Policy:
    """Where patterns overlap, the one with the most literal characters decides."""
    settings = [s for s in RuleSetting.objects.all() if matches(s.workspaces, workspace.name)]
    settings.sort(key=lambda s: (len(s.workspaces.replace("*", "")), s.set_at))
    return Policy(
        {s.rule: None if s.level == RuleSetting.OFF else Severity(s.level) for s in settings},
        [p.resources for p in Protection.objects.all() if matches(p.workspaces, workspace.name)],
    )


def store_findings(plan: Plan, findings: list[Finding]) -> None:
    insert(StoredFinding, ("plan_id", "json"), ((plan.pk, encode(f).decode()) for f in findings))


def withdraw_findings(plan: Plan, rule: str) -> None:
    rows = list(plan.findings.all())
    plan.findings.filter(pk__in=[row.pk for row in rows if row.finding.rule == rule]).delete()
    plan.store(risk=risk_of(row.finding for row in rows if row.finding.rule != rule))


def visible_findings(viewer: Viewer, plan: Plan) -> list[Finding]:
    """The worst first, with nothing of a workspace that the viewer may not see."""
    texts = plan.findings.order_by("pk").values_list("json", flat=True)
    findings = [load(text, Finding) for text in texts]
    others = {pk for finding in findings for pk in finding.cited} - {plan.workspace_id}
    seen = Workspace.objects.visible(viewer).filter(pk__in=others).values_list("pk", flat=True)
    allowed = {plan.workspace_id, *seen}
    return [finding.within(allowed) for finding in findings]
