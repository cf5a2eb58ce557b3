from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from reviews.models import Plan
from tests.reviews.loop import Loop
from tfcli import client, gate
from tfcli.main import main


@pytest.fixture
def loop(bucket, live_server):
    return Loop(bucket)


@pytest.fixture
def wait(loop, live_server, tmp_path, monkeypatch):
    """Runs `gate --wait` for five pauses. The first steps happen in one pause each."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(client, "_RETRY_AFTER_SECONDS", ())
    (tmp_path / "plan.json").write_bytes(loop.plan())

    def run(*steps):
        pauses = []

        def sleep(seconds):
            for step in steps[len(pauses) :][:1]:
                step(Plan.objects.get().pk)
            pauses.append(seconds)

        clock = SimpleNamespace(sleep=sleep, monotonic=lambda: len(pauses))
        monkeypatch.setattr(gate, "time", clock)
        token = loop.ci.client.defaults["HTTP_AUTHORIZATION"].split()[1]
        done = CliRunner().invoke(
            main,
            ["gate", "plan.json", "--workspace", loop.url, "--wait", "--timeout", "5"],
            env={"TFPORTAL_URL": live_server.url, "TFPORTAL_TOKEN": token},
            catch_exceptions=False,
        )
        return done.exit_code, len(pauses)

    return run


def test_it_times_out_as_pending_and_opens_at_an_approval(wait, loop):
    assert wait() == (3, 5)
    assert wait(lambda _: None, loop.decide) == (0, 2)
    assert Plan.objects.get().gated_at


def test_a_rejection_ends_it(wait, loop):
    assert wait(lambda plan: loop.decide(plan, "reject", comment="No")) == (4, 1)


def test_a_state_written_meanwhile_shuts_it_despite_the_approval(wait, loop):
    def approve_and_write(plan):
        loop.decide(plan)
        loop.write(other="changed")

    assert wait(approve_and_write) == (5, 1)


def test_it_outlasts_a_portal_that_is_down(wait, loop, monkeypatch):
    exchange = client._exchange

    def refuse(*_):
        raise ConnectionRefusedError

    def go_down(_):
        monkeypatch.setattr(client, "_exchange", refuse)

    assert wait(
        go_down, loop.decide, lambda _: monkeypatch.setattr(client, "_exchange", exchange)
    ) == (0, 3)
