"""The stored estate, as rules see it."""

from inventory.models import Workspace
from reviews.base import Base


class StoredEstate:
    def __init__(
        self, workspace: Workspace, base: Base, purpose: str, branch: str, commit: str
    ) -> None:
        self._workspace, self._base = workspace, base
        self._purpose, self._branch, self._commit = purpose, branch, commit

    def base_matches(self) -> bool:
        return self._base.matches
