"""A first import by Celery workers on Redis and PostgreSQL."""

import time
from collections.abc import Iterator

import psycopg

from benchmarks.harness import Bench, Row
from tests import servers

_WORKSPACES = 8
_PROGRESS = """
SELECT count(*), count(*) FILTER (WHERE read_seq > 0), count(*) FILTER (WHERE pending_count = 0)
FROM inventory_workspace
"""


def _import(bench: Bench, bucket: str, processes: int) -> tuple[float, float]:
    """Seconds until every head can be browsed, and until all history is in."""
    with (
        servers.redis() as redis,
        bench.portal("PostgreSQL", REDIS_URL=redis.url) as portal,
        portal.celery("worker", f"--concurrency={processes}"),
        portal.celery("beat"),
        psycopg.connect(portal.env["DATABASE_URL"], autocommit=True) as database,
    ):
        portal.run("source", "add", f"s3://{bucket}")
        servers.wait_for(lambda: database.execute(_PROGRESS).fetchall()[0][0])
        started, heads = time.perf_counter(), 0.0
        while True:
            _, browsable, finished = database.execute(_PROGRESS).fetchall()[0]
            heads = heads or (browsable == _WORKSPACES) * (time.perf_counter() - started)
            if finished == browsable == _WORKSPACES:
                return heads, time.perf_counter() - started
            time.sleep(0.05)


def workers(bench: Bench) -> Iterator[Row]:
    bucket, _ = bench.bucket(_WORKSPACES, 500, 100)
    (_, alone), (heads, together) = (_import(bench, bucket, processes) for processes in (1, 2))
    measured = f"{together:.1f} s; every head in {heads:.1f} s"
    yield Row(
        "Deep import by 2 Celery processes",
        measured,
        f"{alone / together:.1f}× as fast as 1 ({alone:.1f} s)",
        "",
        None,
    )
