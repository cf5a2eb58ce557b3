"""Reviewing a plan against the stored estate, and keeping what was found."""

from accounts.viewer import Viewer
from inventory.bulk import insert
from inventory.models import Workspace
from reviews.base import Base
from reviews.estate import StoredEstate
from reviews.models import Plan, Protection, RuleSetting, StoredFinding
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
    return findings_by_plan(viewer, [plan])[plan.pk]


def findings_by_plan(viewer: Viewer, plans: list[Plan]) -> dict[int, list[Finding]]:
    stored: dict[int, list[Finding]] = {plan.pk: [] for plan in plans}
    for row in StoredFinding.objects.filter(plan__in=plans).order_by("pk"):
        stored[row.plan_id].append(row.finding)
    others = {pk for p in plans for f in stored[p.pk] for pk in f.cited - {p.workspace_id}}
    seen = set(Workspace.objects.visible(viewer).filter(pk__in=others).values_list("pk", flat=True))
    return {p.pk: [f.within(seen | {p.workspace_id}) for f in stored[p.pk]] for p in plans}
