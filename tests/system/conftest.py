import shutil
import uuid

import pytest
from playwright.sync_api import sync_playwright

from tests import servers
from tests.system.installation import Installation
from tests.system.stored import query


def migrated(folder, **settings):
    """An empty database for tests to copy, which is quicker than migrating. It takes any key."""
    portal = Installation(folder, **settings)
    portal.run("sync")
    query(portal.env, "DELETE FROM inventory_hashkeycheck")
    return portal


@pytest.fixture(scope="session")
def install(aws, tmp_path_factory):
    """Makes an installation on SQLite, in a folder and with some settings."""
    template = migrated(tmp_path_factory.mktemp("template")).folder / "data" / "tfportal.sqlite3"

    def make(folder, **settings):
        (folder / "data").mkdir(0o700, parents=True)
        shutil.copy(template, folder / "data")
        return Installation(folder, **settings)

    return make


@pytest.fixture
def embedded(install, tmp_path):
    return install(tmp_path)


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with servers.postgres() as server:
        migrated(tmp_path_factory.mktemp("template"), DATABASE_URL=server.create("migrated"))
        yield server


@pytest.fixture
def database_url(postgres):
    return postgres.create(uuid.uuid4().hex, template="migrated")


@pytest.fixture
def redis():
    with servers.redis() as server:
        yield server


@pytest.fixture
def production(aws, tmp_path, database_url, redis):
    return Installation(tmp_path, DATABASE_URL=database_url, REDIS_URL=redis.url)


# Not for the whole run: while Playwright's event loop is open, Django refuses to query.
@pytest.fixture(scope="module")
def browser():
    path = servers.program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A tab that fails its test on a console error or a request to another host."""
    context, faults = browser.new_context(), []
    page = context.new_page()
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on(
        "request",
        lambda r: r.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(r.url),
    )
    yield page
    context.close()
    assert not faults
