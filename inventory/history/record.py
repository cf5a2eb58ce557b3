"""For auditors: every state version of a period, with the plan and the approval behind it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import Count

from accounts.viewer import Viewer
from inventory.history.log import Log
from inventory.models import Version
from tfcore.history import Kind

_OF_PLAN = ("cause_id", "cause__commit", "cause__author", "cause__approver", "evidence")
COLUMNS = (
    *("time", "workspace", "version", "s3_version", "review", "changes"),
    *("plan", "commit", "author", "approver", "evidence"),
)
_IN_ORDER = ("approved", "passed by policy", "no resource changed", "first version")


def record_rows(viewer: Viewer, log: Log, *, only_exceptions: bool) -> Iterator[tuple[Any, ...]]:
    """A version that its plan explains only in part has a second row, for the rest."""
    changes: dict[tuple[int, int], dict[tuple[Any, ...], dict[str, int]]]
    changes = defaultdict(lambda: defaultdict(dict))
    counted = log.events(viewer).values_list("workspace_id", "seq", "kind", *_OF_PLAN)
    for workspace_id, seq, kind, *plan, number in counted.annotate(Count("pk")).iterator(2000):
        changes[workspace_id, seq][tuple(plan)][kind] = number
    versions = log.narrow(Version.objects.visible(viewer), "modified").select_related("workspace")
    for version in versions.order_by("modified", "workspace_id", "seq").iterator(2000):
        head = version.modified, version.workspace.name, version.seq, version.s3_id
        parts = changes.get((version.workspace_id, version.seq)) or {(None,) * len(_OF_PLAN): {}}
        for cause, kinds in parts.items():
            review = _review(version, set(kinds), cause[0], cause[3])
            if not (only_exceptions and review in _IN_ORDER):
                summary = ", ".join(f"{number} {kind}" for kind, number in sorted(kinds.items()))
                yield *head, review, summary, *cause


def _review(version: Version, kinds: set[str], plan_id: int | None, approver: str | None) -> str:
    if version.status != Version.Status.READ:
        return "not read"
    if not kinds:
        return "no resource changed"
    if plan_id is None:
        return "first version" if kinds == {Kind.PRESENT} else "no plan"
    if not approver:
        return "not approved"
    if approver.endswith("(emergency override)"):
        return "override"
    return "passed by policy" if approver == "policy" else "approved"
