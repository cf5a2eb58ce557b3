import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from accounts import credentials, people
from accounts.models import SignInLink, Token

pytestmark = pytest.mark.django_db


def test_a_sign_in_link_works_once_and_expires():
    link = credentials.create_link(people.first_admin())
    assert [Client().get(link).url for _ in range(2)] == ["/", "/sign-in/"]
    link = credentials.create_link(people.first_admin())
    SignInLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert Client().get(link).url == "/sign-in/"


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(admin):
    page = admin.post(
        "/settings/tokens/", {"name": "deploy", "role": "ci", "pattern": "*", "days": 30}
    ).text
    secret = re.search(r"tfp_[\w-]+", page)[0]
    assert secret not in admin.get("/settings/tokens/").text + str(Token.objects.values())
    pipeline = Client(headers={"Authorization": f"Bearer {secret}"})
    assert pipeline.get("/api/v1/openapi.json").json()["paths"]["/api/v1/plans"]
    admin.post(f"/settings/tokens/{Token.objects.get().pk}/revoke/")
    assert pipeline.get("/api/v1/workspaces").status_code == 401


@pytest.mark.parametrize(
    "query", ["after=x", "after=WyJhIiwiYiJd", "name=%00", "after=WyJcdTAwMDAiLDFd"]
)
def test_a_mangled_address_is_a_bad_request(query, admin):
    assert admin.get(f"/?{query}").status_code == 400
