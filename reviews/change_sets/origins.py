"""Which change set something belongs to, and what that set still waits for."""

from typing import Annotated, Literal

from django.db.models import Exists, OuterRef, QuerySet
from pydantic import BaseModel, Field

from reviews.models import ChangeSet, Expected, Plan

ONE_LINE = r"^[^\x00-\x1f]*$"
LINK = r"^(https?://[^\x00-\x20]+)?$"


class Origin(BaseModel):
    ci: Literal["", "github", "gitlab", "atlantis"] = ""
    repository: Annotated[str, Field(max_length=300, pattern=ONE_LINE)] = ""
    pull_request: Annotated[int, Field(ge=0, lt=2**31, description="Its number.")] = 0
    commit: Annotated[str, Field(max_length=100, pattern=ONE_LINE)] = ""

    def key(self) -> dict[str, object]:
        """The fields of its change set."""
        fields = self.model_dump(include={"ci", "repository", "pull_request"})
        return fields | {"commit": "" if self.pull_request else self.commit}


def change_set_for(origin: Origin) -> ChangeSet | None:
    if not (origin.pull_request or origin.commit):
        return None
    return ChangeSet.objects.get_or_create(defaults=None, **origin.key())[0]


def first_branch(origin: Origin) -> str | None:
    """Of the first plan in its change set; None if there is no plan yet."""
    plans = Plan.objects.filter(change_set__in=ChangeSet.objects.filter(**origin.key()))
    return plans.order_by("pk").values_list("branch", flat=True).first()


def missing(expected: QuerySet[Expected]) -> QuerySet[Expected]:
    """A plan that errored is no plan for its stack."""
    same = {name: OuterRef(name) for name in ("change_set", "workspace", "commit")}
    return expected.filter(~Exists(Plan.objects.filter(**same).exclude(status=Plan.Status.ERRORED)))
