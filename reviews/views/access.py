from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from accounts.viewer import viewer_of
from reviews.change_sets.overview import Overview, overview_of
from reviews.models import ChangeSet, Plan


def visible_plan(request: HttpRequest, plan_id: int) -> Plan:
    plans = Plan.objects.visible(viewer_of(request)).select_related("workspace__source", "base")
    return get_object_or_404(plans, pk=plan_id)


def visible_change_set(request: HttpRequest, change_set_id: int) -> Overview:
    viewer = viewer_of(request)
    return overview_of(
        viewer, get_object_or_404(ChangeSet.objects.visible(viewer), pk=change_set_id)
    )
