from django.urls import include, path

from inventory.urls import estate_and_workspace
from reviews.views import (
    change_set,
    deciding,
    drift,
    plan,
    plan_list,
    queue,
    replacements,
    repositories,
)

urlpatterns = [
    path("", include("reviews.rule_urls")),
    path("", include("reviews.drift.urls")),
    *estate_and_workspace("plans/", plan_list.plan_list, "plans"),
    *estate_and_workspace("drift/", drift.drift_list, "drift"),
    *estate_and_workspace("replacements/", replacements.replacement_list, "replacements"),
    path("plans/<int:plan_id>/", plan.plan_detail, name="plan"),
    path("plans/<int:plan_id>/changes/<int:position>/", plan.change_detail, name="plan-change"),
    path("plans/<int:plan_id>/decide/", deciding.decide_plan, name="decide-plan"),
    path("reviews/", queue.review_queue, name="review-queue"),
    path("reviews/<int:change_set_id>/", change_set.change_set_detail, name="change-set"),
    path(
        "reviews/<int:change_set_id>/decide/", deciding.decide_change_set, name="decide-change-set"
    ),
    path("settings/repositories/", repositories.repository_list, name="repositories"),
    path("settings/repositories/add/", repositories.edit_repository, name="add-repository"),
    path(
        "settings/repositories/<int:repository_id>/",
        repositories.edit_repository,
        name="repository",
    ),
    path(
        "settings/repositories/<int:repository_id>/remove/",
        repositories.remove_repository,
        name="remove-repository",
    ),
]
