from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Router
from pydantic import BaseModel

from accounts.viewer import viewer_of
from inventory.lookup import optional_workspace
from reviews.models import DriftEntry
from web.api import AnyJson, Limit, Listing, listing
from web.paging import paginate

router = Router(tags=["drift"])


class DriftOut(BaseModel):
    workspace: int
    address: str
    type: str
    attribute: str | None
    deleted: bool
    stored: AnyJson
    real: AnyJson
    first_seen: datetime
    last_seen: datetime
    plan: int


@router.get("/drift", response=Listing[DriftOut])
def list_drift(request: HttpRequest, workspace: str = "", limit: Limit = 100) -> Any:
    """Open drift: one item for each attribute that differs, or for each deleted object."""
    viewer = viewer_of(request)
    entries = DriftEntry.objects.visible(viewer, optional_workspace(viewer, workspace)).filter(
        closed_at=None
    )
    return listing(request, paginate(request, entries, "id", size=limit), _drift)


def _drift(entry: DriftEntry) -> DriftOut:
    return DriftOut(
        workspace=entry.workspace_id,
        address=entry.address,
        type=entry.type,
        attribute=entry.attribute or None,
        deleted=not entry.attribute,
        stored=entry.detail.stored,
        real=entry.detail.real,
        first_seen=entry.first_seen,
        last_seen=entry.last_seen,
        plan=entry.last_plan_id,
    )
