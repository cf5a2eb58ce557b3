from django.urls import path

from pages import views

urlpatterns = [
    path("", views.overview, name="overview"),
    path("progress/", views.progress, name="progress"),
    path("settings/status/", views.status, name="status"),
]
