"""Finding a workspace from what a person or a pipeline calls it."""

from django.db.models import Q
from django.http import Http404

from accounts.viewer import Right, Viewer
from inventory.models import Source, Workspace
from inventory.naming import workspace_name
from web.errors import Conflict


def find_workspace(viewer: Viewer, text: str) -> Workspace:
    """By id, name or URL. A name that several workspaces answer to is refused."""
    condition = Q(url=text) | Q(name=text)
    if text.isdecimal() and len(text) < 18:
        condition |= Q(pk=int(text))
    found = list(Workspace.objects.visible(viewer).filter(condition).order_by("url")[:10])
    live = [workspace for workspace in found if not workspace.deleted] or found
    if not live:
        raise Http404(f"No workspace is called {text}. Give its id, its name or s3://bucket/key.")
    if len(live) > 1:
        raise Conflict(f"{text} could mean {' or '.join(w.url for w in live)}. Give one of these.")
    return live[0]


def optional_workspace(viewer: Viewer, text: str) -> Workspace | None:
    return find_workspace(viewer, text) if text else None


def workspace_for_plan(viewer: Viewer, text: str) -> Workspace:
    """A first plan comes before its state, so a URL inside a source may name a new workspace."""
    try:
        workspace = find_workspace(viewer, text)
    except Http404:
        source, key = _source_of(text)
        viewer.require(Right.SUBMIT, workspace_name(source.root, key))
        workspace = workspace_at(source, key)
    viewer.require(Right.SUBMIT, workspace.name)
    return workspace


def workspace_at(source: Source, key: str) -> Workspace:
    """Where sources overlap, a key stays with the one that found it first."""
    new = new_workspace(source, key)
    defaults = {"source": source, "key": key, "name": new.name}
    return Workspace.objects.get_or_create(url=new.url, defaults=defaults)[0]


def new_workspace(source: Source, key: str) -> Workspace:
    name = workspace_name(source.root, key)
    return Workspace(source=source, key=key, url=f"{source.root}/{key}", name=name)


def _source_of(url: str) -> tuple[Source, str]:
    for source in Source.objects.order_by("id"):
        key = url.removeprefix(f"{source.root}/")
        escapes = not source.is_s3 and {"", ".."} & set(key.split("/"))
        if (
            key not in ("", url)
            and len(key) <= 1024
            and not escapes
            and source.holds(key)
            and source.wants(key)
        ):
            return source, key
    raise Http404(
        f"No workspace is called {url}, and no source covers it. Add its bucket as a source."
    )
