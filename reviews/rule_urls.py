from django.urls import path

from reviews.models import Protection, RuleSetting
from reviews.views import rules

urlpatterns = [
    path("settings/rules/", rules.rule_settings, name="rules"),
    path(
        "settings/rules/<int:choice_id>/remove/",
        rules.remove_choice,
        {"model": RuleSetting},
        name="remove-rule-setting",
    ),
    path(
        "settings/rules/protections/<int:choice_id>/remove/",
        rules.remove_choice,
        {"model": Protection},
        name="remove-protection",
    ),
]
