"""One demo and one browser for all the tests here. What a test changes, no other depends on."""

from http.cookiejar import CookieJar
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import servers
from tests.system import readme
from tests.system.installation import Installation

expect.set_options(timeout=60_000)  # A busy machine is no failure.


@pytest.fixture(scope="session")
def demo(aws, tmp_path_factory):
    portal = Installation(tmp_path_factory.mktemp("demo"), TFPORTAL_POLL_SECONDS="60")
    with readme.serving(portal, readme.DEMO):
        yield portal


@pytest.fixture(scope="package")
def browser():
    path = servers.program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def admins_cookies(demo):
    """From the link that the server printed, which works once."""
    jar = CookieJar()
    build_opener(ProxyHandler({}), HTTPCookieProcessor(jar)).open(demo.sign_in_link()).close()
    return [{"name": cookie.name, "value": cookie.value, "url": demo.url} for cookie in jar]


@pytest.fixture
def page(page, demo, admins_cookies):
    """At the overview, as an administrator."""
    page.context.add_cookies(admins_cookies)
    page.goto(demo.url)
    return page
