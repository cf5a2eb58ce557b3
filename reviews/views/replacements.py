from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.viewer import viewer_of
from inventory.views.access import workspace_if_named
from reviews.replacements import visible_replacements
from web.paging import paginate_list


def replacement_list(request: HttpRequest, workspace_id: int | None = None) -> HttpResponse:
    workspace = workspace_if_named(request, workspace_id)
    page = paginate_list(request, visible_replacements(viewer_of(request), workspace))
    return render(request, "reviews/replacements.html", {"workspace": workspace, "page": page})
