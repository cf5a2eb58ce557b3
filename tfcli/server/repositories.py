import click

from tfcli.server import django_loaded


@click.group()
def repository() -> None:
    """Manage the repositories on GitHub and GitLab."""


@repository.command("set")
@click.argument("name")
@click.option("--forge", type=click.Choice(["github", "gitlab"]), help="At first, github.")
@click.option("--id", "number", type=int, help="The repository's or project's numeric id.")
@click.option("--workspaces", "pattern", help="The pattern of names that it may touch.")
@click.option("--sign-in/--no-sign-in", "signs_in", default=None, help="By OIDC token.")
@click.option("--default-branch", help="At first, main.")
@click.option("--environments", help="GitHub's protected ones, with commas between.")
@click.option("--token-variable", help="The name of a TFPORTAL_KEY_… variable of the worker.")
@click.option("--artifacts", help="Pull those whose name, or job's name, fits this pattern.")
@click.option("--server", help="For GitHub Enterprise Server or your own GitLab.")
@click.option("--issuer", help="Of its OIDC tokens, if not the server's usual one.")
def set_repository(name: str, **options: object) -> None:
    """Add OWNER/NAME, or change the settings that are given. '' clears one."""
    with django_loaded():
        from django.core.exceptions import ValidationError

        from accounts.viewer import SYSTEM
        from reviews.ci import repositories

        given = {setting: value for setting, value in options.items() if value is not None}
        try:
            saved = repositories.set_repository(SYSTEM, name, **given)
        except ValidationError as error:
            flags = {p.name: f"{p.opts[0]}: " for p in click.get_current_context().command.params}
            faults = (flags.get(n, "") + " ".join(m) for n, m in error.message_dict.items())
            raise click.ClickException("\n".join(faults)) from None
        click.echo(saved.summary)


@repository.command("list")
def list_repositories() -> None:
    """Print each repository with its workspaces, its uses and any error."""
    with django_loaded():
        from reviews.models import Repository

        for found in Repository.objects.order_by("name"):
            click.echo(f"{found.summary} {found.error}".rstrip())


@repository.command("remove")
@click.argument("name")
def remove_repository(name: str) -> None:
    """Remove a repository. Its plans stay."""
    with django_loaded():
        from accounts.viewer import SYSTEM
        from reviews.ci import repositories

        repositories.remove_repository(SYSTEM, name)
