import click

from tfcli.server import django_loaded


@click.group()
def account() -> None:
    """Manage the AWS accounts of the live check."""


@account.command("add")
@click.argument("role_arn")
@click.option("--external-id", default="")
def add_account(role_arn: str, external_id: str) -> None:
    """Give an account a read-only role, through which lost objects are looked up."""
    with django_loaded():
        from inventory.live import checking

        click.echo(f"The account {checking.add_account(role_arn, external_id)} will be checked.")


@account.command("check")
def check_accounts() -> None:
    """Look up now whatever is due. Exits with 1 if a role does not work."""
    with django_loaded():
        from inventory.live import checking
        from inventory.models import CloudAccount

        accounts = list(CloudAccount.objects.order_by("number"))
        for found in accounts:
            while checking.check_account(found):
                click.echo(f"{found}: more to look up…", err=True)
            click.echo(found.error or f"{found}: checked.")
        if any(found.error for found in accounts):
            raise SystemExit(1)
