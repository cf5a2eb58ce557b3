import subprocess
import sys

import pytest

from tests.system.installation import Installation

pytestmark = pytest.mark.system

WRITER = """
from tfportal.startup import start
start()
from django.conf import settings
from django.test import Client
from accounts.audit.chain import record
settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
print("ready", flush=True)
input()
for number in range(20):
    record("thing.added", str(number))
form = {"username": "someone", "password": "wrong"}
pages = [Client(HTTP_HOST="localhost").post("/sign-in/", form).text for _ in range(3)]
print(sum("Too many" not in page for page in pages))
"""


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_processes_share_one_migration_one_chain_and_one_sign_in_limit(database, tmp_path, request):
    url = request.getfixturevalue("postgres").create("new") if database == "postgresql" else ""
    portal = Installation(tmp_path, DATABASE_URL=url)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER], env=portal.env, **pipes) for _ in range(2)
    ]
    assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 2
    for writer in writers:
        print(file=writer.stdin, flush=True)
    checked = sum(int(writer.communicate()[0]) for writer in writers)
    assert 4 <= checked <= 5
    verified = portal.run("audit", "verify")
    assert verified.stdout.startswith(f"{40 + checked}:")
    assert "cut off" in verified.stderr


READER = """
import sqlite3
from tfportal.startup import start
start()
from django.conf import settings
from django.db import connection
from accounts.models import Token
from tests.drivers import Api
settings.ALLOWED_HOSTS, api = ["testserver"], Api()
writer = sqlite3.connect(connection.settings_dict["NAME"])
writer.execute("BEGIN IMMEDIATE")
# Were the read to wait, it would outlast the test.
connection.cursor().execute("PRAGMA busy_timeout = 999000")
assert (api.items("plans"), Token.objects.get().used_at) == ([], None)
assert connection.cursor().execute("PRAGMA busy_timeout").fetchone() == (999000,)
writer.rollback()
api.items("plans")
assert Token.objects.get().used_at
"""


def test_noting_a_tokens_use_does_not_wait_for_a_writer(embedded):
    subprocess.run([sys.executable, "-c", READER], env=embedded.env, timeout=300, check=True)
