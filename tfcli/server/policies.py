import click

from tfcli.server import django_loaded


@click.group()
def policy() -> None:
    """Manage what plans need before they may be applied."""


@policy.command("set")
@click.argument("pattern")
@click.option("--approvals", type=click.IntRange(1, 20), default=1, show_default=True)
@click.option("--group", help="Only its members' approvals count.")
@click.option(
    "--passes-below",
    type=click.Choice(["medium", "high", "critical"]),
    help="A plan whose risk is lower needs nobody.",
)
def set_policy(pattern: str, approvals: int, group: str | None, passes_below: str | None) -> None:
    """Set the policy of the workspaces whose names match. The longest pattern wins."""
    with django_loaded():
        from reviews.approvals import policies

        found = policies.set_policy(pattern, approvals, group or "", passes_below or "info")
        policies.restate_open_plans()
        click.echo(f"{pattern}: {found}")


@policy.command("list")
def list_policies() -> None:
    """Print each pattern with its policy."""
    with django_loaded():
        from reviews.models import Policy

        for found in Policy.objects.select_related("group").order_by("pattern"):
            click.echo(f"{found.pattern}: {found}")
        click.echo(f"Elsewhere: {Policy()}")


@policy.command("remove")
@click.argument("pattern")
def remove_policy(pattern: str) -> None:
    """Remove the policy with exactly this pattern."""
    with django_loaded():
        from reviews.approvals.policies import restate_open_plans
        from reviews.models import Policy

        if not Policy.objects.filter(pattern=pattern).delete()[0]:
            raise click.ClickException(f"No policy has the pattern {pattern}.")
        restate_open_plans()
