import json

import pytest
from click.testing import CliRunner

from tfcli import client
from tfcli.main import main


class Shell:
    def __call__(self, *arguments, code=0, **env):
        done = CliRunner().invoke(main, list(map(str, arguments)), env=env, catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--format=json", **options).stdout)


@pytest.fixture
def tfportal(tmp_path, monkeypatch):
    """Runs a command in the test's process, and checks its exit code."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(client, "_RETRY_AFTER_SECONDS", ())
    return Shell()
