"""The product's Celery app with its waits cut short, for `celery -A tests.system.hasty`."""

from datetime import timedelta

from celery import signals

from tfportal.celery import app

app.conf.beat_schedule["tick"]["schedule"] = 1


@signals.worker_init.connect
def _shorten_waits(**_):
    from jobs import queue, runner

    queue.RESEND_AFTER = runner.LEASE = timedelta(seconds=4)
