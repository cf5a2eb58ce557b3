"""What differs between any two versions of a workspace."""

from django.db.models import QuerySet

from inventory.models import Span, Version
from tfcore.history import Held, Observation, observe


def _held(spans: QuerySet[Span]) -> list[Held]:
    return [
        Held(s.address, s.deposed, s.body_id, s.value_mac, s.body.content, s.body.content.identity)
        for s in spans.select_related("body")
    ]


def between(older: Version, newer: Version) -> list[Observation]:
    """Both were read. Only the spans that end or begin between them are loaded."""
    spans = Span.objects.filter(workspace=older.workspace_id, managed=True)
    gone = _held(spans.at(older.seq).filter(upto__lt=newer.seq))
    come = _held(spans.at(newer.seq).filter(after__gte=older.seq))
    found = observe(gone, come, same_lineage=newer.continues(older))
    return sorted(found, key=lambda seen: seen.subject.place)
