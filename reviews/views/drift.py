from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from accounts.viewer import Right, viewer_of
from inventory.models import Workspace
from inventory.views.access import workspace_if_named
from reviews.drift import checks, listing, tolerating
from reviews.models import DriftEntry, IgnoreRule
from tfcore import diff
from tfcore.drift.differences import Difference, Kind
from tfcore.drift.remedies import remedies
from tfcore.plan.verdict import counted
from web.errors import Conflict
from web.paging import paginate, paginate_list

_PAGE_SIZE = 50
_KINDS = {
    Kind.CHANGED: "Changed outside",
    Kind.DELETED: "Deleted outside",
    Kind.UNAPPLIED: "Merged, not applied",
    Kind.PERPETUAL: "Returns after every apply",
}


class AcceptForm(forms.Form):
    reason = forms.CharField(max_length=500)
    days = forms.IntegerField(label="For how many days", min_value=1, max_value=365, initial=14)
    # The value that was on the page, which may have changed since.
    likeness = forms.CharField(widget=forms.HiddenInput)


class IgnoreForm(forms.Form):
    workspaces = forms.CharField(max_length=300, initial="*", help_text="Such as prod/*.")
    type = forms.CharField(max_length=300, initial="*", help_text="Such as aws_ecs_service.")
    attribute = forms.RegexField(
        r"^[\w*-]+\Z",
        max_length=300,
        strip=True,
        help_text="Such as desired_count.",
        error_messages={"invalid": "Name a top-level attribute, with no dot or index."},
    )
    reason = forms.CharField(max_length=300)


def drift_list(request: HttpRequest, workspace_id: int | None = None) -> HttpResponse:
    viewer, workspace = viewer_of(request), workspace_if_named(request, workspace_id)
    state = request.GET.get("state", "")
    state = state if state in ("accepted", "closed") else "open"
    entries = DriftEntry.objects.in_state(state).visible(viewer, workspace)
    kinds = dict(entries.values_list("kind").annotate(Count("pk")))
    for field in ("kind", "likeness"):
        if value := request.GET.get(field):
            entries = entries.filter(**{field: value})
    context = {
        "workspace": workspace,
        "state": state,
        "is_admin": viewer.is_admin,
        "kinds": [(kind, label, kinds[kind]) for kind, label in _KINDS.items() if kind in kinds],
    }
    context |= _checks(request, workspace) | _entries(request, entries, state)
    return render(request, "reviews/drift.html", context)


def _checks(request: HttpRequest, workspace: Workspace | None) -> dict[str, Any]:
    watched = checks.watched(viewer_of(request))
    watched = watched.filter(pk=workspace.pk) if workspace else watched
    health = dict(watched.values_list("health").annotate(Count("pk")))  # type: ignore[misc]
    return {
        "stopped": health.get(checks.STOPPED, 0),
        "never": health.get(checks.NEVER, 0),
        "running": health.get(checks.RUNNING, 0),
        "calendars": checks.calendars(list(watched)) if workspace else [],
    }


def _entries(request: HttpRequest, entries: QuerySet[DriftEntry], state: str) -> dict[str, Any]:
    if state != "open" or "likeness" in request.GET:
        return {"page": paginate(request, entries.select_related("workspace"), "-id")}
    page = paginate_list(request, listing.tallies(entries), _PAGE_SIZE)
    groups = listing.groups(entries, page.items)
    return {"page": page, "groups": [(group, _lines(group.lead.difference)) for group in groups]}


def _lines(found: Difference) -> list[diff.Line]:
    attribute = found.attribute
    if found.kind.is_outside:
        return diff.of_drift(found.type, [attribute])
    return diff.diff(
        {attribute.name: attribute.real}, {attribute.name: attribute.planned}, found.type
    )


def check_list(request: HttpRequest) -> HttpResponse:
    page = paginate(request, checks.watched(viewer_of(request)), "health", "name", "id")
    context = {"page": page, "calendars": checks.calendars(page.items)}
    return render(request, "reviews/drift_checks.html", context)


def entry_detail(request: HttpRequest, entry_id: int) -> HttpResponse:
    viewer = viewer_of(request)
    visible = DriftEntry.objects.visible(viewer)
    entry = get_object_or_404(visible.select_related("workspace", "last_clean"), pk=entry_id)
    form = AcceptForm(request.POST or None, initial={"likeness": entry.likeness})
    if "reopen" in request.POST:
        tolerating.reopen(viewer, entry)
        return redirect(entry)
    if form.is_valid():
        until = timezone.now() + timedelta(days=form.cleaned_data["days"])
        entry.likeness = form.cleaned_data["likeness"]
        try:
            tolerating.accept(viewer, entry, form.cleaned_data["reason"], until)
        except Conflict as error:
            messages.error(request, str(error))
        return redirect(entry)
    found = entry.difference
    context = {
        "entry": entry,
        "found": found,
        "lines": _lines(found) if found.kind.is_outside else [],
        "remedies": remedies(found),
        "alike": visible.filter(closed_at=None, likeness=entry.likeness)
        .exclude(pk=entry.pk)
        .count(),
        "form": form if viewer.may(Right.DECIDE, entry.workspace.name) else None,
        "is_admin": viewer.is_admin,
    }
    return render(request, "reviews/drift_entry.html", context)


def ignore_rules(request: HttpRequest) -> HttpResponse:
    viewer = viewer_of(request)
    viewer.require(Right.ADMINISTER)
    form = IgnoreForm(request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        closed = tolerating.add_rule(viewer, **form.cleaned_data)
        messages.success(request, f"The rule is set, and closed {counted(closed, 'difference')}.")
        return redirect("drift-rules")
    rules = IgnoreRule.objects.order_by("type", "attribute", "workspaces")
    return render(request, "reviews/drift_rules.html", {"form": form, "rules": rules})


@require_POST
def remove_ignore_rule(request: HttpRequest, rule_id: int) -> HttpResponse:
    viewer_of(request).require(Right.ADMINISTER)
    get_object_or_404(IgnoreRule, pk=rule_id).delete()
    messages.success(request, "Removed. What it covered opens again with the next plan.")
    return redirect("drift-rules")
