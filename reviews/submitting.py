"""Taking in a plan, however it arrived."""

from datetime import UTC, datetime
from typing import Annotated, Literal, NamedTuple

import msgspec
from django.db import transaction
from django.utils import timezone
from pydantic import Field

from accounts.viewer import Viewer
from inventory.bulk import insert
from inventory.hashkey import hash_key
from inventory.history.settling import mark_unsettled, settle
from inventory.lookup import workspace_for_plan
from inventory.models import Version, Workspace
from inventory.stores import StoreError
from inventory.sync.reading import refresh
from reviews import drift
from reviews.approvals.inheriting import link_precedents
from reviews.base import Base, find_base
from reviews.change_sets.origins import LINK, ONE_LINE, Origin, change_set_for
from reviews.ci.pipelines import is_trusted, vouched, vouches_for
from reviews.findings import store_findings
from reviews.judging.running import judge
from reviews.models import Plan, PlanContent, PlannedChange
from reviews.reconciling import restate
from reviews.signals import Happening, announce
from tfcore import plan as core
from tfcore.documents import encode, unpack
from tfcore.plan import likeness
from tfcore.plan.summary import first_status, summarise, worst_first
from tfcore.rules import Finding, Severity, risk_of
from web.errors import Unavailable


class Submission(Origin):
    """What plan JSON does not say about itself."""

    workspace: Annotated[
        str, Field(min_length=1, pattern=ONE_LINE, description="Its id, name or s3://bucket/key.")
    ]
    purpose: Literal["change", "drift-check"] = "change"
    branch: Annotated[str, Field(max_length=300, pattern=ONE_LINE)] = ""
    title: Annotated[str, Field(max_length=300, pattern=ONE_LINE)] = ""
    author: Annotated[str, Field(max_length=200, pattern=ONE_LINE)] = ""
    actor: Annotated[
        str, Field(max_length=200, pattern=ONE_LINE, description="Who started the pipeline.")
    ] = ""
    run_url: Annotated[str, Field(max_length=1000, pattern=LINK)] = ""
    exit_code: Annotated[int | None, Field(description="Of `plan -detailed-exitcode`.")] = None
    serial: Annotated[
        int | None, Field(ge=0, lt=2**63, description="Of the state in the saved plan.")
    ] = None
    lineage: Annotated[str, Field(max_length=100, pattern=ONE_LINE)] = ""
    backend: Annotated[
        str, Field(max_length=50, pattern=ONE_LINE, description="Its type, in the saved plan.")
    ] = ""
    config: Annotated[
        str, Field(max_length=128, description="A hash of the saved plan's `tfconfig/`.")
    ] = ""


class Upload(NamedTuple):
    """A plan that has been read, for a workspace that has just caught up with its bucket."""

    parsed: core.Plan
    workspace: Workspace
    head: Version | None
    base: Base
    file_mac: str


def submit(viewer: Viewer, submission: Submission, data: bytes) -> tuple[Plan, bool]:
    """Returns the plan, and whether it is new rather than a repeat."""
    submission = vouched(viewer, submission)
    return _take(viewer, submission, _read(viewer, submission, data))


def identify(viewer: Viewer, submission: Submission, data: bytes) -> tuple[Plan, Base]:
    """The plan that this file was sent as, whatever the commit; or else a new one.

    Also the version that the file fits now, which need not be the plan's base.
    """
    submission = vouched(viewer, submission.model_copy(update={"purpose": "change"}))
    upload = _read(viewer, submission, data)
    sent = upload.workspace.plans.filter(file_mac=upload.file_mac, purpose=Plan.Purpose.CHANGE)
    plan = sent.order_by("-pk").first() or _take(viewer, submission, upload)[0]
    return plan, upload.base


def file_mac(hashed: str) -> str:
    return hash_key().derive("plan file").hex(hashed.encode())


def _read(viewer: Viewer, submission: Submission, data: bytes) -> Upload:
    data = unpack(data)
    parsed = core.read_plan(data, hash_key())
    parsed.errored |= submission.exit_code == 1
    workspace = caught_up(workspace_for_plan(viewer, submission.workspace))
    head = workspace.versions.filter(seq=workspace.head_seq).first()
    base = find_base(head, parsed, submission.serial, submission.lineage)
    return Upload(parsed, workspace, head, base, file_mac(likeness.file_hash(data)))


def _take(viewer: Viewer, submission: Submission, upload: Upload) -> tuple[Plan, bool]:
    parsed, workspace, _, base, _ = upload
    findings = judge(
        parsed, workspace, base, **submission.model_dump(include={"purpose", "branch", "commit"})
    )
    plan = _describe(viewer, submission, upload)
    plan.risk, plan.author_verified = risk_of(findings), vouches_for(viewer, plan.author)
    plan.critical = sorted({f.address for f in findings if f.severity is Severity.CRITICAL} - {""})
    if plan.purpose == Plan.Purpose.CHANGE:
        plan.change_set = change_set_for(submission)
    with transaction.atomic():
        locked = workspace.lock()
        same = {name: getattr(plan, name) for name in ("file_mac", "base", "commit", "purpose")}
        repeat = locked.plans.filter(**same).first()
        if not repeat:
            _store(plan, parsed, findings)
            drift.record(plan, parsed)
            link_precedents(plan)
            restate(locked)
            mark_unsettled(locked, plan.base_seq + 1)
            announce(plan, Happening.ARRIVED)
    settle(workspace)
    return Plan.objects.get(pk=(repeat or plan).pk), not repeat


def caught_up(workspace: Workspace) -> Workspace:
    """A plan judged against an old head gets a wrong answer, so failing to read is an error."""
    try:
        refresh(workspace)
    except StoreError as error:
        raise Unavailable(f"The state at {workspace.url} cannot be checked: {error}.") from None
    return workspace


def _describe(viewer: Viewer, submission: Submission, upload: Upload) -> Plan:
    parsed, workspace, head, base, _ = upload
    now, config = timezone.now(), submission.config.encode()
    try:
        planned_at = min(now, datetime.fromisoformat(parsed.timestamp).astimezone(UTC))
    except (ValueError, OverflowError):
        planned_at = now
    return Plan(
        workspace=workspace,
        base=base.version,
        base_matches=base.matches,
        arrived_on=head,
        status=first_status(parsed, submission.purpose),
        digest=parsed.digest,
        file_mac=upload.file_mac,
        config_mac=hash_key().derive("plan code").hex(config) if config else "",
        diff_hash=likeness.diff_hash(parsed),
        has_unknown_values=likeness.has_unknown_values(parsed),
        is_partial=parsed.partial or parsed.refresh_only,
        is_clean=not (parsed.has_changes or parsed.partial or parsed.refresh_only),
        is_trusted=is_trusted(viewer),
        sender=viewer.name,
        sent_by=viewer.person,
        received_at=now,
        planned_at=planned_at,
        **submission.model_dump(
            include={
                "purpose",
                "commit",
                "branch",
                "title",
                "author",
                "actor",
                "run_url",
                "backend",
                "serial",
                "lineage",
            }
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
