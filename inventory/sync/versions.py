"""Giving listed versions their place in a workspace's order."""

from operator import countOf, itemgetter

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from inventory.bulk import tuples
from inventory.history.settling import mark_unsettled
from inventory.lookup import new_workspace
from inventory.models import HEAD, Event, Source, Span, Version, Workspace
from inventory.stores import Listed, Store

Status = Version.Status


def list_versions(workspace: Workspace, store: Store, *, whole: bool = False) -> None:
    """Ask the store for what this one workspace has had since the last version known."""
    while True:
        head = workspace.versions.order_by("-seq").first()
        workspace.head_seq = head.seq if head else 0
        back_to = head.ref if head and not whole else ""
        if record_versions(workspace, store.history(workspace.key, back_to)):
            return


def record_versions(workspace: Workspace, listed: list[Listed]) -> bool:
    """Add what is new in a listing, oldest first, taken when the head was `workspace.head_seq`.

    Returns False if the head has moved since: an old listing would read as a rollback.
    """
    with transaction.atomic():
        locked = workspace.lock()
        if locked.head_seq != workspace.head_seq:
            return False
        known = dict(locked.versions.order_by("-seq").values_list("ref", "seq"))
        fresh: list[Listed] = []
        shift = 0
        for version in listed:
            if version.ref not in known:
                fresh.append(version)
            elif fresh:
                _insert_before(locked, known[version.ref] + shift, fresh)
                shift, fresh = shift + len(fresh), []
        rows = [_row(locked, version) for version in fresh] or _unlisted_change(locked, listed)
        for seq, row in enumerate(rows, locked.head_seq + shift + 1):
            row.seq = seq
        Version.objects.bulk_create(rows)
        mark = listed[-1].mark if listed else ""
        if rows or shift or mark != locked.mark:
            summarise(locked, mark=mark)
        if rows:
            mark_unsettled(locked, rows[0].seq)
    workspace.head_seq = locked.head_seq
    return True


def record_new_keys(source: Source, histories: list[list[Listed]]) -> None:
    """Make a workspace for each, at once. Raises IntegrityError if one exists by now."""
    versions: list[Version] = []
    for listed in histories:
        workspace = new_workspace(source, listed[-1].key)
        rows = [_row(workspace, version) for version in listed]
        for seq, row in enumerate(rows, 1):
            row.seq = seq
        summary = _summary(rows[-1], None, [(row.deleted, row.status) for row in rows])
        vars(workspace).update(summary, mark=listed[-1].mark, unsettled_from=1)
        versions += rows
    with transaction.atomic():
        Workspace.objects.bulk_create(version.workspace for version in versions if version.seq == 1)
        Version.objects.bulk_create(versions)


def _row(workspace: Workspace, listed: Listed) -> Version:
    return Version(
        workspace=workspace,
        s3_id=listed.version_id,
        etag=listed.etag,
        modified=listed.modified,
        size=listed.size,
        deleted=listed.deleted,
        ref=listed.ref,
    )


def _unlisted_change(workspace: Workspace, listed: list[Listed]) -> list[Version]:
    """Deleting a version for good leaves no trace in a listing, yet changes the current state."""
    head = workspace.versions.order_by("-seq").first()
    current = listed[-1] if listed else Listed(workspace.key, timezone.now(), deleted=True)
    if head is None or head.ref == current.ref or (head.deleted and current.deleted):
        return []
    row = _row(workspace, current)
    row.modified, row.restored = timezone.now(), not current.deleted
    return [row]


def _insert_before(workspace: Workspace, seq: int, listed: list[Listed]) -> None:
    """Make room for versions that show up late, as they can in a replica."""
    by = len(listed)
    workspace.versions.filter(seq__gte=seq).update(seq=F("seq") + by)
    Event.objects.filter(workspace=workspace, seq__gte=seq).update(seq=F("seq") + by)
    spans = Span.objects.filter(workspace=workspace)
    spans.filter(after__gte=seq).update(after=F("after") + by)
    spans.filter(upto__gte=seq, upto__lt=HEAD).update(upto=F("upto") + by)
    rows = [_row(workspace, version) for version in listed]
    for position, row in enumerate(rows, seq):
        row.seq = position
    Version.objects.bulk_create(rows)
    mark_unsettled(workspace, seq)


def summarise(workspace: Workspace, **also: object) -> None:
    """Copy onto the locked workspace what lists show of its versions."""
    versions = workspace.versions.order_by("-seq")
    head = versions.first()
    read = (
        head
        if head is None or head.status == Status.READ
        else versions.filter(status=Status.READ).first()
    )
    workspace.store(**_summary(head, read, tuples(versions, "deleted", "status")), **also)


def _summary(
    head: Version | None, read: Version | None, listed: list[tuple[bool, str]]
) -> dict[str, object]:
    return {
        "head_seq": head.seq if head else 0,
        "read_seq": read.seq if read else 0,
        "resource_count": read.resource_count if read else 0,
        "terraform_version": read.terraform_version if read else "",
        "deleted": bool(head and head.deleted),
        "changed_at": head.modified if head else None,
        "error": head.error if head and head.status != Status.READ else "",
        "version_count": sum(not deleted for deleted, _ in listed),
        "pending_count": countOf(map(itemgetter(1), listed), Status.PENDING),
    }
