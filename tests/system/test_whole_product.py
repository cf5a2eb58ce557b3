import pytest
from playwright.sync_api import expect

from tests.recordings import Scenario
from tests.servers import wait_for
from tests.system.terraform import Terraform

pytestmark = pytest.mark.system


def fill(bucket, scenario, until):
    for event in scenario.events:
        scenario.write(bucket, event)
        if event.get("id") == until:
            break
    return scenario.plans[until]


def tab(page, name):
    page.get_by_role("navigation", name="Workspace").get_by_role("link", name=name).click()


def walk_the_four_views(portal, bucket, page, link):
    plans = [fill(bucket, Scenario("replacement"), "p14"), fill(bucket, Scenario("drift"), "p3")]
    # Nothing asks for these: the schedule and the worker must find them by themselves.
    wait_for(
        lambda: (
            [(w["version_count"], w["pending_count"]) for w in portal.items("workspaces")]
            == [(1, 0), (3, 0)]
        )
    )
    for name, event in zip(("replacement", "drift"), plans, strict=True):
        portal.call(
            "plans",
            Scenario(name).read(event),
            workspace=bucket.state_url(event["key"]),
            purpose=event["purpose"],
        )

    page.goto(portal.url)
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    page.goto(link)
    page.get_by_role("link", name="prod/shop", exact=True).click()
    expect(page.get_by_role("link", name="aws_db_instance.main")).to_be_visible()
    tab(page, "Replacements")
    expect(page.get_by_role("row", name="aws_dynamodb_table.orders")).to_contain_text("hash_key")
    tab(page, "History")
    page.get_by_role("link", name="Moved", exact=True).click()
    expect(page.locator("main summary")).to_contain_text("From aws_s3_bucket.invoices")
    page.get_by_role("link", name="All", exact=True).click()
    page.locator("summary", has_text="aws_vpc.main").first.click()
    expect(page.locator(".line.added").first).to_be_visible()
    page.get_by_role("link", name="Overview").click()
    page.get_by_role("link", name="prod/api", exact=True).click()
    tab(page, "Drift")
    expect(page.locator("main")).to_contain_text("0.0.0.0/0")
    assert "Traceback" not in portal.log.read_text()


def test_embedded_from_sign_in_to_each_view(embedded, bucket, page):
    with embedded.embedded(bucket.url):
        walk_the_four_views(embedded, bucket, page, embedded.sign_in_link())


def test_postgresql_and_celery_on_redis_from_sign_in_to_each_view(production, bucket, page):
    production.run("source", "add", bucket.url)
    with production.production():
        walk_the_four_views(production, bucket, page, production.run("user", "link").stdout.strip())


@pytest.mark.parametrize("program", ["terraform", "tofu"])
def test_a_real_apply_appears(program, embedded, bucket, tmp_path):
    stack = Terraform(program, tmp_path / "stack", bucket, "shop/terraform.tfstate")
    stack.run("workspace", "new", "blue")
    first = 'resource "terraform_data" "a" {\n for_each = toset(["x \\"y\\" $${z}"])\n input = 1\n}'
    second = (
        first.replace('"a"', '"b"')
        + "\nmoved {\n from = terraform_data.a\n to = terraform_data.b\n}"
    )
    with embedded.embedded(bucket.url):
        for number, code in enumerate((first, second), 1):
            plan = stack.plan(code)
            embedded.run(
                "submit", plan.name, cwd=stack.folder, env={"TFPORTAL_TOKEN": embedded.token}
            )
            stack.run("apply", "tfplan")
            wait_for(
                lambda n=number: embedded.call(f"plans/{n}")["status"] == "applied", "the apply"
            )
        events = embedded.items("events", workspace="shop:blue")
    assert [(event["kind"], event["plan"]) for event in events] == [("moved", 2), ("created", 1)]
    assert events[0]["address"] == stack.run("state", "list").stdout.strip()
    stored = b"".join(path.read_bytes() for path in (tmp_path / "data").iterdir())
    assert b"CANARY-backend-credential" not in stored + embedded.log.read_bytes()
