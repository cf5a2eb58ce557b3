from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.viewer import viewer_of
from inventory.views.access import workspace_if_named
from reviews.models import DriftEntry, Plan
from tfcore import diff
from web.paging import paginate


def drift_list(request: HttpRequest, workspace_id: int | None = None) -> HttpResponse:
    viewer, workspace = viewer_of(request), workspace_if_named(request, workspace_id)
    closed = "closed" in request.GET
    entries = DriftEntry.objects.visible(viewer, workspace).filter(closed_at__isnull=not closed)
    page = paginate(request, entries.select_related("workspace"), "-id", size=50)
    checks = Plan.objects.visible(viewer, workspace).filter(status=Plan.Status.RECORDED)
    context = {
        "workspace": workspace,
        "page": page,
        "rows": [(entry, diff.of_drift(entry.type, [entry.detail])) for entry in page.items],
        "closed": closed,
        "last_check": checks.order_by("-pk").first(),
    }
    return render(request, "reviews/drift.html", context)
