"""Running a search."""

from collections import Counter
from dataclasses import dataclass
from operator import itemgetter

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Subquery, When
from django.http import HttpRequest

from accounts.viewer import Viewer
from inventory.bulk import tuples
from inventory.models import Span, Term, Version, Workspace
from inventory.search.query import Query
from tfcore.terms import normalise
from web.paging import COUNT_LIMIT, Page, paginate

FACETS = ("type", "provider", "account", "region")
OWNER, OTHER = 0, 1
_FEW = 900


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
    """With the order that puts the owner of a pasted id first."""
    order = ("workspace_id", "address", "id")
    if not query.words:
        return spans, order
    named = Term.objects.filter(value__in=[normalise(word) for word in query.words], own=True)
    owns = Q(body__in=named.values("body"), managed=True) | Q(address__in=query.words)
    return spans.annotate(rank=Case(When(owns, then=OWNER), default=OTHER)), ("rank", *order)


def in_full(spans: QuerySet[Span]) -> QuerySet[Span]:
    """With their workspace and body, and `until` on those that are past."""
    later = Version.objects.filter(workspace=OuterRef("workspace"), seq__gt=OuterRef("upto"))
    following = later.filter(status=Version.Status.READ).order_by("seq").values("modified")[:1]
    return spans.select_related("workspace", "body").annotate(until=Subquery(following))


def page_of(request: HttpRequest, spans: QuerySet[Span], query: Query, size: int) -> Page[Span]:
    """Only narrow rows are sorted, and then the page's own are loaded whole."""
    found, order = ranked(spans.only("workspace_id", "address"), query)
    page = paginate(request, found, *order, size=size)
    whole = in_full(Span.objects.all()).in_bulk([span.pk for span in page.items])
    for span in page.items:
        vars(span).update(vars(whole.get(span.pk, span)))
    # A sync may have replaced some in between.
    page.items = [span for span in page.items if span.pk in whole]
    return page


@dataclass
class Tally:
    # One past COUNT_LIMIT means more, and then the facets cover only that many.
    total: int
    facets: dict[str, list[tuple[str, int]]]
    # The same spans; by their ids if they are few, so that the search does not run again.
    spans: QuerySet[Span]


def tally(spans: QuerySet[Span]) -> Tally:
    rows = tuples(spans[: COUNT_LIMIT + 1], *FACETS, "pk")
    counters = {
        name: Counter(filter(None, map(itemgetter(index), rows)))
        for index, name in enumerate(FACETS)
    }
    facets = {name: counter.most_common() for name, counter in counters.items() if counter}
    few = Span.objects.filter(pk__in=[row[-1] for row in rows]) if len(rows) < _FEW else spans
    return Tally(len(rows), facets, few)
