from django.apps import AppConfig


class ReviewsConfig(AppConfig):
    name = "reviews"

    def ready(self) -> None:
        import reviews.approvals.watching
        import reviews.drift.jobs
        import reviews.jobs
        import reviews.news  # noqa: F401  (They register their handlers.)
        from inventory.signals import history_changed
        from reviews.ci.jobs import on_plan_changed
        from reviews.reconciling import reconcile
        from reviews.signals import plan_changed

        history_changed.connect(reconcile)
        plan_changed.connect(on_plan_changed)
