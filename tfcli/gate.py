import time
from typing import Any, NamedTuple

import click

from tfcli.client import Portal, UnreachableError
from tfcli.plans import PlanFile, load_plan, plan_options
from tfcli.receipts import leave_receipt, send_receipts
from tfcli.terminal import paint, show
from tfcore.gate import GateOutcome as Outcome

# 1 is any other error, and 2 a wrong use of the command.
EXIT_CODES = {
    Outcome.OPEN: 0,
    Outcome.PENDING: 3,
    Outcome.REJECTED: 4,
    Outcome.STALE: 5,
    Outcome.ENDED: 6,
    Outcome.REFUSED: 7,
    Outcome.UNKNOWN: 8,
}
_POLL_SECONDS = 3
_LONGEST_REASON = 4000


class Answer(NamedTuple):
    outcome: Outcome
    reason: str
    plan: int | None = None
    is_from_portal: bool = False

    @property
    def line(self) -> str:
        word = "Open" if self.outcome is Outcome.OPEN else f"Shut ({self.outcome})"
        return paint(f"{word}: {self.reason}")


@click.command()
@click.argument("file")
@plan_options
@click.option("--wait", is_flag=True, help="Block until someone decides.")
@click.option("--timeout", type=click.IntRange(0), default=3600, help="Seconds to --wait for.")
@click.option("--dry-run", is_flag=True, help="No apply follows, so spend no approval.")
@click.option("--advisory", is_flag=True, help="Only report: exit 0 whatever the answer.")
@click.option("--break-glass", metavar="REASON", help="Pass in any case, and leave a receipt.")
def gate(
    file: str,
    url: str,
    wait: bool,
    timeout: int,
    dry_run: bool,
    advisory: bool,
    break_glass: str | None,
    **details: Any,
) -> None:
    """Exit 0 only if this plan is approved and the state has not changed.

    \b
      tfportal gate plan.json && terraform apply tfplan

    \b
    3 pending, 4 rejected, 5 stale, 6 applied, superseded, closed or expired,
    7 errored or on another backend, 8 the portal or the bucket cannot be reached.
    """
    # An unset variable in `--break-glass "$REASON"` must not open the gate.
    if break_glass is not None and not break_glass.strip():
        raise click.UsageError("--break-glass needs a reason.")
    portal, plan = Portal(url), load_plan(file, **details)
    try:
        answer = _ask(portal, plan, dry_run)
        if wait and not (advisory or break_glass):
            answer = _wait(portal, plan, dry_run, answer, time.monotonic() + timeout)
    except click.ClickException as error:
        if not (advisory or break_glass):
            raise
        answer = Answer(Outcome.UNKNOWN, error.message)
    show([answer.line])
    is_shut = answer.outcome is not Outcome.OPEN
    if is_shut and break_glass:
        leave_receipt(plan, break_glass[:_LONGEST_REASON])
        click.echo("Passing all the same. The portal gets a receipt when it can be reached.")
    if answer.is_from_portal:
        send_receipts(portal)
    if is_shut and not (advisory or break_glass):
        raise SystemExit(EXIT_CODES[answer.outcome])


def _ask(portal: Portal, plan: PlanFile, dry_run: bool) -> Answer:
    try:
        reply = portal.call("gate", plan.query | {"dry_run": dry_run}, plan.data)
        reason = f"{reply['reason']} {reply['url'] or ''}".rstrip()
        return Answer(Outcome(reply["outcome"]), reason, reply["plan"], is_from_portal=True)
    except UnreachableError as error:
        return Answer(Outcome.UNKNOWN, error.message)
    except (KeyError, TypeError, ValueError):
        return Answer(Outcome.UNKNOWN, "The portal's answer is not one that this command knows.")


def _wait(portal: Portal, plan: PlanFile, dry_run: bool, answer: Answer, until: float) -> Answer:
    if answer.outcome is Outcome.PENDING:
        click.echo(paint(f"Waiting: {answer.reason}"), err=True)
    while answer.outcome in (Outcome.PENDING, Outcome.UNKNOWN) and time.monotonic() < until:
        time.sleep(_POLL_SECONDS)
        if not _is_undecided(portal, answer):
            answer = _ask(portal, plan, dry_run)
    return answer


def _is_undecided(portal: Portal, answer: Answer) -> bool:
    """Cheaper than sending the plan again."""
    try:
        is_pending = answer.outcome is Outcome.PENDING
        return is_pending and portal.call(f"plans/{answer.plan}", {})["status"] == "pending"
    except UnreachableError:
        return False
