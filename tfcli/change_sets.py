from typing import Any

import click

from tfcli.client import Portal
from tfcli.plans import origin_options, with_ci
from tfcli.terminal import paint, show
from tfcore.plan.verdict import counted


@click.command()
@click.argument("workspaces", nargs=-1, required=True)
@origin_options
def expect(workspaces: tuple[str, ...], url: str, **origin: Any) -> None:
    """Announce the workspaces that this commit will be planned in."""
    body = with_ci(origin) | {"workspaces": workspaces}
    found = Portal(url).send_json("change-sets/expect", body)
    show([paint(f"Waiting for {counted(len(found['missing']), 'plan')}: {found['url']}")])


@click.command()
@origin_options
def close(url: str, **origin: Any) -> None:
    """Say that the pull request was closed unmerged, which revokes its approvals."""
    ended = Portal(url).send_json("change-sets/close", with_ci(origin))["plans"]
    click.echo(f"Ended {counted(len(ended), 'plan')}.")
