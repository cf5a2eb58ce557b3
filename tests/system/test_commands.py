import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.builders import resource, state
from tests.servers import wait_for

pytestmark = pytest.mark.system


def workers_of(server):
    return subprocess.run(
        ["pgrep", "-P", str(server.process.pid)], capture_output=True, text=True
    ).stdout.split()


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "state=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip() in ("", "Z")


def test_sync_reports_an_unreadable_state_and_still_succeeds(embedded, bucket):
    bucket.put(state(resource("aws_vpc.a", id="vpc-1")))
    bucket.put(b"{", "broken.tfstate")
    bucket.put(b"PK", "lambda.zip")
    done = embedded.run("sync", bucket.url)
    assert f"{bucket.url}: 2 workspaces, 1 resource, 2 versions." in done.stdout
    assert "Skipped 1 key" in done.stdout
    assert "broken.tfstate cannot be read" in done.stderr
    assert not list(embedded.folder.glob("data/*-wal"))


def test_sync_fails_for_a_source_that_cannot_be_listed_and_reads_the_rest(embedded, bucket):
    done = embedded.run("sync", "s3://no-such-bucket", f"{bucket.url}/prod", check=False)
    assert done.returncode == 1
    assert "s3://no-such-bucket cannot be listed: the bucket does not exist" in done.stderr
    assert f"in the bucket {bucket.name} under the prefix prod/" in done.stdout


def test_the_wrong_hash_key_is_refused(embedded):
    embedded.run("source", "list")
    assert (Path(embedded.env["TFPORTAL_DATA_DIR"]) / "hash.key").stat().st_mode & 0o077 == 0
    done = embedded.run("sync", check=False, env={"TFPORTAL_HASH_KEY": "another"})
    assert done.returncode == 1
    assert "another hash key" in done.stderr


def test_a_dead_worker_is_replaced_and_none_outlives_the_server(embedded, bucket):
    with embedded.embedded(bucket.url) as server:
        (first,) = wait_for(lambda: workers_of(server))
        os.kill(int(first), signal.SIGKILL)
        bucket.put(state(resource("aws_vpc.a", id="vpc-1")))
        wait_for(lambda: embedded.items("resources"), "the new worker's sync")
        (second,) = workers_of(server)
        server.process.kill()
        wait_for(lambda: has_ended(second), "the worker to exit")
