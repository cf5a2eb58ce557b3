import uuid

import pytest
from playwright.sync_api import sync_playwright

from tests import servers
from tests.system.installation import Installation


@pytest.fixture
def embedded(aws, tmp_path):
    return Installation(tmp_path)


@pytest.fixture(scope="module")
def postgres():
    with servers.postgres() as server:
        yield server


@pytest.fixture
def redis():
    with servers.redis() as server:
        yield server


@pytest.fixture
def production(aws, tmp_path, postgres, redis):
    return Installation(
        tmp_path, DATABASE_URL=postgres.create(uuid.uuid4().hex), REDIS_URL=redis.url
    )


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
