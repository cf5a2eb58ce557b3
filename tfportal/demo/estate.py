import os
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from django.utils import timezone

from accounts.models import Role
from accounts.viewer import EVERYWHERE, Viewer
from inventory.models import Source, Version
from inventory.sources import add_location
from inventory.sync import foreground, listing
from reviews.applies.reporting import Run, report_apply
from reviews.approvals import gate
from reviews.approvals.deciding import approve
from reviews.models import Plan
from reviews.submitting import Submission, submit
from tfcore.documents import Values, decode

RECORDINGS = Path(__file__).parent / "recordings"
PIPELINE = Viewer("pipeline", ((Role.CI, EVERYWHERE),))
REVIEWER = Viewer("platform-team", ((Role.APPROVER, EVERYWHERE),))

# How many days ago each story began, and the plan at which it stops so as to be still open.
_STORIES = {
    "efs-orphan": (190, ""),
    "surgery": (75, ""),
    "replacement": (28, "p14"),
    "secrets": (21, ""),
    "partial-apply": (12, ""),
    "drift": (13, "p5"),
    "sandbox-tofu": (4, ""),
}
# Plans that came from one pull request, and plans that were applied with nobody's approval.
_PULL_REQUESTS = {
    "efs-orphan": {"p3": 41, "p4": 41, "p8": 97, "p9": 97},
    "surgery": {"p5": 63, "p6": 63},
}
_UNAPPROVED = {("sandbox-tofu", "p3")}
_TIME_FIELD = re.compile(rb'("(?:timestamp|Created)":\s*")[^"]+')
_BETWEEN_STEPS = timedelta(minutes=4)


def build(folder: Path) -> None:
    """`folder` stands in for the bucket."""
    folder.mkdir()
    source = add_location(Source, str(folder))
    events = [dated for name, story in _STORIES.items() for dated in _dated(name, *story)]
    plans: dict[tuple[str, str], Plan] = {}
    for when, event in sorted(events, key=lambda dated: dated[0]):
        content = b""
        if "file" in event:
            content = _TIME_FIELD.sub(
                rb"\g<1>" + when.isoformat().encode(), event["file"].read_bytes()
            )
        if event["kind"] == "plan":
            plans[event["story"], event["id"]] = _send_plan(source, event, content, when)
        elif event["kind"] == "apply":
            _report(plans[event["story"], event["plan"]], event, content, when)
        elif event["kind"] in ("state", "lock", "delete-marker"):
            _write(source, folder / event["key"], content, when)
    _backdate()


def _dated(name: str, days: int, stop: str) -> Iterator[tuple[datetime, Values]]:
    """Plans and notes are spread over the story's days; what they wrote follows within minutes."""
    timeline = decode((RECORDINGS / name / "timeline.json").read_bytes())["events"]
    last = next((n for n, event in enumerate(timeline, 1) if event.get("id") == stop), 0)
    # Only that plan's workspace stops there.
    stopped = timeline[last - 1]["key"] if last else ""
    events = timeline[:last] + [event for event in timeline[last:] if event.get("key") != stopped]
    applied = {event["plan"] for event in events if event["kind"] == "apply"}
    turns = sum(event["kind"] in ("plan", "note") for event in events)
    when = timezone.now() - timedelta(days=days, hours=3)
    for event in events:
        when += (
            timedelta(days=days) / turns if event["kind"] in ("plan", "note") else _BETWEEN_STEPS
        )
        event |= {"story": name, "is_applied": event.get("id") in applied}
        yield when, event | ({"file": RECORDINGS / name / event["file"]} if "file" in event else {})


def _write(source: Source, path: Path, content: bytes, when: datetime) -> None:
    if content:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        os.utime(path, (when.timestamp(), when.timestamp()))
    else:
        path.unlink()
    listing.poll(source)
    # A folder keeps no time for a deletion.
    Version.objects.filter(deleted=True, status=Version.Status.PENDING).update(modified=when)
    list(foreground.read_all([source]))


def _send_plan(source: Source, event: Values, content: bytes, when: datetime) -> Plan:
    details = {name: event[name] for name in ("commit", "purpose", "exit_code", "title")}
    if number := _PULL_REQUESTS.get(event["story"], {}).get(event["id"]):
        details |= {"ci": "github", "repository": "acme/infrastructure", "pull_request": number}
    plan, _ = submit(
        PIPELINE, Submission(workspace=f"{source.url}/{event['key']}", **details), content
    )
    if event["is_applied"] and (event["story"], event["id"]) not in _UNAPPROVED:
        approve(REVIEWER, [plan], acknowledge=plan.critical)
        gate.ask(PIPELINE, Submission(workspace=str(plan.workspace_id)), content)
        plan.decisions.update(at=when + _BETWEEN_STEPS / 2)
    return plan


def _report(plan: Plan, event: Values, content: bytes, when: datetime) -> None:
    report_apply(PIPELINE, plan, Run(exit_code=event["exit_code"]), content)
    plan.applies.update(received_at=when)


def _backdate() -> None:
    """An open plan is kept young enough not to expire."""
    expiry = timezone.now() - Plan.LIFETIME / 2
    for plan in Plan.objects.all():
        plan.store(
            received_at=max(plan.planned_at, expiry)
            if plan.status in Plan.OPEN
            else plan.planned_at,
            reported_at=plan.applies.values_list("received_at", flat=True).first(),
        )
