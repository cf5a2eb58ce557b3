from django.apps import AppConfig


class ReviewsConfig(AppConfig):
    name = "reviews"

    def ready(self) -> None:
        import reviews.drift.jobs
        import reviews.jobs
        import reviews.news  # noqa: F401  (They register their handlers.)
        from inventory.signals import history_changed
        from reviews.reconciling import reconcile

        history_changed.connect(reconcile)
