"""`tfportal sync`: the workers' steps, run here and now until nothing is pending."""

import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait

from django.db import connections
from django.db.models import Sum

from inventory.history import orphans
from inventory.history.settling import settle
from inventory.models import Source, Version, Workspace
from inventory.stores import StoreError
from inventory.sync import reading
from jobs.children import start_pool_process

# Below this, starting processes takes longer than they save.
_WORTH_SHARING_BYTES = 16 * 1024 * 1024
_MOST_PROCESSES = 4


def pending_versions(sources: list[Source]) -> int:
    workspaces = Workspace.objects.filter(source__in=sources)
    return workspaces.aggregate(pending=Sum("pending_count"))["pending"] or 0


def read_all(sources: list[Source]) -> Iterator[int]:
    """Yields the number of versions that each batch got through. Heads come first."""
    waiting = deque(reading.unfinished(sources).values_list("pk", flat=True))
    pending = Version.objects.filter(workspace__source__in=sources, status=Version.Status.PENDING)
    is_much = pending.aggregate(size=Sum("size", default=0))["size"] > _WORTH_SHARING_BYTES
    processes = min(os.cpu_count() or 1, len(waiting), _MOST_PROCESSES) if is_much else 1
    for workspace_id, versions, more in (
        _shared(waiting, processes) if processes > 1 else _alone(waiting)
    ):
        if more:
            waiting.append(workspace_id)
        yield versions
    orphans.recheck_references()


def _step(workspace_id: int) -> tuple[int, int, bool]:
    """One batch: the workspace, how many versions it got through, and whether there are more."""
    workspace = Workspace.objects.select_related("source").get(pk=workspace_id)
    pending = workspace.pending_count
    try:
        more = reading.read_batch(workspace)
    except StoreError:
        more = False  # The workspace has the sentence, and the next sync tries again.
    if not more:
        settle(workspace)
    return workspace_id, max(0, pending - workspace.pending_count), more


def _alone(waiting: deque[int]) -> Iterator[tuple[int, int, bool]]:
    while waiting:
        yield _step(waiting.popleft())


def _shared(waiting: deque[int], processes: int) -> Iterator[tuple[int, int, bool]]:
    connections.close_all()  # A connection cannot be shared with a child.
    with ProcessPoolExecutor(processes, initializer=start_pool_process) as pool:
        running: set[Future[tuple[int, int, bool]]] = set()
        while waiting or running:
            while waiting and len(running) < 2 * processes:
                running.add(pool.submit(_step, waiting.popleft()))
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
