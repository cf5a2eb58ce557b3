"""Whether a new plan is just what a failed apply left to do."""

from typing import NamedTuple

from tfcore.plan import Change
from tfcore.values import UNKNOWN, equivalent, leaves


class Remainder(NamedTuple):
    # Addresses that it changes although nothing was left to do there, or in another way.
    new: list[str]
    different: list[str]
    # What was left to do and is not in it.
    dropped: list[str]


def compare(left: list[Change], following: list[Change]) -> Remainder:
    earlier = {change.address: change for change in left}
    later = [change for change in following if change.mode == "managed"]
    addresses = {change.address for change in later}
    different = {c.address for c in later if not _continues(earlier.get(c.address), c)}
    return Remainder(
        new=sorted(addresses - earlier.keys()),
        different=sorted(different & earlier.keys()),
        dropped=sorted(earlier.keys() - addresses),
    )


def _continues(earlier: Change | None, later: Change) -> bool:
    if earlier is None or (later.imports and not earlier.imports):
        return False
    # A create that failed can leave a tainted object, which is then replaced.
    retries = earlier.creates and later.reason == "replace_because_tainted"
    if not (retries or set(later.steps) <= set(earlier.steps)):
        return False
    was, now = earlier.after or {}, later.after or {}
    return all(
        equivalent(was.get(name), now.get(name), ordered=False)
        for name in (later.changed_attributes() if now else ())
        if all(leaf != UNKNOWN for _, leaf in leaves([was.get(name), now.get(name)]))
    )
