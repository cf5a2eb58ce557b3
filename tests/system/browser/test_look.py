"""Every kind of page in the demo, in Chromium."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

pytestmark = pytest.mark.system
LINKS = "[...document.querySelectorAll('a[href^=\"/\"]')].map(a => a.getAttribute('href'))"


def one_of_each_kind(page, demo):
    """Opens a page of each route that links lead to, and each incident of the tour."""
    tour = page.get_by_label("Incidents in the demo").get_by_role("link")
    waiting = tour.evaluate_all("links => links.map(a => a.pathname)")
    assert len(waiting) == 8
    waiting += ["/", "/search/?q=type:aws_vpc", "/sign-in/"]
    kinds = {"/", "/api/v/docs", "/plans//"}
    while waiting:
        path = waiting.pop(0)
        assert page.goto(demo.url + path).ok, path
        expect(page.locator("[hx-trigger=load] .loading")).to_have_count(0)
        yield path
        for link in page.evaluate(LINKS):
            kind = re.sub(r"\d+|[?#].*", "", link)
            if kind not in kinds and "format=" not in link:
                kinds.add(kind)
                waiting.append(link)


@pytest.mark.long
def test_no_page_has_a_serious_axe_violation_or_overflows_a_phone(page, demo):
    faults, axe = [], Axe()
    for number, path in enumerate(one_of_each_kind(page, demo)):
        # The themes share one stylesheet, so taking turns shows every part in both.
        page.emulate_media(color_scheme=("light", "dark")[number % 2])
        found = axe.run(page, options={"resultTypes": ["violations"]}).response["violations"]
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


def test_with_no_source_the_demo_is_served_from_a_folder_of_its_own(page, demo):
    expect(page.get_by_role("banner")).to_contain_text("This is a demo estate")
    assert demo.run("source", "list").stdout == ""


def test_keyboard_shortcuts_and_sorting(page):
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Next and previous row")
    page.keyboard.press("Escape")
    page.get_by_role("columnheader", name="Resources").get_by_role("link").click()
    expect(page.locator("tbody tr").first).to_contain_text("prod/shop")
    page.wait_for_load_state()
    page.keyboard.type("gp")
    expect(page.get_by_role("heading", level=1)).to_have_text("Plans")
    page.wait_for_load_state()
    page.keyboard.type("jj")
    expect(page.locator("tbody tr").nth(1).get_by_role("link").first).to_be_focused()


def test_a_phone_has_the_navigation_in_a_menu(page):
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.get_by_role("navigation", name="Main")).to_be_hidden()
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="Locks", exact=False).first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Locks")


def test_an_address_copies_with_one_click(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("link", name="A security group will not delete").click()
    page.get_by_role("button", name="Copy the address").click()
    assert page.evaluate("navigator.clipboard.readText()") == "aws_security_group.efs"


def test_a_fold_that_is_opened_after_the_session_ended_leads_to_sign_in(page, demo):
    page.goto(f"{demo.url}/history/")
    page.context.clear_cookies()
    page.locator("main summary").first.click()
    expect(page).to_have_url(f"{demo.url}/sign-in/?next=/history/")


def test_the_api_documents_itself_with_no_outside_request(page):
    page.get_by_text("Settings", exact=True).click()
    page.get_by_role("link", name="API", exact=True).click()
    expect(page.get_by_text("/api/v1/gate").first).to_be_visible()
