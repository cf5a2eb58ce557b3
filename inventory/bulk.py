"""Writing and fetching many rows, at a fifth of the cost of model instances."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connection, models, transaction

T = TypeVar("T")

_MOST_LOGGED_PAGES = 50_000


def insert(
    model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Values go to the driver as they are; columns left out take the database's default."""
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            statement = f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})"
            cursor.executemany(statement, rows)  # type: ignore[arg-type]  # Any iterable will do.


@contextmanager
def one_commit() -> Iterator[None]:
    """For many small transactions in a row. SQLite writes each page that a commit touches whole.

    PostgreSQL does not, and there the locks of several workspaces could end in a deadlock.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with transaction.atomic():
        yield
    with connection.cursor() as cursor:
        # Writers that take turns without a pause never let the log start over.
        if cursor.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()[1] > _MOST_LOGGED_PAGES:
            (patience,) = cursor.execute("PRAGMA busy_timeout").fetchone()
            cursor.execute("PRAGMA busy_timeout=3000")  # It holds up writers while it waits.
            cursor.execute("PRAGMA wal_checkpoint(RESTART)")
            cursor.execute(f"PRAGMA busy_timeout={patience}")


def tuples(rows: models.QuerySet[Any], *fields: str) -> list[Any]:
    """`values_list` for plain integers and text, without a converter call for each row."""
    try:
        sql, parameters = rows.values_list(*fields).query.sql_with_params()
    except EmptyResultSet:
        return []
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())


def chunks(items: Iterable[T], size: int = 900) -> Iterator[list[T]]:
    """Small enough for the parameters of one query."""
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def update(rows: Sequence[models.Model], fields: Sequence[str]) -> None:
    """`bulk_update` for plain integers and text, without its CASE expression for each value."""
    if not rows:
        return
    quote, meta = connection.ops.quote_name, rows[0]._meta
    assignments = ", ".join(f"{quote(field)} = %s" for field in fields)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {quote(meta.db_table)} SET {assignments} WHERE id = %s",
            [[*(getattr(row, field) for field in fields), row.pk] for row in rows],
        )
