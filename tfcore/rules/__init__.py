"""Judging a plan. A rule is a pure function from the plan and the estate to findings."""

from tfcore.plan import Plan
from tfcore.rules import plan_itself, replacements
from tfcore.rules.estate import Estate, NoEstate
from tfcore.rules.findings import Finding, Rule, Severity, risk_of

RULES: list[Rule] = [*plan_itself.RULES, *replacements.RULES]

__all__ = ["RULES", "Estate", "Finding", "NoEstate", "Severity", "review", "risk_of"]


def review(plan: Plan, estate: Estate) -> list[Finding]:
    """Every finding, the worst first."""
    findings = [finding for rule in RULES for finding in rule(plan, estate)]
    return sorted(findings, key=lambda finding: (-finding.severity.rank, finding.address))
