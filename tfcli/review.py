import click
import msgspec

from tfcli.files import content_of
from tfcli.terminal import plan_text, show
from tfcore import rules
from tfcore.documents import encode
from tfcore.plan import read_plan
from tfcore.plan.summary import first_status, summarise
from tfcore.values import shown


@click.command()
@click.argument("file")
@click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True
)
def review(file: str, form: str) -> None:
    """Review a plan here, with no server.

    \b
      terraform show -json tfplan | tfportal review -
    """
    with content_of(file) as data:
        plan = read_plan(data)
    findings = rules.review(plan, rules.NoEstate())
    if form == "text":
        show(plan_text(plan, findings))
        return
    head = {"id": None, "url": None, "status": first_status(plan), "risk": rules.risk_of(findings)}
    click.echo(
        shown(encode(head | msgspec.to_builtins(summarise(plan)) | {"findings": findings}).decode())
    )
