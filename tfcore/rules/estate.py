"""What rules may ask about everything outside the plan."""

from typing import Protocol


class Estate(Protocol):
    def base_matches(self) -> bool:
        """Whether the plan's prior state is a version of this workspace."""


class NoEstate:
    """The view of `tfportal review`, which has only the plan."""

    def base_matches(self) -> bool:
        return True
