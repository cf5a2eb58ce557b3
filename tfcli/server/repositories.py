import click

from tfcli.server import django_loaded
from tfcli.terminal import answer, format_option, paint


@click.group()
def repository() -> None:
    """Manage the repositories on GitHub and GitLab."""


@repository.command("set")
@click.argument("name")
@click.option(
    "--forge", type=click.Choice(["github", "gitlab"]), help="Where it is. A new one is on github."
)
@click.option("--id", "number", type=int, help="The repository's or project's numeric id.")
@click.option("--workspaces", "pattern", help="The pattern of names that it may touch.")
@click.option(
    "--sign-in/--no-sign-in", "signs_in", default=None, help="Let its pipelines sign in by OIDC."
)
@click.option("--default-branch", help="The branch that is applied. For a new one, main.")
@click.option("--environments", help="GitHub's protected ones, with commas between.")
@click.option("--token-variable", help="The name of a TFPORTAL_KEY_… variable of the worker.")
@click.option("--artifacts", help="Pull those whose name, or job's name, fits this pattern.")
@click.option("--server", help="For GitHub Enterprise Server or your own GitLab.")
@click.option("--issuer", help="Of its OIDC tokens, if not the server's usual one.")
def set_repository(name: str, **options: object) -> None:
    """Add a repository, or change the settings that are given.

    NAME is OWNER/NAME. A new one needs --id and --workspaces. '' clears a setting.

    \b
    Examples:
      tfportal repository set acme/infra --id 4242 --workspaces 'prod/*'
      tfportal repository set acme/infra --token-variable TFPORTAL_KEY_GITHUB
    """
    with django_loaded():
        from accounts.viewer import SYSTEM
        from reviews.ci import repositories

        given = {setting: value for setting, value in options.items() if value is not None}
        click.echo(repositories.set_repository(SYSTEM, name, **given).summary)


@repository.command("list")
@format_option()
def list_repositories(form: str) -> None:
    """Print each repository with its uses and any error.

    \b
    Example:
      tfportal repository list
    """
    with django_loaded():
        from reviews.models import Repository

        found = list(Repository.objects.order_by("name"))
    records = [
        {
            "name": one.name,
            "forge": one.forge,
            "id": one.number,
            "workspaces": one.pattern,
            "uses": one.uses,
            "error": one.error or None,
        }
        for one in found
    ]
    answer(form, records, (paint(f"{one.summary} {one.error}".rstrip()) for one in found))


@repository.command("remove")
@click.argument("name")
def remove_repository(name: str) -> None:
    """Remove a repository. Its plans stay.

    \b
    Example:
      tfportal repository remove acme/infra
    """
    with django_loaded():
        from accounts.viewer import SYSTEM
        from reviews.ci import repositories

        repositories.remove_repository(SYSTEM, name)
    click.echo(f"Removed {name}.")
