from django.urls import path

from reviews.views import drift

urlpatterns = [
    path("drift/checks/", drift.check_list, name="drift-checks"),
    path("drift/<int:entry_id>/", drift.entry_detail, name="drift-entry"),
    path("drift/rules/", drift.ignore_rules, name="drift-rules"),
    path("drift/rules/<int:rule_id>/remove/", drift.remove_ignore_rule, name="remove-drift-rule"),
]
