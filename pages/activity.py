"""Sparklines of how often workspaces were written."""

from collections import defaultdict
from datetime import timedelta

from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from inventory.models import Version, Workspace

DAYS = 30
_BARS = 15
_HEIGHT = 18
_TALLEST = 4


def sparklines(workspaces: list[Workspace]) -> dict[int, SafeString]:
    span = timedelta(days=DAYS)
    start = timezone.now() - span
    recent = [w for w in workspaces if w.changed_at and w.changed_at > start]
    counts: dict[int, list[int]] = defaultdict(lambda: [0] * _BARS)
    written = Version.objects.filter(workspace__in=recent, modified__gt=start)
    for workspace_id, modified in written.values_list("workspace_id", "modified"):
        counts[workspace_id][min(_BARS - 1, int((modified - start) / span * _BARS))] += 1
    return {workspace.pk: _draw(counts[workspace.pk]) for workspace in workspaces}


def _draw(counts: list[int]) -> SafeString:
    top = max(_TALLEST, *counts)
    heights = [
        (index, 3 + round((_HEIGHT - 3) * count / top))
        for index, count in enumerate(counts)
        if count
    ]
    bars = format_html_join(
        "",
        '<rect x="{}" y="{}" width="4" height="{}" rx="1"/>',
        ((6 * i, _HEIGHT - h, h) for i, h in heights),
    )
    return format_html(
        '<svg class="spark" width="{0}" height="{1}" role="img" '
        'aria-label="{2} versions in {3} days">'
        '<rect class="idle" y="{4}" width="{0}" height="1"/>{5}</svg>',
        *(6 * _BARS, _HEIGHT, sum(counts), DAYS, _HEIGHT - 1, bars),
    )
