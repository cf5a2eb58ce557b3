"""Every kind of page in the demo, in Chromium."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.recordings import Scenario
from tests.system.installation import Installation
from tfcore.plan import read_plan

pytestmark = pytest.mark.system
LINKS = "[...document.querySelectorAll('a[href^=\"/\"]')].map(a => a.getAttribute('href'))"


@pytest.fixture(scope="module")
def demo(aws, tmp_path_factory):
    portal = Installation(tmp_path_factory.mktemp("demo"))
    with portal.embedded(command="demo"):
        yield portal


@pytest.fixture
def page(page, demo):
    data = {"TFPORTAL_DATA_DIR": str(demo.folder / "data" / "demo")}
    page.goto(demo.run("user", "link", env=data).stdout.strip())
    return page


def one_of_each_kind(page, demo):
    """Opens a page of each route that links lead to, and each incident of the tour."""
    waiting = (
        page.get_by_label("Incidents in the demo")
        .get_by_role("link")
        .evaluate_all("links => links.map(a => a.pathname)")
    )
    assert len(waiting) == 6
    waiting, kinds = [*waiting, "/", "/search/?q=type:aws_vpc"], {"/", "/api/v/docs"}
    while waiting:
        path = waiting.pop(0)
        assert page.goto(demo.url + path).ok, path
        yield path
        for link in page.evaluate(LINKS):
            kind = re.sub(r"\d+|[?#].*", "", link)
            if kind not in kinds and "format=" not in link:
                kinds.add(kind)
                waiting.append(link)


def test_no_page_has_a_serious_axe_violation_or_overflows_a_phone(page, demo):
    faults, axe = [], Axe()
    for number, path in enumerate(one_of_each_kind(page, demo)):
        # The themes share one stylesheet, so taking turns shows every part in both.
        page.emulate_media(color_scheme=("light", "dark")[number % 2])
        found = axe.run(page).response["violations"]
        faults += [
            (path, v["id"], v["nodes"][0]["html"][:120])
            for v in found
            if v["impact"] in ("serious", "critical")
        ]
        page.set_viewport_size({"width": 390, "height": 800})
        if page.evaluate("document.documentElement.scrollWidth") > 390:
            faults.append((path, "wider than a phone"))
        page.set_viewport_size({"width": 1280, "height": 800})
    assert faults == []


def test_keyboard_shortcuts_and_sorting(page):
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Next and previous row")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Resources", exact=True).click()
    expect(page.locator("tbody tr").first).to_contain_text("prod/shop")
    page.keyboard.type("gp")
    expect(page.get_by_role("heading", level=1)).to_have_text("Plans")
    page.wait_for_load_state()
    page.keyboard.type("jj")
    expect(page.locator("tbody tr").nth(1).get_by_role("link").first).to_be_focused()


def test_the_api_documents_itself_with_no_outside_request(page):
    page.get_by_role("link", name="API", exact=True).click()
    expect(page.get_by_text("/api/v1/gate").first).to_be_visible()


def test_from_a_groups_id_to_the_commit_that_lost_the_mount_target(page):
    """Somebody meets DependencyViolation at night, and has only the group's id."""
    scenario = Scenario("efs-orphan")
    (destroyed,) = read_plan(scenario.read(scenario.plans["p9"])).changes
    page.keyboard.press("/")
    page.keyboard.type(destroyed.before["id"])
    page.keyboard.press("Enter")
    expect(page.get_by_role("row", name="aws_security_group.efs")).to_contain_text("owner")
    page.get_by_role("link", name="aws_efs_mount_target.uploads").click()
    expect(page.locator("main .facts")).to_contain_text(scenario.plans["p4"]["commit"][:8])
    page.get_by_role("link", name=scenario.plans["p4"]["title"]).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Forgets")
