from datetime import timedelta

import pytest
from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.test import Client
from django.utils import timezone

from accounts import credentials, groups, people
from accounts.models import Identity
from accounts.roles import grant
from accounts.viewer import Viewer
from tests.accounts import provider as local
from tests.drivers import Api


@pytest.fixture
def provider(db, settings):
    sre = groups.add_group("sre")
    grant(sre, "approver", "prod/*")
    groups.set_provider_groups(sre, ["/eng/sre"])
    with local.running() as server:
        settings.OIDC_ISSUER = server.url
        settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = local.CLIENT_ID, local.CLIENT_SECRET
        server.claims = {"sub": "1", "preferred_username": "oncall", "groups": ["/eng/sre", "all"]}
        yield server


def sign_in(provider, wanted="/plans/"):
    client = Client()
    back = provider.authorize(client.get("/sso/", {"next": wanted}).url)
    return client, client.get(back, follow=True)


def is_in(client):
    return client.get("/account/").status_code == 200


def test_a_group_at_the_provider_gives_its_roles(provider):
    assert "/sso/?next=/plans/" in Client().get("/plans/", follow=True).text
    _, page = sign_in(provider)
    assert page.request["PATH_INFO"] == "/plans/"
    assert Viewer.for_user(User.objects.get(username="oncall")).grants == (("approver", "prod/*"),)
    assert sign_in(provider, "//example.invalid/")[1].redirect_chain == [("/", 302)]


def test_groups_may_come_from_the_userinfo_endpoint(provider):
    provider.userinfo = {"groups": provider.claims.pop("groups")}
    assert is_in(sign_in(provider)[0])


def test_there_is_no_sign_up(provider):
    provider.claims["groups"] = ["sre"]
    client, page = sign_in(provider)
    assert "None of your groups" in page.text
    assert (is_in(client), User.objects.count()) == (False, 0)


@pytest.mark.parametrize(
    "wrong", [{"aud": "another"}, {"iss": "another"}, {"exp": 1}, {"nonce": "another"}, {}]
)
def test_an_id_token_that_is_not_for_this_sign_in_is_refused(provider, wrong):
    provider.claims |= wrong
    provider.signing_key = provider.key if wrong else local.new_key()
    client, page = sign_in(provider)
    assert "Single sign-on failed" in page.text
    assert not is_in(client)


def test_the_way_back_works_only_in_the_browser_that_set_out(provider):
    back, other = provider.authorize(Client().get("/sso/").url), Client()
    assert "Single sign-on failed" in other.get(back, follow=True).text
    assert not is_in(other)


def test_a_provider_that_is_down_is_named(provider):
    provider.shutdown()
    provider.server_close()
    assert "did not answer" in Client().get("/sso/", follow=True).text


def test_only_issuer_and_subject_say_who_someone_is(provider):
    User.objects.filter(pk=people.add_person("oncall", "admin").pk).update(email="o@example.com")
    provider.claims["email"] = "o@example.com"
    assert sign_in(provider)[0].get("/settings/people/").status_code == 403
    provider.claims |= {"preferred_username": "renamed", "email": "r@example.com"}
    sign_in(provider)
    user = Identity.objects.get().user
    assert (user.username, user.handles.get().name) == ("oncall-2", "oncall")


def test_rights_lapse_after_twelve_hours_and_nothing_gets_round_that(provider):
    client, _ = sign_in(provider)
    user = User.objects.get()
    api = Api("approver", owner=user)
    assert 11.9 * 3600 < client.session.get_expiry_age() <= 12 * 3600
    assert api.get("plans").status_code == 200
    client.post("/account/", dict.fromkeys(["new_password1", "new_password2"], "long enough 123"))
    assert not User.objects.get().has_usable_password()
    with pytest.raises(ValidationError, match="provider"):
        credentials.create_link(user)
    Identity.objects.update(confirmed_at=timezone.now() - timedelta(hours=12, seconds=1))
    assert Viewer.for_user(user).grants == ()
    assert "once oncall has signed in" in api.get("plans").json()["detail"]
    sign_in(provider)
    assert api.get("plans").status_code == 200


@pytest.mark.parametrize("how", ["at the provider", "by the mapping"])
def test_leaving_a_group_takes_its_roles(provider, how):
    sign_in(provider)
    if how == "at the provider":
        provider.claims["groups"] = []
        assert not is_in(sign_in(provider)[0])
    else:
        groups.set_provider_groups(Group.objects.get(), [])
    assert Viewer.for_user(User.objects.get()).grants == ()


def test_the_provider_cannot_bring_back_a_deactivated_person(provider):
    sign_in(provider)
    people.deactivate(User.objects.get())
    client, page = sign_in(provider)
    assert "deactivated" in page.text
    assert not is_in(client)
