"""Appending to the log, and checking it. Each entry's keyed hash covers the one before."""

import json
from dataclasses import dataclass, field

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from accounts.audit.actors import current_actor
from accounts.models import AuditEntry
from tfcore.keys import HashKey
from tfcore.values import shown

_LOCK = 0x7466706175646974


def key_for(purpose: str) -> HashKey:
    return HashKey(settings.HASH_KEY.encode()).derive(purpose)


def _mac(key: HashKey, entry: AuditEntry, previous: str) -> str:
    texts = entry.actor, entry.address, entry.action, entry.subject, entry.details_json
    return key.hex(json.dumps([previous, entry.seq, entry.at.timestamp(), *texts]).encode())


def lock_head() -> AuditEntry | None:
    """The last entry. Nobody else can append until this transaction ends.

    Lock workspaces before this, never after. On SQLite, any transaction excludes other writers.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
    return AuditEntry.objects.last()


def record(action: str, subject: str, /, **details: object) -> None:
    """It is committed with the caller's transaction, or not at all. Pass no secret."""
    actor, address = current_actor()
    given = {name: value for name, value in details.items() if value not in (None, "", [])}
    with transaction.atomic():
        head = lock_head()
        entry = AuditEntry(
            seq=head.seq + 1 if head else 1,
            # Whole seconds come through any dump and restore unchanged.
            at=timezone.now().replace(microsecond=0),
            actor=actor,
            address=address,
            action=action,
            subject=shown(subject),
            details_json=shown(json.dumps(given, ensure_ascii=False, default=str)),
        )
        entry.mac = _mac(key_for("audit"), entry, head.mac if head else "")
        AuditEntry.objects.bulk_create([entry])


@dataclass
class Verdict:
    entries: int = 0
    # `SEQ:HASH` of the last entry.
    head: str = ""
    faults: list[str] = field(default_factory=list)


def verify(kept_head: str = "") -> Verdict:
    """A cut-off tail leaves a sound chain. Only a head that was kept elsewhere shows it."""
    verdict, key, previous, last, is_found = Verdict(), key_for("audit"), "", 0, not kept_head
    for entry in AuditEntry.objects.order_by("seq").iterator(2000):
        if entry.seq > last + 1:
            verdict.faults.append(f"Entries are missing from {last + 1} to {entry.seq - 1}.")
        elif entry.mac != _mac(key, entry, previous):
            verdict.faults.append(f"Entry {entry.seq} is not as it was written.")
        previous, last = entry.mac, entry.seq
        verdict.entries, verdict.head = verdict.entries + 1, f"{last}:{previous}"
        is_found = is_found or verdict.head == kept_head
    if not is_found:
        verdict.faults.append(f"The log does not hold {kept_head}: it was cut off or replaced.")
    return verdict
