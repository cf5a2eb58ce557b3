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
@click.option("--owner", help="The person it acts for, who cannot approve what it submits.")
@click.option(
    "--days", type=click.IntRange(1, 3650), default=365, show_default=True, help="Until it expires."
)
def create_token(name: str, role: str, pattern: str, owner: str | None, days: int) -> None:
    """Print a new token. It is not stored, so it cannot be shown again."""
    with django_loaded():
        from accounts import credentials, people

        person = people.person_named(owner) if owner else None
        click.echo(credentials.create_token(name, role, pattern, person, days))


@token.command("list")
def list_tokens() -> None:
    """Print each token's id, name, role, expiry and last use."""
    with django_loaded():
        from accounts.models import Token

        for found in Token.objects.filter(revoked_at=None).order_by("pk"):
            used = f"{found.used_at:%Y-%m-%d %H:%M}" if found.used_at else "never"
            click.echo(
                f"{found.pk}\t{found}\t{found.role} of {found.pattern}"
                f"\tuntil {found.expires_at:%Y-%m-%d}\tused {used}"
            )


@token.command("revoke")
@click.argument("token_id", metavar="ID", type=int)
def revoke_token(token_id: int) -> None:
    """Revoke a token, by the id that `token list` prints."""
    with django_loaded():
        from accounts import people
        from accounts.models import Token

        if not (found := Token.objects.filter(pk=token_id).first()):
            raise click.ClickException(f"No token has the id {token_id}.")
        people.revoke(found)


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
        from accounts import credentials, people

        person = people.add_person(name, role, pattern)
        people.affiliate(person, groups, handles)
        if not people.uses_sso(person):
            _print_link(credentials.create_link(person))


@user.command("link")
@click.argument("name", required=False)
def link(name: str | None) -> None:
    """Print a link that signs someone in once; by default, the first administrator."""
    with django_loaded():
        from accounts import credentials, people

        if not (person := people.person_named(name) if name else people.first_admin()):
            raise click.ClickException(credentials.NO_LOCAL_ADMIN)
        _print_link(credentials.create_link(person))


@user.command()
@click.argument("name")
def deactivate(name: str) -> None:
    """End someone's sessions and tokens, and void their unspent approvals."""
    with django_loaded():
        from accounts import people

        people.deactivate(people.person_named(name))


@user.command()
@click.argument("name")
def reactivate(name: str) -> None:
    """Give someone their roles back. A local account then needs a new link."""
    with django_loaded():
        from accounts import people

        people.reactivate(people.person_named(name))


def _print_link(path: str) -> None:
    from django.conf import settings

    click.echo(f"{settings.PUBLIC_URL or 'http://127.0.0.1:8000'}{path}")
