"""The counts that navigation shows."""

from django.db.models import Sum

from accounts.viewer import Viewer
from inventory.history.orphans import open_orphans
from inventory.models import Workspace
from reviews.models import Standing
from web.paging import capped_count

_COUNTS = ("waiting", "drifted", "replacements")


def totals(viewer: Viewer, workspace: Workspace | None = None) -> dict[str, int]:
    standings = Standing.objects.visible(viewer, workspace)
    sums = standings.aggregate(**{f"all_{name}": Sum(name, default=0) for name in _COUNTS})
    found = {name: sums[f"all_{name}"] for name in _COUNTS}
    return found | {"orphans": capped_count(open_orphans(viewer, workspace))}
