"""A workspace's resource count over time, laid out for an SVG."""

from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from inventory.models import Version, Workspace

WIDTH, HEIGHT = 1000, 90
_MOST_VERSIONS = 1000


@dataclass
class Growth:
    # SVG path data for a line in steps, from the first version until now.
    line: str
    since: datetime
    fewest: int
    most: int
    width: int = WIDTH
    height: int = HEIGHT


def growth(workspace: Workspace) -> Growth | None:
    read = workspace.versions.filter(status=Version.Status.READ).order_by("-seq")
    points = list(read.values_list("modified", "resource_count")[:_MOST_VERSIONS])[::-1]
    counts = [count for _, count in points]
    if len(points) < 2 or not max(counts):
        return None
    since, top = points[0][0], max(counts)
    seconds = max(1.0, (timezone.now() - since).total_seconds())
    steps = (
        f"H{min(WIDTH, max(0, round(WIDTH * (when - since).total_seconds() / seconds)))}"
        f"V{round(HEIGHT - (HEIGHT - 4) * count / top)}"
        for when, count in points
    )
    return Growth(f"M0 {HEIGHT}{''.join(steps)}H{WIDTH}", since, min(counts), top)
