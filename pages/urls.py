from django.urls import include, path

from pages import views

urlpatterns = [
    path("", include("pages.notifications")),
    path("", views.overview, name="overview"),
    path("progress/", views.progress, name="progress"),
    path("settings/status/", views.status, name="status"),
]
