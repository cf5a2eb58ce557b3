from typing import Any

from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render

from accounts.viewer import viewer_of
from inventory.models import Span
from inventory.search.export import CONTENT_TYPES, export
from inventory.search.query import Query, is_identifier, parse
from inventory.search.results import OWNER, matching, ranked, tally
from tfcore.values import format_path, leaves
from web.paging import paginate


def search(request: HttpRequest) -> HttpResponseBase:
    viewer, text = viewer_of(request), request.GET.get("q", "").strip()
    query, past = parse(text), "past" in request.GET
    if not text:
        return render(request, "inventory/search.html")
    found = matching(viewer, query, past=past)
    spans, order = ranked(found, query)
    if (form := request.GET.get("format")) in CONTENT_TYPES:
        headers = {"Content-Disposition": f'attachment; filename="resources.{form}"'}
        return StreamingHttpResponse(
            export(spans.order_by(*order), form), CONTENT_TYPES[form], headers=headers
        )
    page = paginate(request, spans, *order, size=50)
    rows = [_row(span, query) for span in page.items]
    context = {"search_text": text, "past": past, "page": page, "rows": rows, "tally": tally(found)}
    is_lookup = page.is_first and not past and any(map(is_identifier, query.words))
    if is_lookup and not any(row["owns"] for row in rows):
        formerly, order = ranked(matching(viewer, query, past=True), query)
        context["former_owners"] = formerly.filter(rank=OWNER).order_by(*order)[:5]  # type: ignore[misc]
        context["unowned"] = True
    return render(request, "inventory/search.html", context)


def _row(span: Span, query: Query) -> dict[str, Any]:
    owns = getattr(span, "rank", None) == OWNER
    words = [word.lower().partition("*")[0] for word in query.words]
    values = leaves(span.body.content.attributes) if words and not owns else ()
    paths = (
        path
        for path, leaf in values
        if isinstance(leaf, str) and any(w in leaf.lower() for w in words)
    )
    return {"span": span, "owns": owns, "path": format_path(next(paths, ()))}
