from django.apps import AppConfig


class InventoryConfig(AppConfig):
    name = "inventory"

    def ready(self) -> None:
        import inventory.jobs
        import inventory.news  # noqa: F401  (They register their handlers.)
