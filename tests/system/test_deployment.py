import http.client
import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

from tests.builders import plan, resource, state
from tests.drivers import Bucket
from tests.servers import free_port
from tests.system.s3_proxy import s3_proxy
from tfportal.datadir import stored_key

pytestmark = pytest.mark.system


def test_djangos_deployment_checks_find_nothing_behind_https(embedded):
    command = [sys.executable, Path(__file__).parents[2] / "manage.py", "check", "--deploy"]
    env = embedded.env | {"TFPORTAL_URL": "https://tfportal.example.com"}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.stdout.strip() == "System check identified no issues (0 silenced)."


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ({"TFPORTAL_POLL_SECONDS": "1m"}, "TFPORTAL_POLL_SECONDS must be a whole number"),
        ({"DATABASE_URL": "me:CANARY@127.0.0.1/x"}, "DATABASE_URL must look like"),
        ({"DATABASE_URL": "postgresql://me:CANARY@127.0.0.1:9"}, "DATABASE_URL must look like"),
        ({"DATABASE_URL": "postgres://127.0.0.1:9/x?no=1"}, "The database cannot be opened"),
        ({"REDIS_URL": "127.0.0.1:9"}, "REDIS_URL must look like"),
        ({"TFPORTAL_DATA_DIR": "/dev/null/data"}, "The data folder /dev/null/data cannot be made"),
    ],
)
def test_a_bad_setting_is_named(setting, complaint, embedded):
    said = embedded.run("sync", env=setting, check=False).stderr
    assert (said.startswith(f"Error: {complaint}"), "CANARY" in said) == (True, False), said


def test_an_empty_key_file_is_not_taken_for_a_key(tmp_path):
    (tmp_path / "hash.key").touch()
    with pytest.raises(ImproperlyConfigured, match="is empty"):
        stored_key(tmp_path / "hash.key")


@pytest.mark.parametrize("server", ["embedded", "web"])
def test_a_chunked_upload_is_taken(server, embedded, bucket):
    def post(path, *chunks):
        with closing(http.client.HTTPConnection("127.0.0.1", embedded.port)) as connection:
            connection.request("POST", f"/api/v1/{path}", iter(chunks), headers)
            return connection.getresponse().status

    embedded.run("source", "add", bucket.url)
    headers = {"Authorization": f"Bearer {embedded.token}"}
    padded = plan(), b" " * 3_000_000  # More than Django allows a form.
    with getattr(embedded, server)():
        assert post(f"plans?workspace={bucket.state_url()}", *padded) == 201
        assert post("plans/1/comment", b'{"comment":', b'"Fine"}') == 200
        assert post("plans/1/comment", b'{"comment": "Fine"}', padded[1]) == 400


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
