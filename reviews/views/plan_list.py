from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.viewer import viewer_of
from inventory.views.access import workspace_if_named
from reviews.models import Plan
from web.paging import paginate


def plan_list(request: HttpRequest, workspace_id: int | None = None) -> HttpResponse:
    workspace = workspace_if_named(request, workspace_id)
    plans = Plan.objects.visible(viewer_of(request), workspace).select_related("workspace")
    status = request.GET.get("status", "")
    context = {
        "workspace": workspace,
        "page": paginate(request, plans.filter(status=status) if status else plans, "-id"),
        "status": status,
        "statuses": Plan.Status.choices,
    }
    return render(request, "reviews/plans.html", context)
