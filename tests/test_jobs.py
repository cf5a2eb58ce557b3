from datetime import timedelta

import pytest
from django.utils import timezone

from jobs import queue, runner
from jobs.models import SET_ASIDE_AFTER, Job
from jobs.registry import handlers
from jobs.signals import job_ready

pytestmark = pytest.mark.django_db
PAST = timezone.now() - timedelta(hours=2)


@pytest.fixture
def job(monkeypatch):
    def make(handler):
        monkeypatch.setitem(handlers, "test", handler)
        queue.enqueue("test", [7])
        return Job.objects.get().pk

    monkeypatch.setattr(job_ready, "receivers", [])
    return make


def test_a_job_asked_for_twice_and_delivered_twice_runs_once(job):
    ran = []
    job_id = job(ran.append)
    queue.enqueue("test", [7])
    runner.run(job_id)
    runner.run(job_id)
    assert (ran, Job.objects.count()) == ([7], 0)


def test_a_job_asked_for_while_it_runs_is_run_again(job):
    runner.run(job(lambda subject: queue.enqueue("test", [subject])))
    assert queue.startable().count() == 1


def test_a_lease_is_respected_until_it_runs_out(job):
    ran = []
    job_id = job(ran.append)
    for lease_until, expected in ((timezone.now() + runner.LEASE, []), (PAST, [7])):
        Job.objects.update(holder="another", lease_until=lease_until)
        runner.run(job_id)
        assert ran == expected


def test_a_failure_waits_and_its_text_is_not_stored(job):
    runner.run(job(lambda _: int("CANARY")))
    assert not queue.startable().exists()
    assert Job.objects.get().error.startswith("ValueError")
    assert "CANARY" not in Job.objects.get().error


def test_a_job_that_keeps_killing_its_worker_is_set_aside(job):
    def die(_):
        raise SystemExit

    job_id = job(die)
    for _ in range(SET_ASIDE_AFTER):
        with pytest.raises(SystemExit):
            runner.run(job_id)
        Job.objects.update(lease_until=PAST)
    assert Job.objects.get().is_set_aside
    assert not queue.startable().exists()


def test_a_sweep_sends_a_lost_message_again(job):
    job(print)
    sent = []

    def receive(job_id, **_):
        sent.append(job_id)

    job_ready.connect(receive)
    queue.sweep()
    queue.sweep()
    assert len(sent) == 1
    Job.objects.update(sent_at=PAST)
    queue.sweep()
    assert len(sent) == 2


def test_an_outage_however_long_never_sets_a_job_aside(job):
    def wait(_):
        raise runner.RetryLaterError("S3 is away.")

    job_id = job(wait)
    for _ in range(2 * SET_ASIDE_AFTER):
        Job.objects.update(due_at=PAST)
        runner.run(job_id)
    assert not Job.objects.get().is_set_aside
    assert Job.objects.get().due_at < timezone.now() + timedelta(seconds=30)
