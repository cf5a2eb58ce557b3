"""What moto does not model: customer keys, and a listing that interleaves delete markers."""

import base64
import os
import subprocess

import boto3
import pytest

from tests import servers
from tests.builders import resource, state
from tests.drivers import Bucket

KEY = b"k" * 32


@pytest.fixture
def bucket(tmp_path, monkeypatch, db):
    """SSE-C needs TLS."""
    port, certificate = servers.free_port(), tmp_path / "public.crt"
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", tmp_path / "private.key", "-out", certificate]
    subprocess.run(
        [
            servers.program("openssl"),
            "req",
            "-x509",
            "-nodes",
            "-newkey",
            "rsa:2048",
            *subject,
            *files,
        ],
        check=True,
        capture_output=True,
    )
    for name in (
        "AWS_ACCESS_KEY_ID",
        "AWS_SECRET_ACCESS_KEY",
        "MINIO_ROOT_USER",
        "MINIO_ROOT_PASSWORD",
    ):
        monkeypatch.setenv(name, "testing-minio")
    monkeypatch.setenv("AWS_CA_BUNDLE", str(certificate))
    command = [
        servers.program("minio"),
        "server",
        f"--address=127.0.0.1:{port}",
        f"--certs-dir={tmp_path}",
        tmp_path / "drive",
    ]
    with servers.Server(
        command, port, env=os.environ | {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
    ):
        endpoint = f"https://127.0.0.1:{port}"
        made = Bucket(boto3.Session().client("s3", endpoint_url=endpoint))
        made.watch(endpoint=endpoint)
        yield made


def test_a_customer_key_opens_what_needs_it_and_versions_keep_their_order(bucket, api, monkeypatch):
    content = state(resource("a.b", id="1"))
    written = [bucket.put(content), bucket.delete(), bucket.put(content), bucket.delete()]
    written.append(bucket.put(content, SSECustomerAlgorithm="AES256", SSECustomerKey=KEY))
    bucket.sync()
    assert [
        version["s3_id"] for version in reversed(api.items("versions", workspace="prod/app"))
    ] == written
    assert "SSE-C" in bucket.workspace().error
    bucket.watch(sse_key_variable="TFPORTAL_KEY_A")
    for key, error in ((b"x" * 32, "the key in TFPORTAL_KEY_A is wrong"), (KEY, "")):
        monkeypatch.setenv("TFPORTAL_KEY_A", base64.b64encode(key).decode())
        bucket.sync()
        assert error in bucket.workspace().error
    assert (bucket.workspace().error, bucket.workspace().resource_count) == ("", 1)
