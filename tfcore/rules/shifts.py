"""Finding values that slide from one `count` index to another, as when a list loses an item."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from tfcore.addresses import format_key, without_keys
from tfcore.documents import Json, Values
from tfcore.knowledge.attributes import is_hidden
from tfcore.plan import Action, Change, Plan
from tfcore.rules.renames import traits
from tfcore.values import UNKNOWN, Path

# A string key is matched too, so that an index is never found inside one.
_KEY = re.compile(r'\[(?:(\d+)|"(?:[^"\\]|\\.)*")\]')
_NAME_START = re.compile(r".*[-_/:]", re.DOTALL)
_NAME_END = re.compile(r"[-_/:.].*", re.DOTALL)


class Shift(NamedTuple):
    # The resource or the module that has the `count`.
    block: str
    # By address, its index in the block.
    indexes: dict[str, int]
    changes: list[Change]
    # By address, the change at the index whose values it gets.
    sources: dict[str, Change]
    # For each index that exists now, a key for `for_each`.
    keys: dict[int, str]

    @property
    def cause(self) -> str:
        return f"The `count` indexes of `{self.block}` shift, so instances take each other's place."

    def moves(self, index: int) -> tuple[str, str]:
        return f"{self.block}[{index}]", f"{self.block}{format_key(self.keys[index])}"


class _Slide(NamedTuple):
    source: int
    target: int
    paths: list[Path]


def _splits(address: str) -> Iterator[tuple[str, int, str]]:
    """The text before each numeric index, the index, and the text after it."""
    for match in _KEY.finditer(address):
        if match[1]:
            yield address[: match.start()], int(match[1]), address[match.end() :]


def find_shifts(plan: Plan) -> list[Shift]:
    blocks: dict[str, dict[str, dict[int, Change]]] = defaultdict(lambda: defaultdict(dict))
    for change in plan.changes:
        if change.mode == "managed" and not change.deposed and change.action is not Action.NONE:
            for block, index, rest in _splits(change.address):
                blocks[block][rest][index] = change
    slid = {
        block: found
        for block, families in blocks.items()
        if (found := {rest: s for rest, family in families.items() if (s := _slides(family))})
    }
    untouched: dict[tuple[str, str], dict[int, Values]] = defaultdict(dict)
    for existing in plan.unchanged if slid else ():
        for block, index, rest in _splits(existing.address):
            if rest in slid.get(block, ()):
                untouched[block, rest][index] = existing.values
    shifts = []
    for block, slides in slid.items():
        families, rest = blocks[block], next(iter(slides))
        olds = {index: change.before for index, change in families[rest].items() if change.before}
        keys = _keys(untouched[block, rest] | olds, slides[rest])
        shifts.append(_shift(block, families, slides, keys))
    others = {block: families for block, families in blocks.items() if block not in slid}
    return [*shifts, *_followers(plan, shifts, others)]


def _followers(
    plan: Plan, shifts: list[Shift], blocks: dict[str, dict[str, dict[int, Change]]]
) -> Iterator[Shift]:
    """Blocks that are counted along with a shifted one. Their new values are not known yet."""
    leaders = {without_keys(change.address): shift for shift in shifts for change in shift.changes}
    taken = {change.address for shift in shifts for change in shift.changes}
    for block, families in blocks.items() if shifts else ():
        members = [(i, c) for i, c in families.get("", {}).items() if c.address not in taken]
        needs = (name for _, c in members for name in plan.dependencies.get(c.address, ()))
        leader = next((leaders[name] for name in needs if name in leaders), None)
        if leader and {index for index, _ in members} == set(leader.indexes.values()):
            indexes = {change.address: index for index, change in members}
            yield Shift(block, indexes, [change for _, change in members], {}, leader.keys)


def _shift(
    block: str,
    families: dict[str, dict[int, Change]],
    slides: dict[str, list[_Slide]],
    keys: dict[int, str],
) -> Shift:
    moves = {slide.target: slide.source for found in slides.values() for slide in found}
    first = min(*moves, *moves.values())
    members = [(i, c) for family in families.values() for i, c in family.items() if i >= first]
    sources = {
        family[target].address: family[source]
        for family in families.values()
        for target, source in moves.items()
        if target in family and source in family
    }
    return Shift(block, {c.address: i for i, c in members}, [c for _, c in members], sources, keys)


def _slides(family: dict[int, Change]) -> list[_Slide]:
    """A value slides if one index alone had it and loses it, and another gains it."""
    if len(family) < 2 or not any(change.before and change.after for change in family.values()):
        return []
    old = {index: traits(change.before) for index, change in family.items()}
    new = {index: traits(change.after) for index, change in family.items()}
    holders: dict[tuple[Path, Json], list[int]] = defaultdict(list)
    for index, held in old.items():
        for trait in held.items():
            holders[trait].append(index)
    # Two instances that swap weights or sizes in place are not a list that was reordered.
    numbers_count = any(change.action is not Action.UPDATE for change in family.values())
    slides = []
    for target, wanted in new.items():
        votes: dict[int, list[Path]] = defaultdict(list)
        for path, leaf in wanted.items():
            sources = holders.get((path, leaf), ())
            is_telling = isinstance(leaf, str) or (numbers_count and leaf is not True)
            if is_telling and len(sources) == 1 and sources[0] != target:
                source = family[sources[0]]
                is_unknown = (source.after or {}).get(str(path[0])) == UNKNOWN
                if new[sources[0]].get(path) != leaf and not is_unknown:
                    votes[sources[0]].append(path)
        if votes:
            best = max(votes, key=lambda index: len(votes[index]))
            slides.append(_Slide(best, target, votes[best]))
    return slides


def _keys(olds: dict[int, Values], slides: list[_Slide]) -> dict[int, str]:
    """The list's items, as far as the values that slid give them away."""
    held = {index: traits(values) for index, values in sorted(olds.items())}
    paths = Counter(path for slide in slides for path in slide.paths)
    for path in sorted(paths, key=lambda path: (-paths[path], len(path))):
        texts = [str(values.get(path, "")) for values in held.values()]
        if all(texts) and len(set(texts)) == len(texts) and not any(map(is_hidden, texts)):
            return dict(zip(held, _distinct_parts(texts), strict=True))
    return {index: f"KEY_{index}" for index in held}


def _distinct_parts(texts: list[str]) -> list[str]:
    """`alice` and `bob` from `acme-alice-logs` and `acme-bob-logs`. Addresses stay whole."""
    if len(texts) < 2 or texts[0][0].isdigit():
        return texts
    start = _NAME_START.match(_common_start(texts))
    end = _NAME_END.search(_common_start([text[::-1] for text in texts])[::-1])
    parts = [text[start.end() if start else 0 :] for text in texts]
    parts = [part.removesuffix(end[0] if end else "") for part in parts]
    return parts if all(parts) and len(set(parts)) == len(parts) else texts


def _common_start(texts: list[str]) -> str:
    columns = takewhile(lambda chars: len(set(chars)) == 1, zip(*texts, strict=False))
    return "".join(chars[0] for chars in columns)
