import pytest
from click.testing import CliRunner
from django.core.exceptions import ValidationError

from accounts.viewer import SYSTEM
from reviews.ci.repositories import set_repository
from reviews.models import Repository
from tests.drivers import signed_in
from tfcli.main import main

FORM = {"name": "acme/infra", "forge": "github", "number": 42, "pattern": "prod/*"}


@pytest.mark.parametrize(
    "setting",
    [
        {"token_variable": "DATABASE_URL"},
        {"server": "http://git.example.com"},
        {"server": "https://user:password@git.example.com"},
        {"artifacts": "plans"},
        {"pattern": ""},
        {"number": "many"},
        {"polled_at": None},
    ],
)
def test_a_bad_setting_is_refused(setting, db):
    with pytest.raises(ValidationError):
        set_repository(SYSTEM, "acme/infra", **{"number": 42, "pattern": "*"} | setting)


def test_the_page_is_for_administrators(admin):
    form, other = FORM | {"default_branch": "main", "signs_in": "on"}, signed_in("admin", "prod/*")
    assert other.post("/settings/repositories/add/", form).status_code == 403
    assert "Sign-in</td>" in admin.post("/settings/repositories/add/", form, follow=True).text
    again = admin.post("/settings/repositories/add/", form | {"name": "ACME/infra", "number": 1})
    assert "Another repository has this name" in again.text
    url = Repository.objects.get().get_absolute_url()
    admin.post(url, form | {"pattern": "dev/*"})
    assert Repository.objects.get().pattern == "dev/*"
    assert [other.get(page).status_code for page in (url, "/settings/repositories/")] == [403, 403]
    assert other.post(f"{url}remove/").status_code == 403
    admin.post(f"{url}remove/")
    assert not Repository.objects.exists()


def test_the_command_changes_only_what_is_given(db, monkeypatch):
    monkeypatch.setattr("tfportal.startup.start", lambda: None)

    def run(*arguments):
        return CliRunner().invoke(main, ["repository", *arguments]).output

    assert "--id: " in run("set", "acme/infra", "--workspaces", "*")
    run("set", "acme/infra", "--id", "42", "--workspaces", "*", "--sign-in")
    run("set", "acme/infra", "--workspaces", "prod/*", "--server", "https://github.com/")
    assert run("list") == "acme/infra in prod/*: sign-in.\n"
    assert Repository.objects.get().issuer_url == "https://token.actions.githubusercontent.com"
    assert (run("remove", "acme/infra"), run("list")) == ("Removed acme/infra.\n", "")
