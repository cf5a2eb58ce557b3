"""Taking in a plan, however it arrived."""

from datetime import UTC, datetime
from typing import Annotated, Literal

import msgspec
from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel, Field

from accounts.viewer import Viewer
from inventory.bulk import insert
from inventory.hashkey import hash_key
from inventory.history.settling import mark_unsettled, settle
from inventory.lookup import workspace_for_plan
from inventory.models import Workspace
from inventory.stores import StoreError
from inventory.sync.reading import refresh
from reviews import drift
from reviews.base import Base, find_base
from reviews.findings import judge, store_findings
from reviews.models import Plan, PlanContent, PlannedChange
from tfcore import plan as core
from tfcore.documents import encode, unpack
from tfcore.plan.summary import first_status, summarise, worst_first
from tfcore.rules import Finding, risk_of
from web.errors import Unavailable

_ONE_LINE = r"^[^\x00-\x1f]*$"


class Submission(BaseModel):
    """What plan JSON does not say about itself."""

    workspace: Annotated[
        str, Field(min_length=1, pattern=_ONE_LINE, description="Its id, name or s3://bucket/key.")
    ]
    purpose: Literal["change", "drift-check"] = "change"
    commit: Annotated[str, Field(max_length=100, pattern=_ONE_LINE)] = ""
    branch: Annotated[str, Field(max_length=300, pattern=_ONE_LINE)] = ""
    title: Annotated[str, Field(max_length=300, pattern=_ONE_LINE)] = ""
    author: Annotated[str, Field(max_length=200, pattern=_ONE_LINE)] = ""
    run_url: Annotated[str, Field(max_length=1000, pattern=r"^(https?://[^\x00-\x20]+)?$")] = ""
    exit_code: Annotated[int | None, Field(description="Of `plan -detailed-exitcode`.")] = None
    serial: Annotated[
        int | None, Field(ge=0, lt=2**63, description="Of the state in the saved plan.")
    ] = None
    lineage: Annotated[str, Field(max_length=100, pattern=_ONE_LINE)] = ""


def submit(viewer: Viewer, submission: Submission, data: bytes) -> tuple[Plan, bool]:
    """Returns the plan, and whether it is new rather than a repeat."""
    data = unpack(data)
    parsed = core.read_plan(data, hash_key())
    parsed.errored |= submission.exit_code == 1
    workspace = caught_up(workspace_for_plan(viewer, submission.workspace))
    base = find_base(workspace, parsed, submission.serial, submission.lineage)
    findings = judge(
        parsed, workspace, base, **submission.model_dump(include={"purpose", "branch", "commit"})
    )
    plan = _describe(viewer, submission, workspace, base, parsed)
    plan.file_mac, plan.risk = hash_key().derive("plan file").hex(data), risk_of(findings)
    with transaction.atomic():
        locked = workspace.lock()
        same = {name: getattr(plan, name) for name in ("file_mac", "base", "commit", "purpose")}
        repeat = locked.plans.filter(**same).first()
        if not repeat:
            _store(plan, parsed, findings)
            drift.record(plan, parsed)
            mark_unsettled(locked, plan.base_seq + 1)
    settle(workspace)
    return Plan.objects.get(pk=(repeat or plan).pk), not repeat


def caught_up(workspace: Workspace) -> Workspace:
    """A plan judged against an old head gets a wrong answer, so failing to read is an error."""
    try:
        refresh(workspace)
    except StoreError as error:
        raise Unavailable(f"The state at {workspace.url} cannot be checked: {error}.") from None
    return workspace


def _describe(
    viewer: Viewer, submission: Submission, workspace: Workspace, base: Base, parsed: core.Plan
) -> Plan:
    now = timezone.now()
    try:
        planned_at = min(now, datetime.fromisoformat(parsed.timestamp).astimezone(UTC))
    except (ValueError, OverflowError):
        planned_at = now
    return Plan(
        workspace=workspace,
        base=base.version,
        base_matches=base.matches,
        status=first_status(parsed, submission.purpose),
        digest=parsed.digest,
        sender=viewer.name,
        received_at=now,
        planned_at=planned_at,
        **submission.model_dump(
            include={"purpose", "commit", "branch", "title", "author", "run_url"}
        ),
    )


def _store(plan: Plan, parsed: core.Plan, findings: list[Finding]) -> None:
    summary = summarise(parsed)
    plan.verdict, plan.counts = summary.verdict, msgspec.to_builtins(summary.counts)
    plan.save()
    outline = msgspec.structs.replace(parsed, changes=[], unchanged=[], dependencies={})
    PlanContent.objects.create(
        plan=plan, summary_json=encode(summary).decode(), outline_json=encode(outline).decode()
    )
    changes = enumerate(worst_first(parsed.changes, findings))
    insert(
        PlannedChange,
        ("plan_id", "position", "address", "effect", "json"),
        ((plan.pk, position, c.address, c.effect, encode(c).decode()) for position, c in changes),
    )
    store_findings(plan, findings)
