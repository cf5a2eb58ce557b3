from django.urls import path

from pages import change_record, notifications, overview, status

urlpatterns = [
    path("", overview.overview, name="overview"),
    path("progress/", overview.progress, name="progress"),
    path("change-record/", change_record.change_record, name="change-record"),
    path("change-record/preview/", change_record.preview, name="change-record-preview"),
    path("settings/notifications/", notifications.route_list, name="notifications"),
    path(
        "settings/notifications/<int:route_id>/",
        notifications.act_on_route,
        name="notification-route",
    ),
    path("settings/status/", status.status, name="status"),
    path("settings/status/jobs/<int:job_id>/retry/", status.retry_job, name="retry-job"),
]
