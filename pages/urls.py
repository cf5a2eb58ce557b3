from django.urls import include, path

from pages import status, views

urlpatterns = [
    path("", include("pages.notifications")),
    path("", views.overview, name="overview"),
    path("progress/", views.progress, name="progress"),
    path("settings/status/", status.status, name="status"),
    path("settings/status/jobs/<int:job_id>/retry/", status.retry_job, name="retry-job"),
]
