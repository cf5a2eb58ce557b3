from django.urls import path

from reviews.approvals import views

urlpatterns = [
    path("settings/policies/", views.policy_list, name="policies"),
    path("settings/policies/<int:policy_id>/", views.policy_list, name="policies"),
    path("settings/policies/<int:policy_id>/remove/", views.remove_policy, name="remove-policy"),
]
