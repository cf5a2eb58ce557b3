"""Whether a plan agrees with an event, and what the event was if so."""

from typing import Literal, NamedTuple

from inventory.history.evidence import Explanation
from inventory.models import Event, Evidence
from reviews.models import Plan
from tfcore.apply.report import Outcome, Progress, Report
from tfcore.documents import Values
from tfcore.history import Kind
from tfcore.identity import Identity, is_generated
from tfcore.knowledge import is_disposable
from tfcore.knowledge.safeguards import KEPT_ON_DESTROY
from tfcore.plan import Action, Change
from tfcore.values import FINGERPRINT_START, UNKNOWN, equivalent, is_empty, leaves

Step = Literal["come", "update", "move", "leave", "refresh"]

_GONE_ALREADY = "The plan found that it had been deleted outside Terraform."
_LEFT_TAINTED = "Its creation failed part of the way, and left it tainted."
_LOGGED_STEPS = {"come": "create", "update": "update", "leave": "delete"}


class Entry(NamedTuple):
    """One step of a plan's change to one object. It explains one event, and is then spent."""

    address: str
    deposed: str
    step: Step


class Claim(NamedTuple):
    explanation: Explanation
    entry: Entry
    # How many planned values the state bears out, less those that it contradicts.
    support: int = 0


class Candidate:
    """One plan, asked about the events after its base in order."""

    def __init__(self, plan: Plan, report: Report | None) -> None:
        self.plan, self.report = plan, report
        changes = plan.load_changes()
        self.changes = {(c.address, c.deposed): c for c in changes if c.mode == "managed"}
        self._moved = {c.previous_address: c for c in self.changes.values() if c.previous_address}
        self._drift = {drift.address: drift for drift in plan.content.outline.drift}
        self.spent: set[Entry] = set()

    def claim(self, event: Event) -> Claim | None:
        if event.seen == Kind.REMOVED:
            found = self._departure(event)
        elif event.seen in (Kind.ADDED, Kind.PRESENT):
            found = self._arrival(event)
        else:
            found = self._alteration(event) or self._recorded_drift(event)
        if not found or found.entry in self.spent:
            return None
        return self._as_reported(found, event, self.report) if self.report else found

    def _as_reported(self, claim: Claim, event: Event, report: Report) -> Claim | None:
        """A report confirms or withdraws what the states bear out. It adds nothing to them."""
        step = _LOGGED_STEPS.get(claim.entry.step, "")
        change = self._moved.get(event.address) if step == "delete" else None
        progress = report.steps.get(change.address if change else event.address, {}).get(step)
        why = claim.explanation
        if progress is Progress.DONE or (not progress and report.outcome is Outcome.SUCCEEDED):
            return claim._replace(explanation=why._replace(evidence=Evidence.APPLIED))
        if progress in (None, Progress.IN_FLIGHT):
            return claim
        if progress is Progress.FAILED and event.after and event.after.content.tainted:
            return claim._replace(explanation=why._replace(note=_LEFT_TAINTED))
        return None

    def _says(
        self, kind: Kind, event: Event, step: Step, support: int = 0, **details: str | bool
    ) -> Claim:
        explanation = Explanation(kind, Evidence.PLANNED, self.plan.pk, **details)  # type: ignore[arg-type]
        return Claim(explanation, Entry(event.address, event.deposed, step), support)

    def _departure(self, event: Event) -> Claim | None:
        # A deposed object may be the old half of this plan's own replacement.
        places = ((event.address, event.deposed), (event.address, ""))
        for change in (*map(self.changes.get, places), self._moved.get(event.address)):
            if change and change.previous_address == event.address and not change.destroys:
                return self._says(Kind.MOVED, event, "leave", note=f"It became `{change.address}`.")
            if change and _is_same(change, event.before.content.identity if event.before else None):
                if change.forgets or (change.destroys and _is_kept(change)):
                    return self._says(Kind.FORGOTTEN, event, "leave")
                if change.destroys:
                    is_half = change.action is Action.REPLACE
                    return self._says(
                        Kind.DESTROYED, event, "leave", note="It was being replaced." * is_half
                    )
        if (
            (drift := self._drift.get(event.address))
            and drift.deleted
            and drift.object_id == event.object_id
        ):
            return self._says(Kind.DESTROYED, event, "leave", note=_GONE_ALREADY)
        return None

    def _arrival(self, event: Event) -> Claim | None:
        change = self.changes.get((event.address, ""))
        if not (change and event.after):
            return None
        if change.creates:
            kind = Kind.REPLACED if change.action is Action.REPLACE else Kind.CREATED
            return self._says(
                kind, event, "come", _support(change, event), note=_why_replaced(change)
            )
        if change.imports and _is_same(change, event.after.content.identity):
            return self._says(Kind.IMPORTED, event, "come")
        if change.previous_address and _is_same(change, event.after.content.identity):
            return self._says(Kind.MOVED, event, "come", previous_address=change.previous_address)
        return None

    def _alteration(self, event: Event) -> Claim | None:
        change = self.changes.get((event.address, event.deposed))
        if not (change and event.before and event.after):
            return None
        if event.seen == Kind.MOVED:
            # Forgetting an object and importing it again is a move too.
            moves = change.previous_address == event.previous_address or (
                change.imports and _is_same(change, event.after.content.identity)
            )
            return self._says(Kind.MOVED, event, "move") if moves else self._remade(change, event)
        if change.before and not _is_same(change, event.before.content.identity):
            return None
        support = _support(change, event)
        if change.creates and self._shows_replacement(change, event):
            note = _why_replaced(change) if change.before else _GONE_ALREADY
            return self._says(
                Kind.REPLACED, event, "come", support, note=note, abandons=change.forgets
            )
        if (
            change.action is Action.UPDATE
            and event.seen != Kind.REPLACED
            and _shows_update(change, event)
        ):
            return self._says(Kind.UPDATED, event, "update", support)
        return None

    def _remade(self, change: Change, event: Event) -> Claim | None:
        """Destroyed at one address and created at another, a name looks as if it had moved."""
        old = self.changes.get((event.previous_address, ""))
        if not (change.creates and old and old.destroys) or is_generated(event.object_id):
            return None
        kind = Kind.REPLACED if change.action is Action.REPLACE else Kind.CREATED
        details: dict[str, str | bool] = {
            "note": _why_replaced(change),
            "ends_previous": old.action is Action.DELETE,
        }
        return self._says(kind, event, "come", _support(change, event), **details)

    def _shows_replacement(self, change: Change, event: Event) -> bool:
        """An id that is a name survives a replacement, which then looks like an update."""
        if event.seen == Kind.REPLACED:
            return True
        if is_generated(event.object_id):
            return False
        forcing = {str(path[0]) for path in change.replace_paths if path}
        return not forcing or bool(forcing.intersection(event.attributes.split()))

    def _recorded_drift(self, event: Event) -> Claim | None:
        """An apply also writes down what its refresh found."""
        drift = self._drift.get(event.address)
        if not drift or event.seen != Kind.UPDATED:
            return None
        if not set(event.attributes.split()) <= {attribute.name for attribute in drift.attributes}:
            return None
        if drift.is_real:
            return self._says(
                Kind.UPDATED, event, "refresh", note="It was changed outside Terraform."
            )
        return self._says(Kind.REFRESHED, event, "refresh")


