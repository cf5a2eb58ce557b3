"""Running a search."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Subquery, When

from accounts.viewer import Viewer
from inventory.bulk import tuples
from inventory.models import Span, Term, Version, Workspace
from inventory.search.query import Query
from tfcore.terms import normalise
from web.paging import COUNT_LIMIT

FACETS = ("type", "provider", "account", "region")
OWNER, OTHER = 0, 1


def matching(
    viewer: Viewer, query: Query, workspace: Workspace | None = None, *, past: bool = False
) -> QuerySet[Span]:
    """With `past`, each object that ever matched, as it last did."""
    spans = Span.objects.visible(viewer, workspace).filter(query.condition)
    if not past:
        return spans.current()
    same = {
        "object_key": OuterRef("object_key"),
        "workspace": OuterRef("workspace"),
        "managed": OuterRef("managed"),
    }
    return spans.filter(
        ~Exists(Span.objects.filter(query.condition, upto__gt=OuterRef("upto"), **same))
    )


def ranked(spans: QuerySet[Span], query: Query) -> tuple[QuerySet[Span], tuple[str, ...]]:
    """With `until` on those that are past, and the order that puts an id's owner first."""
    following = Version.objects.filter(
        workspace=OuterRef("workspace"), seq__gt=OuterRef("upto"), status=Version.Status.READ
    )
    spans = spans.select_related("workspace", "body").annotate(
        until=Subquery(following.order_by("seq").values("modified")[:1])
    )
    order = ("workspace_id", "address", "id")
    if not query.words:
        return spans, order
    named = Term.objects.filter(value__in=[normalise(word) for word in query.words], own=True)
    owns = Q(body__in=named.values("body"), managed=True) | Q(address__in=query.words)
    return spans.annotate(rank=Case(When(owns, then=OWNER), default=OTHER)), ("rank", *order)


@dataclass
class Tally:
    # One past COUNT_LIMIT means more, and then the facets cover only that many.
    total: int
    facets: dict[str, list[tuple[str, int]]]


def tally(spans: QuerySet[Span]) -> Tally:
    rows = tuples(spans[: COUNT_LIMIT + 1], *FACETS)
    counters = {
        name: Counter(row[index] for row in rows if row[index]) for index, name in enumerate(FACETS)
    }
    return Tally(
        len(rows), {name: counter.most_common() for name, counter in counters.items() if counter}
    )
