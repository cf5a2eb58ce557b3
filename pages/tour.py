"""The incidents that the demo tells, each with the plan where it shows best."""

from accounts.viewer import Viewer
from reviews.models import Plan

# What it is about, the workspace, and the plan's title.
_INCIDENTS = (
    ("A refactor lost a file system", "prod/app", "Move storage into a module"),
    ("A security group will not delete", "prod/app", "Remove the unused uploads storage"),
    ("An apply failed half-way", "prod/worker", "Create the worker"),
    ("A database must be replaced", "prod/shop", "Encrypt the database"),
    ("A list edit shifts count indexes", "prod/shop", "Alice left"),
    ("A console change at night", "prod/api", "Nightly check 3"),
    ("A change that always returns", "prod/batch", "Nightly check"),
    ("A destroy hit BucketNotEmpty", "sandbox/runtime", "Tear the sandbox down"),
)


def tour(viewer: Viewer) -> list[tuple[str, Plan]]:
    plans = Plan.objects.visible(viewer).filter(title__in=[title for *_, title in _INCIDENTS])
    found = {(plan.workspace.name, plan.title): plan for plan in plans.select_related("workspace")}
    return [
        (story, found[name, title]) for story, name, title in _INCIDENTS if (name, title) in found
    ]
