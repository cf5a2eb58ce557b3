from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.viewer import viewer_of
from inventory.views.access import workspace_if_named
from reviews.models import Plan
from tfcore.rules import Severity
from web.paging import paginate
from web.parameters import text_filter
from web.sorting import Sorting


def plan_list(request: HttpRequest, workspace_id: int | None = None) -> HttpResponse:
    workspace = workspace_if_named(request, workspace_id)
    plans = Plan.objects.visible(viewer_of(request), workspace).select_related("workspace")
    plans = plans.filter(
        text_filter(request, "title", "commit", "branch", "author", "workspace__name")
    )
    plans = plans.filter(
        **{name: value for name in ("status", "risk") if (value := request.GET.get(name))}
    )
    sorting = Sorting(request, received="-id", workspace="workspace__name", status="status")
    context = {
        "workspace": workspace,
        "page": paginate(request, plans, *sorting.order),
        "sorting": sorting,
        "risks": [(level.value, f"{level.capitalize()} risk") for level in reversed(Severity)],
        "statuses": Plan.Status.choices,
    }
    return render(request, "reviews/plans.html", context)
