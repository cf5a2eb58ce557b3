from pathlib import Path
from typing import Any

import click

from tfcli.backend import find_state
from tfcli.client import Portal, url_option
from tfcli.files import content_of
from tfcli.terminal import paint, show
from tfcore.documents import encode


@click.command()
@click.argument("file")
@url_option
@click.option(
    "--workspace", help="Its id, name or s3://bucket/key. By default, the initialised backend's."
)
@click.option(
    "--dir",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where `terraform init` ran.",
)
@click.option(
    "--purpose", type=click.Choice(["change", "drift-check"]), default="change", show_default=True
)
@click.option("--commit")
@click.option("--branch", help="A newer plan on the same branch supersedes an older one.")
@click.option("--title")
@click.option("--author")
@click.option("--run-url", help="A link to the pipeline's run.")
@click.option("--exit-code", type=int, help="Of `plan -detailed-exitcode`.")
@click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True
)
def submit(
    file: str, url: str, workspace: str | None, folder: Path | None, form: str, **details: Any
) -> None:
    """Send a plan to the portal. The token comes from TFPORTAL_TOKEN.

    \b
      terraform show -json tfplan | tfportal submit - --commit "$(git rev-parse HEAD)"
    """
    portal = Portal(url)
    workspace = workspace or find_state(
        [folder] if folder else [Path.cwd(), Path(file).resolve().parent]
    )
    with content_of(file) as data:
        plan = portal.call("plans", {"workspace": workspace, **details}, data)
    if form == "json":
        click.echo(encode(plan))
        return
    findings = [paint(f"  {found['severity']}: {found['message']}") for found in plan["findings"]]
    show(
        [
            paint(f"{plan['verdict']}.", bold=True),
            *findings,
            paint(f"{plan['status'].capitalize()}: {plan['url']}"),
        ]
    )
