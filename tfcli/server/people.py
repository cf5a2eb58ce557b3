from typing import TYPE_CHECKING

import click

from tfcli.server import django_loaded

if TYPE_CHECKING:
    from django.contrib.auth.models import User

role_option = click.option(
    "--role", type=click.Choice(["viewer", "ci", "approver", "admin"]), required=True
)
pattern_option = click.option(
    "--workspaces", "pattern", default="*", show_default=True, help="A pattern of workspace names."
)


@click.group()
def token() -> None:
    """Manage API tokens."""


@token.command("create")
@click.argument("name")
@role_option
@pattern_option
@click.option("--owner", help="The person it acts for, who cannot approve what it submits.")
def create_token(name: str, role: str, pattern: str, owner: str | None) -> None:
    """Print a new token. It is not stored, so it cannot be shown again."""
    with django_loaded():
        from accounts import credentials

        click.echo(credentials.create_token(name, role, pattern, _person(owner) if owner else None))


@click.group()
def user() -> None:
    """Manage people."""


@user.command("add")
@click.argument("name")
@role_option
@pattern_option
@click.option("--group", "groups", multiple=True, help="A group that policies can ask for.")
@click.option("--handle", "handles", multiple=True, help="Their name on GitHub or GitLab.")
def add_user(name: str, role: str, pattern: str, groups: tuple[str], handles: tuple[str]) -> None:
    """Give someone a role, and print a link that signs them in once."""
    with django_loaded():
        from accounts import credentials
        from reviews.approvals.policies import restate_open_plans

        person = credentials.add_person(name, role, pattern)
        credentials.affiliate(person, groups, handles)
        restate_open_plans()
        _print_link(credentials.create_link(person))


@user.command("link")
@click.argument("name", required=False)
def link(name: str | None) -> None:
    """Print a link that signs someone in once; by default, the first administrator."""
    with django_loaded():
        from accounts import credentials

        _print_link(credentials.create_link(_person(name) if name else credentials.first_admin()))


def _person(name: str) -> "User":
    from django.contrib.auth.models import User

    if person := User.objects.filter(username=name).first():
        return person
    raise click.ClickException(f"Nobody is called {name}. `tfportal user add` makes an account.")


def _print_link(path: str) -> None:
    from django.conf import settings

    click.echo(f"{settings.PUBLIC_URL or 'http://127.0.0.1:8000'}{path}")
