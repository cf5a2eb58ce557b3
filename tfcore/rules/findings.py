from collections.abc import Callable, Iterable
from enum import StrEnum

import msgspec

from tfcore.plan import Plan
from tfcore.rules.estate import Estate


class Severity(StrEnum):
    INFO = "info"
    MEDIUM = "medium"
    HIGH = "high"  # A careful engineer would stop here; a routine plan has none.
    CRITICAL = "critical"

    @property
    def rank(self) -> int:
        return list(Severity).index(self)


class Finding(msgspec.Struct):
    rule: str
    severity: Severity
    # "" for a finding about the whole plan.
    address: str
    # One sentence. Names from the plan stand between backticks.
    message: str
    fix: str = ""


Rule = Callable[[Plan, Estate], Iterable[Finding]]


def risk_of(findings: Iterable[Finding]) -> Severity:
    severities = (finding.severity for finding in findings)
    return max(severities, key=lambda severity: severity.rank, default=Severity.INFO)
