import pytest
from playwright.sync_api import expect

from tests.system.terraform import Terraform

pytestmark = pytest.mark.system

CODE = 'resource "terraform_data" "a" {{\n input = "{}"\n}}'


def test_from_plan_to_history_naming_the_approver(embedded, bucket, page, tmp_path):
    stack = Terraform("terraform", tmp_path / "stack", bucket, "shop/terraform.tfstate")

    def run(*arguments):
        env = {"TFPORTAL_TOKEN": embedded.token}
        return embedded.run(*arguments, cwd=stack.folder, env=env, check=False).returncode

    def approve():
        page.goto(f"{embedded.url}/reviews/")
        page.locator("main a.name").first.click()
        page.get_by_role("button", name="Approve").click()
        expect(page.locator("main")).to_contain_text("Approved by reviewer")

    with embedded.embedded(bucket.url):
        # Not in the tab: the overview reloads itself when the first listing ends.
        page.request.get(
            embedded.run("user", "add", "reviewer", "--role", "approver").stdout.strip()
        )
        stack.plan(CODE.format("one"))
        assert (run("submit", "plan.json"), run("gate", "plan.json")) == (0, 3)
        approve()
        assert run("gate", "plan.json", "--saved-plan", "tfplan") == 0
        (stack.folder / "apply.log").write_text(stack.run("apply", "tfplan").stdout)
        assert run("report", "apply.log", "--plan", "plan.json") == 0
        page.goto(f"{embedded.url}/history/")
        page.locator("summary", has_text="terraform_data.a").click()
        expect(page.locator("main")).to_contain_text("approved by reviewer · apply reported")

        reviewed = stack.plan(CODE.format("two")).rename(stack.folder / "reviewed.json")
        assert run("submit", reviewed.name) == 0
        approve()
        stack.plan(CODE.format("changed"))
        assert run("gate", "plan.json") == 3
        stack.run("apply", "tfplan")
        assert run("gate", reviewed.name) == 5
