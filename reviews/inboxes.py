"""Pulling the plans that CI drops under a prefix: `NAME.json`, then `NAME.manifest.json`."""

from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.utils import timezone
from pydantic import ValidationError

from accounts.models import Role
from accounts.viewer import EVERYWHERE, Viewer
from inventory.lookup import workspace_for_plan
from inventory.stores import Listed, Store, StoreError, open_store
from reviews.models import Inbox, Plan
from reviews.submitting import Submission, submit
from tfcore.documents import check_size, unpack
from tfcore.errors import InputError
from web.errors import Conflict, Unavailable

_MANIFEST = "manifest.json"
_MAX_MANIFEST_BYTES = 65_536


def pull(inbox: Inbox) -> bool:
    """Take in what is new, oldest first. Returns whether the inbox could be listed."""
    store = open_store(inbox)
    try:
        objects = {listed.key: listed for listed in store.current()}
    except StoreError as error:
        inbox.error = f"{inbox.url} cannot be listed: {error}."
        Inbox.objects.filter(pk=inbox.pk).update(error=inbox.error)
        return False
    done = dict(inbox.pulled.values_list("key", "mark"))
    manifests = [listed for key, listed in objects.items() if _plan_keys(key)]
    for manifest in sorted(manifests, key=lambda listed: (listed.modified, listed.key)):
        plan = next((objects[key] for key in _plan_keys(manifest.key) if key in objects), None)
        mark = f"{manifest.mark} {plan.mark if plan else ''}"
        if done.get(manifest.key) != mark:
            _take(inbox, store, manifest, plan, mark)
    for key in done.keys() - objects.keys():
        inbox.pulled.filter(key=key).delete()
    Inbox.objects.filter(pk=inbox.pk).update(error="", polled_at=timezone.now())
    return True


def _plan_keys(key: str) -> list[str]:
    """Where the plan of a manifest may be; nothing if the key is not a manifest's."""
    stem = key.removesuffix(_MANIFEST)
    if stem == key or stem[-1:] not in ("", "/", "."):
        return []
    name = stem if stem.endswith(".") else f"{stem}plan."
    return [f"{name}json", f"{name}json.gz"]


def _take(inbox: Inbox, store: Store, manifest: Listed, plan: Listed | None, mark: str) -> None:
    taken, problem = None, ""
    try:
        taken = _submit(inbox, store, manifest, plan)
    except InputError as error:
        problem = f"{manifest.key} cannot be used: {error}."
    except (Http404, Conflict, PermissionDenied) as error:
        problem, mark = f"{manifest.key}: {error}", ""  # A source may be added; try again.
    except (StoreError, Unavailable) as error:
        problem, mark = f"{manifest.key} cannot be read for now: {str(error).rstrip('.')}.", ""
    inbox.pulled.filter(key=manifest.key).delete()
    inbox.pulled.create(key=manifest.key, mark=mark, plan=taken, error=problem)


def _submit(inbox: Inbox, store: Store, manifest: Listed, plan: Listed | None) -> Plan:
    if plan is None:
        raise InputError(f"its plan, {_plan_keys(manifest.key)[0]}, is not there")
    try:
        submission = Submission.model_validate_json(
            unpack(store.read(manifest, _MAX_MANIFEST_BYTES))
        )
    except ValidationError as error:
        faults = (
            " ".join([*map(str, fault["loc"]), fault["msg"].lower()]) for fault in error.errors()
        )
        raise InputError("; ".join(faults)) from None
    sender = Viewer(inbox.url, ((Role.CI, EVERYWHERE),))
    # Asked first, so that a plan for an unknown workspace is not downloaded at every poll.
    workspace_for_plan(sender, submission.workspace)
    try:
        check_size(plan.size)
        return submit(sender, submission, store.read(plan))[0]
    except InputError as error:
        raise InputError(f"{plan.key} is no readable plan, since {error}") from None
