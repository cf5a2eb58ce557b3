"""Sorting and filtering, with the state in the address."""

import html
import re
from datetime import date

import pytest
from django.test import RequestFactory

from inventory.models import Workspace
from pages.change_record import periods
from tests.builders import change, plan, resource, state
from web.paging import paginate
from web.sorting import Sorting

SIZES = {"a": 2, "b": 3, "c": 1, "d": 2}


@pytest.fixture
def estate(db, bucket):
    for name, size in SIZES.items():
        held = (resource(f"a.r{n}", id=f"{name}-{9 - n}") for n in range(size))
        bucket.put(state(*held), f"{name}.tfstate")
    bucket.sync()


def listed(reply, field="name"):
    return [getattr(item, field) for item in reply.context["page"].items]


def heading(reply, label):
    return html.unescape(re.search(rf'<a href="([^"]*sort=[^"#]*)[^"]*">{label}<', reply.text)[1])


@pytest.mark.parametrize("path", ["/", "/report/"])
def test_a_heading_sorts_and_then_reverses(estate, admin, path):
    most = admin.get(heading(admin.get(path), "Resources"))
    assert listed(most, "resource_count") == [3, 2, 2, 1]
    assert listed(admin.get(heading(most, "Resources")), "resource_count") == [1, 2, 2, 3]
    assert listed(admin.get(path, {"sort": "nonsense"})) == list(SIZES)


def test_sorting_keeps_the_filters(estate, admin):
    assert listed(admin.get(heading(admin.get("/", {"name": "b"}), "Resources"))) == ["b"]


@pytest.mark.parametrize("sort", ["size", "-size"])
def test_pages_of_a_sorted_list_hold_each_row_once(estate, sort):
    url, found = f"/?sort={sort}", []
    while url:
        request = RequestFactory().get(url)
        order = Sorting(request, size="-resource_count").order
        page = paginate(request, Workspace.objects.all(), *order, size=1)
        url, found = page.next, found + [workspace.name for workspace in page.items]
    assert sorted(found) == list(SIZES)


def test_an_inventory_sorts_by_id(estate, admin):
    url = Workspace.objects.get(name="b").get_absolute_url()
    assert listed(admin.get(url, {"sort": "id"}), "address") == ["a.r2", "a.r1", "a.r0"]


def test_plans_filter_by_text_and_by_risk(bucket, api, admin):
    bucket.watch()
    table = change("aws_dynamodb_table.t", "delete", {"id": "t"})
    api.submit(plan(table), bucket.state_url(), title="Drop 100% of it", commit="a")
    api.submit(plan(change("a.b", "create", None, {})), bucket.state_url(), title="Add", commit="b")
    for query in ({"text": "%"}, {"text": " DROP "}, {"risk": "critical"}):
        assert listed(admin.get("/plans/", query), "title") == ["Drop 100% of it"]


def test_the_overview_shows_the_riskiest_plan_however_many_came_later(bucket, api, admin):
    bucket.watch()
    api.submit(plan(change("aws_dynamodb_table.t", "delete", {"id": "t"})), bucket.state_url())
    for n in range(5):
        api.submit(plan(change("a.b", "create", None, {})), bucket.state_url(f"{n}.tfstate"))
    assert admin.get("/").context["waiting"][0].risk == "critical"


@pytest.mark.parametrize(
    ("today", "first", "last"),
    [
        ("2027-01-01", "2026-10-01", "2026-12-31"),
        ("2028-06-30", "2028-01-01", "2028-03-31"),
        ("2027-11-15", "2027-07-01", "2027-09-30"),
    ],
)
def test_last_quarter(today, first, last):
    assert [*map(str, periods(date.fromisoformat(today))["Last quarter"])] == [first, last]
