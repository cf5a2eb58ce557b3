"""The navigation around every page, and around a workspace's pages."""

from typing import Any, NamedTuple

from django import template
from django.urls import reverse

from accounts.viewer import viewer_of
from inventory.models import Workspace
from pages.totals import totals

register = template.Library()

_KEYS = {"Overview": "o", "Reviews": "r", "Plans": "p", "Drift": "d", "History": "h"}


class Link(NamedTuple):
    label: str
    url: str
    icon: str = ""
    number: int = 0

    @property
    def key(self) -> str:
        """What follows `g` to go there."""
        return _KEYS.get(self.label, "")


def _link(label: str, name: str, icon: str, number: int = 0) -> Link:
    return Link(label, reverse(name), icon, number)


@register.inclusion_tag("pages/sidebar.html", takes_context=True)
def sidebar(context: template.RequestContext) -> dict[str, Any]:
    request = context.request
    viewer = viewer_of(request)
    counts = totals(viewer)
    groups = {
        "": [
            _link("Overview", "overview", "overview"),
            _link("Reviews", "review-queue", "review", counts["waiting"]),
            _link("Plans", "plans", "plan"),
            _link("Drift", "drift", "drift", counts["drifted"]),
            _link("Replacements", "replacements", "replace", counts["replacements"]),
        ],
        "Audit": [
            _link("History", "history", "history"),
            _link("Orphans", "orphans", "orphan", counts["orphans"]),
            _link("Managed twice", "duplicates", "copy", counts["duplicates"]),
            _link("Done by hand", "by-hand", "alert"),
            _link("Locks", "locks", "lock", counts["stuck_locks"]),
            _link("Estate report", "report", "report"),
            _link("Change record", "change-record", "shield"),
        ],
        "Settings": [_link("API", "api:openapi-view", "code")],
    }
    if viewer.is_admin:
        groups["Settings"][:0] = [
            _link("Sources", "sources", "source"),
            _link("Repositories", "repositories", "code"),
            _link("Rules", "rules", "plan"),
            _link("Live check", "cloud-accounts", "check"),
            _link("Notifications", "notifications", "bell"),
            _link("Policies", "policies", "review"),
            _link("People", "people", "person"),
            _link("Tokens", "tokens", "key"),
            _link("Audit log", "audit-log", "shield"),
            _link("Status", "status", "status"),
        ]
    urls = [link.url for links in groups.values() for link in links]
    current = max((url for url in urls if request.path.startswith(url)), key=len)
    return {
        "groups": groups,
        "current": current if current != "/" or request.path == "/" else "",
        "viewer": viewer,
    }


@register.inclusion_tag("pages/workspace_frame.html", takes_context=True)
def workspace_frame(
    context: template.RequestContext, workspace: Workspace, tab: str
) -> dict[str, Any]:
    viewer = viewer_of(context.request)
    counts = totals(viewer, workspace)
    tabs = {
        "inventory": ("Inventory", workspace.resource_count),
        "plans": ("Plans", counts["waiting"]),
        "drift": ("Drift", counts["drifted"]),
        "replacements": ("Replacements", counts["replacements"]),
        "history": ("History", 0),
        "orphans": ("Orphans", counts["orphans"]),
        "versions": ("Versions", workspace.version_count),
        "compare": ("Compare", 0),
    }
    return {
        "workspace": workspace,
        "tabs": [
            Link(label, reverse(name, args=[workspace.pk]), number=n)
            for name, (label, n) in tabs.items()
        ],
        "duplicates": counts["duplicates"],
        "locks": workspace.locks.all(),
        "current": reverse(tab, args=[workspace.pk]),
        "csrf_token": context.get("csrf_token"),
    }