def _is_same(change: Change, identity: Identity | None) -> bool:
    # A move may change the type, and is the same object still.
    return identity is not None and not change.identity._replace(type=identity.type).differs_from(
        identity
    )


def _is_kept(change: Change) -> bool:
    """With `skip_destroy`, a destroy only drops the object from the state."""
    return bool(KEPT_ON_DESTROY.switched_on(change.type, change.before)) and not is_disposable(
        change.type
    )


def _why_replaced(change: Change) -> str:
    if change.action is not Action.REPLACE or not change.because:
        return ""
    return f"Because {change.because}."


def _comparable(change: Change) -> Values:
    """The values that the plan sets, where it knows them in full."""
    after = change.after or {}
    return {
        name: after.get(name)
        for name in change.changed_attributes()
        if not any(
            isinstance(leaf, str) and (leaf == UNKNOWN or FINGERPRINT_START in leaf)
            for _, leaf in leaves(after.get(name))
        )
        and (change.before or not is_empty(after.get(name)))
    }


def _support(change: Change, event: Event) -> int:
    stored = event.after.content.attributes if event.after else {}
    agreeing = [
        equivalent(value, stored.get(name), ordered=False)
        for name, value in _comparable(change).items()
    ]
    return 2 * sum(agreeing) - len(agreeing)


def _shows_update(change: Change, event: Event) -> bool:
    """Providers tidy some values as they apply, so not every one has to match."""
    planned, comparable = set(change.changed_attributes()), _comparable(change)
    if not planned.intersection(event.attributes.split()):
        return False
    return planned != comparable.keys() or _support(change, event) > -len(comparable)
