"""A plan's changes as a list to filter, fold and compare, without reading their values."""

from collections import defaultdict
from typing import NamedTuple

import msgspec

from inventory.bulk import tuples
from reviews.models import Plan
from tfcore.addresses import Address
from tfcore.rules import Severity


class _Brief(msgspec.Struct):
    likeness: str = ""
    deposed: str = ""


_brief = msgspec.json.Decoder(_Brief).decode


class Entry(NamedTuple):
    position: int
    address: str
    effect: str
    deposed: str
    likeness: str

    @property
    def module(self) -> str:
        return Address.parse(self.address).module


class Comparison(NamedTuple):
    """With the previous plan of the same branch."""

    previous: Plan
    added: list[Entry]
    altered: list[Entry]
    dropped: list[Entry]


def entries_of(plan: Plan) -> list[Entry]:
    rows = tuples(plan.changes.order_by("position"), "position", "address", "effect", "json")
    return [
        Entry(position, address, effect, brief.deposed, brief.likeness)
        for position, address, effect, text in rows
        for brief in [_brief(text)]
    ]


def folded(entries: list[Entry], risks: dict[str, Severity]) -> list[list[Entry]]:
    """Changes that do the same thing, at the same risk, in the place of the first."""
    alike = defaultdict(list)
    for entry in entries:
        alike[entry.likeness, risks.get(entry.address)].append(entry)
    return list(alike.values())


def since_previous(plan: Plan, entries: list[Entry]) -> Comparison | None:
    earlier = Plan.objects.filter(
        workspace=plan.workspace_id, branch=plan.branch, purpose=plan.purpose, pk__lt=plan.pk
    )
    previous = earlier.order_by("pk").last() if plan.branch else None
    # After an apply, the next plan of a branch is other work.
    if not previous or previous.status == Plan.Status.APPLIED:
        return None
    old = {(entry.address, entry.deposed): entry for entry in entries_of(previous)}
    new = {(entry.address, entry.deposed): entry for entry in entries}
    return Comparison(
        previous,
        [entry for place, entry in new.items() if place not in old],
        [e for place, e in new.items() if place in old and old[place].likeness != e.likeness],
        [entry for place, entry in old.items() if place not in new],
    )
