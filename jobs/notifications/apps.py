from django.apps import AppConfig


class NotificationsConfig(AppConfig):
    name = "jobs.notifications"

    def ready(self) -> None:
        import jobs.notifications.delivery  # noqa: F401  (It registers its handlers.)
