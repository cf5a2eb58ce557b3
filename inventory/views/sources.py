from django.contrib import messages
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.viewer import for_administrators
from inventory import sources
from inventory.forms import SourceForm
from inventory.models import Source
from inventory.stores import StoreError
from inventory.views.access import visible_workspace


@for_administrators
def source_list(request: HttpRequest) -> HttpResponse:
    rows = Source.objects.annotate(states=Count("workspaces")).order_by("url")
    return render(request, "inventory/sources.html", {"sources": rows})


@for_administrators
def edit_source(request: HttpRequest, source_id: int | None = None) -> HttpResponse:
    source = get_object_or_404(Source, pk=source_id) if source_id else None
    form, tested = SourceForm(request.POST or None, source), None
    if form.is_valid() and "test" in request.POST:
        tested = sources.test_connection(form.instance)
    elif form.is_valid():
        sources.sync_now(form.save())
        messages.success(request, f"{form.instance.url} is saved, and is being read.")
        return redirect(source or "overview")
    context: dict[str, object] = {
        "form": form,
        "source": source,
        "tested": tested,
        "policy": sources.iam_policy(form.instance),
    }
    if source:
        context["skipped"] = (
            source.skipped.values("reason")
            .annotate(number=Count("pk"), example=Min("key"))
            .order_by("-number")
        )
        if source.polled_at and not source.workspaces.exists():
            context["nothing_found"] = sources.nothing_found(source)
    return render(request, "inventory/source.html", context)


@for_administrators
@require_POST
def sync_source(request: HttpRequest, source_id: int) -> HttpResponse:
    source = get_object_or_404(Source, pk=source_id)
    sources.sync_now(source)
    messages.success(request, "A full sync has begun.")
    return redirect(source)


@for_administrators
@require_POST
def remove_source(request: HttpRequest, source_id: int) -> HttpResponse:
    source = get_object_or_404(Source, pk=source_id)
    if request.POST.get("confirm", "").strip() != source.url:
        messages.error(request, "Nothing was removed: type the source's location exactly.")
        return redirect(source)
    sources.remove_source(source)
    messages.success(request, f"{source.url} is removed.")
    return redirect("sources")


@require_POST
def sync_workspace(request: HttpRequest, workspace_id: int) -> HttpResponse:
    workspace = visible_workspace(request, workspace_id)
    try:
        sources.sync_workspace(workspace)
    except StoreError as error:
        messages.error(request, f"{workspace.url} cannot be checked: {error}.")
    else:
        messages.success(request, f"Checked just now. The newest version is {workspace.head_seq}.")
    return redirect(workspace)
