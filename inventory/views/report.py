"""The estate at a glance."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from accounts.viewer import viewer_of
from inventory.models import Source, Workspace
from web.paging import paginate_list
from web.spreadsheets import csv_download

_FIELDS = (
    "id",
    "name",
    "url",
    "source_id",
    "terraform_version",
    "resource_count",
    "secret_count",
    "providers",
    "plans_since",
)


def report(request: HttpRequest) -> HttpResponseBase:
    live = Workspace.objects.visible(viewer_of(request)).filter(deleted=False, head_seq__gt=0)
    rows = list(live.order_by("name", "pk").values(*_FIELDS))
    unversioned = Source.objects.filter(
        versioned=False, url__startswith="s3://", pk__in=live.values("source")
    )
    unversioned_ids = {source.pk for source in unversioned}
    subsets = {
        "secrets": [row for row in rows if row["secret_count"]],
        "no-plans": [row for row in rows if row["plans_since"] is None],
        "unversioned": [row for row in rows if row["source_id"] in unversioned_ids],
    }
    shown = subsets.get(request.GET.get("only", ""), rows)
    if version := request.GET.get("version"):
        shown = [row for row in shown if row["terraform_version"] == version]
    if provider := request.GET.get("provider"):
        shown = [row for row in shown if provider in row["providers"]]
    if request.GET.get("format") == "csv":
        header = (
            "workspace",
            "state",
            "version",
            "providers",
            "resources",
            "with_secrets",
            "reports_plans",
        )
        return csv_download("estate", header, map(_cells, shown))
    versions = Counter(row["terraform_version"] for row in rows if row["terraform_version"])
    context = {
        "total": len(rows),
        "counts": {name.replace("-", "_"): len(found) for name, found in subsets.items()},
        "versions": sorted(
            versions.items(),
            key=lambda item: [*map(int, re.findall(r"\d+", item[0]))],
            reverse=True,
        ),
        "providers": Counter(name for row in rows for name in row["providers"]).most_common(),
        "unversioned": unversioned,
        "page": paginate_list(request, shown),
    }
    return render(request, "inventory/report.html", context)


def _cells(row: Mapping[str, Any]) -> tuple[object, ...]:
    plans = "no" if row["plans_since"] is None else "yes"
    providers = " ".join(sorted(row["providers"]))
    return (
        row["name"],
        row["url"],
        row["terraform_version"],
        providers,
        row["resource_count"],
        row["secret_count"],
        plans,
    )
