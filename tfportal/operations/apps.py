from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "tfportal.operations"

    def ready(self) -> None:
        import tfportal.operations.retention  # noqa: F401  (It registers its job.)
