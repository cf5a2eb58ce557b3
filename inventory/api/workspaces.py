from datetime import date, datetime
from typing import Annotated, Any

from django.db.models import Q
from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel

from accounts.viewer import viewer_of
from inventory.history.log import Log
from inventory.history.orphans import open_orphans
from inventory.lookup import find_workspace, optional_workspace
from inventory.models import Event, Orphan, Span, Version, Workspace
from inventory.search.query import parse
from inventory.search.results import matching, ranked
from web.api import AnyJson, Limit, Listing, listing
from web.links import absolute
from web.paging import paginate

router = Router(tags=["inventory"])


class WorkspaceOut(BaseModel):
    id: int
    key: str
    name: str
    state_url: str
    url: str
    resource_count: int
    version_count: int
    pending_count: int
    terraform_version: str
    changed_at: datetime | None
    deleted: bool
    error: str | None


class VersionOut(BaseModel):
    seq: int
    s3_id: str
    modified: datetime
    status: str
    deleted: bool
    serial: int | None
    lineage: str
    resource_count: int
    error: str | None


class ResourceOut(BaseModel):
    workspace: int
    workspace_name: str
    address: str
    mode: str
    type: str
    module: str
    provider: str
    object_id: str | None
    deposed: str | None
    tainted: bool
    until: datetime | None
    attributes: AnyJson


class EventOut(BaseModel):
    workspace: int
    version: int
    at: datetime
    address: str
    type: str
    object_id: str | None
    deposed: str | None
    kind: str
    previous_address: str | None
    attributes: list[str]
    note: str
    evidence: str
    plan: int | None
    commit: str | None
    author: str | None
    approver: str | None
    sender: str | None


class OrphanOut(BaseModel):
    id: int
    workspace: int
    address: str
    type: str
    object_id: str
    status: str
    reason: str
    since: datetime
    version: int
    plan: int | None


@router.get("/workspaces", response=Listing[WorkspaceOut])
def list_workspaces(
    request: HttpRequest, workspace: str = "", deleted: bool = False, limit: Limit = 100
) -> Any:
    """Deleted states are listed with `deleted=true`, or when `workspace` names one."""
    viewer = viewer_of(request)
    one = optional_workspace(viewer, workspace)
    rows = Workspace.objects.visible(viewer).filter(Q(pk=one.pk) if one else Q(deleted=deleted))
    return listing(
        request, paginate(request, rows, "name", "id", size=limit), lambda w: _workspace(request, w)
    )


def _workspace(request: HttpRequest, workspace: Workspace) -> WorkspaceOut:
    urls = {"state_url": workspace.url, "url": absolute(workspace.get_absolute_url(), request)}
    return WorkspaceOut.model_validate(vars(workspace) | urls | {"error": workspace.error or None})


@router.get("/versions", response=Listing[VersionOut])
def list_versions(request: HttpRequest, workspace: str, limit: Limit = 100) -> Any:
    """Newest first. A `gap` is a version that cannot be read, and `error` says why."""
    versions = find_workspace(viewer_of(request), workspace).versions.all()
    return listing(request, paginate(request, versions, "-seq", size=limit), _version)


def _version(version: Version) -> VersionOut:
    return VersionOut.model_validate(vars(version) | {"error": version.error or None})


@router.get("/resources", response=Listing[ResourceOut])
def list_resources(
    request: HttpRequest, workspace: str = "", q: str = "", past: bool = False, limit: Limit = 100
) -> Any:
    """Current instances, masked. `q` is a search, which puts the owner of an id first."""
    viewer = viewer_of(request)
    query = parse(q)
    spans, order = ranked(
        matching(viewer, query, optional_workspace(viewer, workspace), past=past), query
    )
    return listing(request, paginate(request, spans, *order, size=limit), _resource)


def _resource(span: Span) -> ResourceOut:
    return ResourceOut(
        workspace=span.workspace_id,
        address=span.address,
        mode="managed" if span.managed else "data",
        type=span.type,
        module=span.module,
        provider=span.provider,
        object_id=span.object_id or None,
        deposed=span.deposed or None,
        tainted=span.tainted,
        until=getattr(span, "until", None),
        workspace_name=span.workspace.name,
        attributes=span.body.content.attributes,
    )


@router.get("/events", response=Listing[EventOut])
def list_events(
    request: HttpRequest,
    workspace: str = "",
    workspaces: str = "",
    type: str = "",
    since: date | None = None,
    until: date | None = None,
    kind: Annotated[list[str] | None, Query()] = None,
    limit: Limit = 100,
) -> Any:
    """Newest first. `refreshed` and `reshaped` are left out unless `kind` asks for them."""
    viewer = viewer_of(request)
    log = Log(optional_workspace(viewer, workspace), workspaces, kind or (), type, since, until)
    return listing(request, paginate(request, log.events(viewer), *log.order, size=limit), _event)


def _event(event: Event) -> EventOut:
    people = {
        name: getattr(event.cause, name, "") or None
        for name in ("commit", "author", "approver", "sender")
    }
    return EventOut(
        workspace=event.workspace_id,
        version=event.seq,
        at=event.at,
        address=event.address,
        type=event.type,
        object_id=event.object_id or None,
        deposed=event.deposed or None,
        kind=event.kind,
        previous_address=event.previous_address or None,
        attributes=event.attributes.split(),
        note=event.note,
        evidence=event.evidence,
        plan=event.cause_id,
        **people,
    )


@router.get("/orphans", response=Listing[OrphanOut])
def list_orphans(request: HttpRequest, workspace: str = "", limit: Limit = 100) -> Any:
    """Objects that left a state and are managed nowhere, dismissed ones apart."""
    viewer = viewer_of(request)
    orphans = open_orphans(viewer, optional_workspace(viewer, workspace))
    return listing(request, paginate(request, orphans, "id", size=limit), _orphan)


def _orphan(orphan: Orphan) -> OrphanOut:
    related = {"workspace": orphan.workspace_id, "version": orphan.seq, "plan": orphan.cause_id}
    return OrphanOut.model_validate(vars(orphan) | related)
