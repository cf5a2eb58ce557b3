"""The incidents that the demo tells, each with the plan where it shows best."""

from accounts.viewer import Viewer
from reviews.models import Plan

# What it is about, the workspace, and the plan's title.
_INCIDENTS = (
    ("A security group will not delete", "prod/app", "Remove the unused uploads storage"),
    ("An apply failed half-way", "staging/worker", "Create the worker"),
    ("A table is about to be replaced", "prod/shop", "Key orders by customer and move the volume"),
    ("Someone changed the console at night", "prod/api", "Nightly check 3"),
    ("A change returns after every apply", "prod/batch", "Nightly check"),
    ("A destroy stopped at BucketNotEmpty", "sandbox/runtime", "Tear the sandbox down"),
)


def tour(viewer: Viewer) -> list[tuple[str, Plan]]:
    plans = Plan.objects.visible(viewer).filter(title__in=[title for *_, title in _INCIDENTS])
    found = {(plan.workspace.name, plan.title): plan for plan in plans.select_related("workspace")}
    return [
        (story, found[name, title]) for story, name, title in _INCIDENTS if (name, title) in found
    ]
