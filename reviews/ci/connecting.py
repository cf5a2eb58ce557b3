from collections.abc import Iterator
from contextlib import contextmanager

from reviews.ci.forge import Forge
from reviews.ci.github import GitHub
from reviews.ci.gitlab import GitLab
from reviews.ci.http import RateLimitError
from reviews.models import Repository

FORGES: dict[str, type[GitHub | GitLab]] = {
    Repository.Forge.GITHUB: GitHub,
    Repository.Forge.GITLAB: GitLab,
}


def connect(repository: Repository) -> Forge:
    forge = FORGES[repository.forge](repository)
    forge.confirm()
    return forge


@contextmanager
def pausing_at_rate_limit(repository: Repository) -> Iterator[None]:
    """The first poll after the pause takes up whatever was left."""
    try:
        yield
    except RateLimitError as error:
        repository.store(paused_until=error.until, error=f"It is paused: {error}.")
