import http.client
import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.builders import plan, resource, state
from tests.drivers import Bucket
from tests.servers import free_port
from tests.system.s3_proxy import s3_proxy

pytestmark = pytest.mark.system


def test_djangos_deployment_checks_find_nothing_behind_https(embedded):
    command = [sys.executable, Path(__file__).parents[2] / "manage.py", "check", "--deploy"]
    env = embedded.env | {"TFPORTAL_URL": "https://tfportal.example.com"}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.stdout.strip() == "System check identified no issues (0 silenced)."


def test_a_bad_setting_is_named(embedded):
    done = embedded.run("sync", env={"TFPORTAL_POLL_SECONDS": "1m"}, check=False)
    assert done.stderr.startswith("Error: TFPORTAL_POLL_SECONDS must be a whole number")


@pytest.mark.parametrize(("server", "status"), [("embedded", 201), ("web", 411)])
def test_a_chunked_upload_works_or_says_what_to_do(server, status, embedded, bucket):
    embedded.run("source", "add", bucket.url)
    headers = {"Authorization": f"Bearer {embedded.token}"}
    with getattr(embedded, server)():
        connection = http.client.HTTPConnection("127.0.0.1", embedded.port)
        path = f"/api/v1/plans?workspace={bucket.state_url()}"
        connection.request("POST", path, iter([plan()]), headers)
        reply = connection.getresponse()
        assert (reply.status, b"Content-Length" in reply.read()) == (status, status == 411)
        connection.close()


def test_the_doctor_says_what_to_fix(embedded, bucket, s3, aws):
    def examine(*urls, **env):
        done = embedded.run("doctor", *urls, "--format=json", env=env, check=False)
        return done.returncode, {
            check["subject"]: f"{check['found']} {check['fix']}"
            for check in json.loads(done.stdout)
            if check["result"] != "ok"
        }

    unversioned = Bucket(s3, versioned=False)
    for place in (bucket, unversioned):
        place.put(state(resource("a_b.c")))
    embedded.run("sync", bucket.url)
    code, faults = examine()
    assert (code, faults.keys() - {"Data folder"}) == (0, set())
    closed = f"127.0.0.1:{free_port()}"
    with s3_proxy(aws) as proxy:
        proxy.spoil = lambda r: (
            bucket.name in r.path and r.is_download and r.refuse(403, "AccessDenied")
        )
        code, faults = examine(
            bucket.url,
            unversioned.url,
            AWS_ENDPOINT_URL=proxy.url,
            REDIS_URL=f"redis://:CANARY@{closed}",
            DATABASE_URL=f"postgresql://me:CANARY@{closed}/x",
        )
    assert (code, "CANARY" in str(faults)) == (1, False)
    assert "s3:GetObjectVersion is missing. Allow this" in faults[bucket.url]
    assert "put-bucket-versioning" in faults[unversioned.url]
    assert "REDIS_URL" in faults["Broker"]
    assert "DATABASE_URL" in faults["Database"]
