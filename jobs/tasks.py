"""The two Celery tasks. A message carries the id of a job row and nothing else."""

import logging

from celery import shared_task

from jobs import queue, runner
from jobs.registry import schedules
from jobs.signals import job_ready

log = logging.getLogger(__name__)


@shared_task(name="jobs.run")
def run(job_id: int) -> None:
    runner.run(job_id)


@shared_task(name="jobs.tick")
def tick() -> None:
    for schedule in schedules:
        try:
            schedule()
        except Exception:
            log.exception("%s failed; the other schedules go on.", schedule.__name__)
    queue.sweep()


def _send(job_id: int, **_: object) -> None:
    run.delay(job_id)


job_ready.connect(_send)
