import click

from tfcli.server import django_loaded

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
def create_token(name: str, role: str, pattern: str) -> None:
    """Print a new token. It is not stored, so it cannot be shown again."""
    with django_loaded():
        from accounts import credentials

        click.echo(credentials.create_token(name, role, pattern))


@click.group()
def user() -> None:
    """Manage people."""


@user.command("add")
@click.argument("name")
@role_option
@pattern_option
def add_user(name: str, role: str, pattern: str) -> None:
    """Give someone a role, and print a link that signs them in once."""
    with django_loaded():
        from accounts import credentials

        _print_link(credentials.create_link(credentials.add_person(name, role, pattern)))


@user.command("link")
@click.argument("name", required=False)
def link(name: str | None) -> None:
    """Print a link that signs someone in once; by default, the first administrator."""
    with django_loaded():
        from django.contrib.auth.models import User

        from accounts import credentials

        person = User.objects.filter(username=name).first() if name else credentials.first_admin()
        if person is None:
            raise click.ClickException(
                f"Nobody is called {name}. `tfportal user add` makes an account."
            )
        _print_link(credentials.create_link(person))


def _print_link(path: str) -> None:
    from django.conf import settings

    click.echo(f"{settings.PUBLIC_URL or 'http://127.0.0.1:8000'}{path}")
