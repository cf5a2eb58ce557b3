from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from django.db.models import Count, Q, Sum, Value
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.viewer import Viewer, viewer_of
from inventory.models import Source, Workspace
from inventory.sources import nothing_found
from pages.activity import sparklines
from pages.totals import stuck_locks, totals
from pages.tour import tour
from reviews.models import Plan
from web.paging import paginate

_MOST_SHOWN = 6
_ORDERS = {
    "name": "name",
    "resources": "-resource_count",
    "versions": "-version_count",
    "changed": "-changed",
}
_NEVER = datetime(1970, 1, 1, tzinfo=UTC)


def overview(request: HttpRequest) -> HttpResponse:
    viewer = viewer_of(request)
    visible = Workspace.objects.visible(viewer)
    show_deleted = "deleted" in request.GET
    workspaces = visible.filter(
        deleted=show_deleted, name__icontains=request.GET.get("name", "").strip()
    )
    sort = request.GET.get("sort", "name")
    order = _ORDERS.get(sort, "name")
    sortable = workspaces.annotate(changed=Coalesce("changed_at", Value(_NEVER)))
    page = paginate(request, sortable.select_related("standing"), order, "id")
    lines = sparklines(page.items)
    plans = Plan.objects.visible(viewer).select_related("workspace").order_by("-pk")
    context = {
        "page": page,
        "rows": [(workspace, lines[workspace.pk]) for workspace in page.items],
        "show_deleted": show_deleted,
        "sort": sort,
        "tour": tour(viewer) if settings.DEMO else [],
        "totals": totals(viewer),
        "waiting": plans.filter(status=Plan.Status.PENDING)[:_MOST_SHOWN],
        "failed": plans.filter(status=Plan.Status.FAILED, resolved_by=None)[:_MOST_SHOWN],
        "stuck_locks": stuck_locks(viewer)
        .select_related("workspace")
        .order_by("since")[:_MOST_SHOWN],
        "unreadable": visible.exclude(error="").order_by("name")[:_MOST_SHOWN],
        "source_problems": _source_problems() if viewer.is_admin else [],
    }
    return render(request, "pages/overview.html", context | _progress(viewer))


def progress(request: HttpRequest) -> HttpResponse:
    context = _progress(viewer_of(request))
    if not context["syncing"]:
        return HttpResponse(headers={"HX-Refresh": "true"})
    return render(request, "pages/progress.html", context)


def _progress(viewer: Viewer) -> dict[str, Any]:
    estate = Workspace.objects.visible(viewer).aggregate(
        workspaces=Count("pk", filter=Q(deleted=False)),
        deleted_states=Count("pk", filter=Q(deleted=True)),
        errors=Count("pk", filter=~Q(error="")),
        resources=Sum("resource_count", default=0),
        versions=Sum("version_count", default=0),
        pending=Sum("pending_count", default=0),
    )
    estate["read"] = max(0, estate["versions"] - estate["pending"])
    listing = Source.objects.filter(polled_at=None, error="").exists()
    return {"estate": estate, "listing": listing, "syncing": listing or estate["pending"] > 0}


def _source_problems() -> list[tuple[Source, str]]:
    empty = Q(workspaces=None, polled_at__isnull=False)
    sources = Source.objects.filter(~Q(error="") | empty).distinct()
    return [(source, source.error or nothing_found(source)) for source in sources]
