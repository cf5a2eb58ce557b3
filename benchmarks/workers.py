"""First imports by Celery workers on Redis and PostgreSQL."""

import time
from collections.abc import Iterator

import psycopg

from benchmarks import estate
from benchmarks.harness import Bench, Row
from tests import servers

_FINISHED = "SELECT count(*), count(*) FILTER (WHERE pending_count = 0) FROM inventory_workspace"


def _import(bench: Bench, url: str, workspaces: int, processes: int) -> list[float]:
    """The seconds from the listing until each workspace had all its history, in rising order."""
    with (
        servers.redis() as redis,
        bench.portal("PostgreSQL", REDIS_URL=redis.url) as portal,
        portal.celery("worker", f"--concurrency={processes}"),
        portal.celery("beat"),
        psycopg.connect(portal.env["DATABASE_URL"], autocommit=True) as database,
    ):
        portal.run("source", "add", url)
        servers.wait_for(lambda: database.execute(_FINISHED).fetchall()[0][0])
        started, times = time.perf_counter(), list[float]()
        while len(times) < workspaces:
            time.sleep(0.1)
            finished = database.execute(_FINISHED).fetchall()[0][1]
            times += [time.perf_counter() - started] * (finished - len(times))
        return times


def workers(bench: Bench) -> Iterator[Row]:
    for name, sizes in (("Deep", (8, 500, 100)), ("Wide", (1000, 200, 1))):
        url = f"s3://{bench.bucket(*sizes)[0]}"
        alone, together = (_import(bench, url, sizes[0], processes)[-1] for processes in (1, 2))
        beside = f"{alone / together:.1f}× as fast as 1 ({alone:.1f} s)"
        yield Row(f"{name} import by 2 Celery processes", f"{together:.1f} s", beside, "", None)
    yield _fairness(bench)


def _fairness(bench: Bench) -> Row:
    """The long history is first in the listing, so it is first in the queue."""
    with bench.scratch_bucket() as bucket:
        for number, versions in enumerate([2000, *[5] * 20]):
            stack = estate.Workspace(f"{bench.seed}/{number}", 200)
            for _ in range(versions):
                bucket.put(stack.state(), f"{number:02}.tfstate")
                stack.step(2)
        *short, long = _import(bench, bucket.url, 21, 1)
    return Row(
        "20 short histories behind one of 2,000 versions, 1 Celery process",
        f"all in {short[-1]:.1f} s",
        f"the long one in {long:.1f} s",
        "not starved",
        short[-1] < long / 2,
    )
