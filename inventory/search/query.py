"""The search box's language, as conditions on spans. docs/search.md describes it."""

import re
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet

from inventory.models import Span, Term, Workspace
from tfcore.documents import encode
from tfcore.identity import is_unique_id
from tfcore.patterns import to_regex
from tfcore.terms import MAX_LENGTH, TAG_PREFIX, UNINDEXED, normalise

_TOKEN = re.compile(r'(?:[^\s"]|"[^"]*"|")+')
_QUOTED_VALUE = re.compile(r'([^"\[]*)"([^"]*)"')
_ATTRIBUTE = re.compile(r"([A-Za-z_][\w-]*)=(.+)")
_IP_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}")
_INDEXED_VALUE = re.compile(r"(?!true|false|null)[A-Za-z][\w.:/-]{2,}")
_COLUMNS = ("type", "account", "region", "module", "address")
_FLAGS = {
    "managed": Q(managed=True),
    "data": Q(managed=False),
    "tainted": Q(tainted=True),
    "deposed": ~Q(deposed=""),
    "secret": Q(has_secrets=True),
}
_MAX_TOKENS = 20


@dataclass
class Query:
    condition: Q = field(default_factory=Q)
    # What was typed apart from filters.
    words: list[str] = field(default_factory=list)


def parse(text: str, workspace: Workspace | None = None) -> Query:
    """Filters of one name are alternatives; everything else must all hold."""
    query = Query()
    alternatives: dict[str, Q] = {}
    for typed in _TOKEN.findall(text)[:_MAX_TOKENS]:
        quoted = _QUOTED_VALUE.fullmatch(typed)
        token = quoted[1] + quoted[2] if quoted else typed
        name, _, value = token.partition(":")
        if value and (condition := _filter(name, value)) is not None:
            alternatives[name] = alternatives.get(name, Q()) | condition
        elif value and name == "is" and value in _FLAGS:
            query.condition &= _FLAGS[value]
        elif value and name == "tag":
            query.condition &= _has_term(TAG_PREFIX + (value if "=" in value else f"{value}=*"))
        elif attribute := _ATTRIBUTE.fullmatch(token):
            query.condition &= _has_attribute(*attribute.groups())
        elif word := token.strip(",;()").strip("'`\""):
            query.words.append(word)
            query.condition &= _mentions(word, workspace)
    query.condition &= Q(*alternatives.values())
    return query


def is_identifier(word: str) -> bool:
    return (
        is_unique_id(word) or is_unique_id(word.lower()) or _IP_ADDRESS.fullmatch(word) is not None
    )


def terms_like(pattern: str) -> QuerySet[Term]:
    """A range on the index, narrowed further only if something follows the first `*`."""
    start, star, rest = normalise(pattern).partition("*")
    if not star:
        return Term.objects.filter(value=start)
    terms = Term.objects.filter(value__gte=start, value__lt=f"{start}\U0010ffff")
    return terms.filter(value__regex=to_regex(normalise(pattern))) if rest else terms


def _like(column: str, pattern: str) -> Q:
    return Q(**{f"{column}__regex": to_regex(pattern)} if "*" in pattern else {column: pattern})


def _filter(name: str, value: str) -> Q | None:
    if name == "workspace":
        return Q(workspace__in=Workspace.objects.filter(_like("name", value)))
    if name == "provider":
        return _like("provider", value) | _like("provider", f"*/{value}")
    return _like(name, value) if name in _COLUMNS else None


def _has_term(pattern: str) -> Q:
    return Q(body__in=terms_like(pattern).values("body"))


def _mentions(word: str, workspace: Workspace | None) -> Q:
    if is_identifier(word):
        return _has_term(word)
    in_address = _like("address", word) if "*" in word else Q(address__icontains=word)
    in_values = _has_term(word if "*" in word else f"{word}*")
    if workspace:
        return in_values | in_address
    # Apart, one half reads only the index of terms and the other only that of addresses.
    by_value, by_address = (
        Span.objects.filter(half).values("pk") for half in (in_values, in_address)
    )
    return Q(pk__in=by_value.union(by_address, all=True))


def _has_attribute(name: str, pattern: str) -> Q:
    """At any depth, or in a list. Bodies are compact JSON, so a pattern on their text is exact."""
    pieces = (re.escape(encode(piece).decode()[1:-1]) for piece in re.split(r"\*+", pattern))
    value = '[^"]*'.join(pieces)
    found = rf'"{re.escape(name)}":(\[([^\]]*,)?)?"?{value}"?[\],}}]'
    condition = Q(body__json__contains=f'"{name}":') & Q(body__json__regex=found)
    start = pattern.partition("*")[0]
    if _INDEXED_VALUE.fullmatch(start) and len(pattern) <= MAX_LENGTH and name not in UNINDEXED:
        return _has_term(pattern) & condition
    return condition
