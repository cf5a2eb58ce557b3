from collections.abc import Iterator

from tfcore.plan import Action, Plan
from tfcore.rules.estate import Estate
from tfcore.rules.findings import Finding, Rule, Severity


def errored(plan: Plan, estate: Estate) -> Iterator[Finding]:
    if plan.errored:
        message = "Planning failed, so these changes are only a part and cannot be applied."
        yield Finding("errored", Severity.HIGH, "", message, "Fix the error and plan again.")


def unknown_action(plan: Plan, estate: Estate) -> Iterator[Finding]:
    for change in plan.changes:
        if change.action is Action.UNKNOWN:
            message = f"`{change.address}` has the unknown action `{', '.join(change.steps)}`."
            yield Finding("unknown-action", Severity.HIGH, change.address, message)


def other_state(plan: Plan, estate: Estate) -> Iterator[Finding]:
    if not estate.base_matches():
        message = "The plan was made against a state that is no version of this workspace."
        yield Finding("other-state", Severity.HIGH, "", message, "Check the backend and workspace.")


RULES: list[Rule] = [errored, unknown_action, other_state]
