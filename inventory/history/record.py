"""For auditors: every state version of a period, with the plan and the approval behind it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count

from accounts.viewer import Viewer
from inventory.history.log import Log
from inventory.models import Version
from inventory.models.history import Evidence
from tfcore.history import Kind

_OF_PLAN = ("cause_id", "cause__commit", "cause__author", "cause__approver")
COLUMNS = (
    *("time", "workspace", "version", "s3_version", "review", "changes"),
    *("plan", "commit", "author", "approver", "evidence"),
)
_IN_ORDER = ("approved", "passed by policy", "no resource changed", "first version")
_NO_PLAN = (None,) * len(_OF_PLAN)


@dataclass
class _Part:
    """What one plan, or none, did in one version. Its evidence is the weakest of its events'."""

    kinds: Counter[str] = field(default_factory=Counter)
    evidence: str | None = None


def record_rows(viewer: Viewer, log: Log, *, only_exceptions: bool) -> Iterator[tuple[Any, ...]]:
    """A version that its plan explains only in part has a second row, for the rest."""
    changes: dict[tuple[int, int], dict[tuple[Any, ...], _Part]]
    changes = defaultdict(lambda: defaultdict(_Part))
    counted = log.events(viewer).values_list("workspace_id", "seq", "kind", "evidence", *_OF_PLAN)
    for workspace_id, seq, kind, proof, *plan, number in counted.annotate(Count("pk")).iterator():
        part = changes[workspace_id, seq][tuple(plan)]
        part.kinds[kind] += number
        part.evidence = min(part.evidence or proof, proof, key=Evidence.values.index)
    versions = log.narrow(Version.objects.visible(viewer), "modified").select_related("workspace")
    for version in versions.order_by("modified", "workspace_id", "seq").iterator(2000):
        head = version.modified, version.workspace.name, version.seq, version.s3_id
        parts = changes.get((version.workspace_id, version.seq)) or {_NO_PLAN: _Part()}
        for cause, part in parts.items():
            kinds = part.kinds
            review = _review(version, set(kinds), cause[0], cause[3])
            if not (only_exceptions and review in _IN_ORDER):
                summary = ", ".join(f"{number} {kind}" for kind, number in sorted(kinds.items()))
                yield *head, review, summary, *cause, part.evidence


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
