from collections.abc import Iterator

from tfcore.plan import Plan
from tfcore.rules.estate import Estate
from tfcore.rules.findings import Finding, Rule, Severity


def replacement(plan: Plan, estate: Estate) -> Iterator[Finding]:
    for change in plan.replacements:
        because = f", because {change.because}" if change.because else ""
        message = f"`{change.address}` is replaced{because}."
        yield Finding("replacement", Severity.INFO, change.address, message)


RULES: list[Rule] = [replacement]
