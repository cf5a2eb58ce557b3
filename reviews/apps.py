from django.apps import AppConfig


class ReviewsConfig(AppConfig):
    name = "reviews"

    def ready(self) -> None:
        import reviews.jobs  # noqa: F401  (It registers its handlers.)
        from inventory.signals import history_changed
        from reviews.reconciling import reconcile

        history_changed.connect(reconcile)
