from typing import TYPE_CHECKING

import click

from tfcli.server import django_loaded
from tfcli.terminal import answer, format_option, note, paint

if TYPE_CHECKING:
    from inventory.models import CloudAccount


@click.group()
def account() -> None:
    """Manage the AWS accounts of the live check."""


@account.command("add")
@click.argument("role_arn")
@click.option("--external-id", default="", help="For assuming the role.")
def add_account(role_arn: str, external_id: str) -> None:
    """Name a read-only role through which lost objects are looked up.

    \b
    Example:
      tfportal account add arn:aws:iam::111122223333:role/tfportal-live
    """
    with django_loaded():
        from inventory.live import checking

        click.echo(f"The account {checking.add_account(role_arn, external_id)} will be checked.")


@account.command("list")
@format_option()
def list_accounts(form: str) -> None:
    """Print each account with its role, or its error.

    \b
    Example:
      tfportal account list
    """
    with django_loaded():
        from inventory.models import CloudAccount

        _print(form, list(CloudAccount.objects.order_by("number")))


@account.command("check")
@format_option()
def check_accounts(form: str) -> None:
    """Look up now whatever is due.

    Exits with 1 if a role does not work.

    \b
    Example:
      tfportal account check
    """
    with django_loaded():
        from inventory.live import checking
        from inventory.models import CloudAccount

        accounts = list(CloudAccount.objects.order_by("number"))
        if not accounts:
            note("There are no accounts yet. `tfportal account add` makes one.")
        for found in accounts:
            while checking.check_account(found):
                note(f"{found}: more to look up…")
    _print(form, accounts)
    if any(found.error for found in accounts):
        raise SystemExit(1)


@account.command("remove")
@click.argument("number")
def remove_account(number: str) -> None:
    """Stop asking an account.

    \b
    Example:
      tfportal account remove 111122223333
    """
    with django_loaded():
        from inventory.models import CloudAccount

        if not CloudAccount.objects.filter(number=number).delete()[0]:
            raise click.ClickException(f"No account has the number {number}.")
    click.echo(f"Removed the account {number}.")


def _print(form: str, accounts: list["CloudAccount"]) -> None:
    records = [
        {"number": one.number, "role_arn": one.role_arn, "error": one.error or None}
        for one in accounts
    ]
    answer(form, records, (paint(f"{one}: {one.error or one.role_arn}") for one in accounts))
