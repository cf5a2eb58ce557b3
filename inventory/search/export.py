"""Search results as files, written as they are read."""

from collections.abc import Iterator

from django.db.models import QuerySet

from inventory.models import Span
from tfcore.documents import Values, encode
from tfcore.values import shown
from web.spreadsheets import csv_lines

COLUMNS = ("workspace", "address", "type", "object_id", "provider", "account", "region", "until")
CONTENT_TYPES = {"csv": "text/csv; charset=utf-8", "json": "application/json"}


def _record(span: Span) -> Values:
    until = getattr(span, "until", None)
    fields = {name: getattr(span, name) for name in COLUMNS[1:-1]}
    return {
        "workspace": span.workspace.name,
        **fields,
        "until": until.isoformat() if until else None,
    }


def export(spans: QuerySet[Span], form: str) -> Iterator[str]:
    if form == "csv":
        rows = (_record(span).values() for span in spans.defer("body__json").iterator(2000))
        yield from csv_lines(COLUMNS, rows)
        return
    separator = "[\n"
    for span in spans.iterator(500):
        yield separator + shown(
            encode(_record(span) | {"attributes": span.body.content.attributes}).decode()
        )
        separator = ",\n"
    yield "[]\n" if separator == "[\n" else "\n]\n"
