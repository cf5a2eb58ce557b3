import pytest

from accounts.viewer import SYSTEM
from reviews.ci import oidc
from reviews.ci.repositories import set_repository
from tests.ci import forges
from tests.reviews.loop import Loop


@pytest.fixture(params=[forges.GitHub, forges.GitLab])
def forge(request, db, settings, monkeypatch):
    """A forge, whose repository speaks for `prod/*`."""
    server, settings.PUBLIC_URL = request.param(), forges.PORTAL
    monkeypatch.setenv("TFPORTAL_KEY_FORGE", f"{forges.TOKEN}\n")
    set_repository(
        SYSTEM,
        forges.NAME,
        forge=server.kind,
        server=server.url,
        number=forges.NUMBER,
        pattern="prod/*",
        signs_in=True,
        environments="Production, staging",
        token_variable="TFPORTAL_KEY_FORGE",
        artifacts="plan*",
    )
    yield server
    server.close()
    oidc._keys.cache_clear()


@pytest.fixture
def loop(bucket, db):
    return Loop(bucket)
