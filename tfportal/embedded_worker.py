"""The child process of `tfportal serve`: a Celery worker and its schedule.

It is a process because a busy thread slows every page, and a busy process does not.
"""

import logging
import os
import sys
import threading
import time

from django.db import DatabaseError, close_old_connections

from jobs.children import exit_after
from tfportal.celery import app
from tfportal.startup import start

log = logging.getLogger(__name__)
_SWEEP_SECONDS = 0.25
_SWEEPS_PER_TICK = 8


def _keep_schedule() -> None:
    """A memory broker hears nothing from other processes, so look at the job table often."""
    from jobs import queue, tasks

    queue.forget_sent()
    sweeps = 0
    while True:
        try:
            close_old_connections()
            (queue.sweep if sweeps % _SWEEPS_PER_TICK else tasks.tick)()
        except DatabaseError:
            log.exception("The job table cannot be read.")
        sweeps += 1
        time.sleep(_SWEEP_SECONDS)


def main() -> None:
    exit_after(sys.stdin.read)  # The parent holds the other end, so this returns however it dies.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    start()
    app.loader.import_default_modules()
    app.finalize()
    worker = app.WorkController(
        pool_cls="threads",
        concurrency=2,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    threading.Thread(target=worker.start, daemon=True).start()
    try:
        _keep_schedule()
    finally:
        os._exit(1)


if __name__ == "__main__":
    main()
