"""The two Celery tasks. A message carries the id of a job row and nothing else."""

from celery import shared_task

from jobs import queue, runner
from jobs.registry import schedules
from jobs.signals import job_ready


@shared_task(name="jobs.run")
def run(job_id: int) -> None:
    runner.run(job_id)


@shared_task(name="jobs.tick")
def tick() -> None:
    for schedule in schedules:
        schedule()
    queue.sweep()


def _send(job_id: int, **_: object) -> None:
    run.delay(job_id)


job_ready.connect(_send)
