from django.urls import include, path

from inventory.urls import estate_and_workspace
from reviews.views import drift, plan, plan_list, replacements

urlpatterns = [
    path("", include("reviews.rule_urls")),
    *estate_and_workspace("plans/", plan_list.plan_list, "plans"),
    *estate_and_workspace("drift/", drift.drift_list, "drift"),
    *estate_and_workspace("replacements/", replacements.replacement_list, "replacements"),
    path("plans/<int:plan_id>/", plan.plan_detail, name="plan"),
    path("plans/<int:plan_id>/changes/<int:position>/", plan.change_detail, name="plan-change"),
]
