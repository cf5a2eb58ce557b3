from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from accounts.viewer import viewer_of
from reviews.models import Plan


def visible_plan(request: HttpRequest, plan_id: int) -> Plan:
    plans = Plan.objects.visible(viewer_of(request)).select_related("workspace__source", "base")
    return get_object_or_404(plans, pk=plan_id)
