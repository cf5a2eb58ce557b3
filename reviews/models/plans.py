from decimal import Decimal
from functools import cache, cached_property
from typing import TypeVar

import msgspec
from django.db import models
from django.urls import reverse
from django.utils import timezone

from inventory.models import InWorkspace, Version, Workspace
from tfcore import plan as core
from tfcore.plan.summary import Summary

T = TypeVar("T")


@cache
def _decoder(kind: type[T]) -> msgspec.json.Decoder[T]:
    return msgspec.json.Decoder(kind, float_hook=Decimal)


def load(text: str, kind: type[T]) -> T:
    return _decoder(kind).decode(text)  # type: ignore[arg-type, no-any-return]


class Plan(models.Model):
    class Purpose(models.TextChoices):
        CHANGE = "change"
        DRIFT_CHECK = "drift-check", "Drift check"

    class Status(models.TextChoices):
        PENDING = "pending"
        APPROVED = "approved"
        REJECTED = "rejected"
        SUPERSEDED = "superseded"
        STALE = "stale"
        APPLIED = "applied"
        FAILED = "failed"
        ERRORED = "errored"
        NO_CHANGES = "no-changes", "No changes"
        RECORDED = "recorded"

    OPEN = (Status.PENDING, Status.APPROVED)

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="plans")
    # The version that it was made against. Null is before the first.
    base = models.ForeignKey(Version, models.CASCADE, null=True, related_name="+")
    # False if its prior state is no known version, and the head stands in.
    base_matches = models.BooleanField()
    purpose = models.CharField(max_length=12, choices=Purpose)
    status = models.CharField(max_length=12, choices=Status, db_index=True)
    risk = models.CharField(max_length=10)
    verdict = models.TextField()
    counts = models.JSONField()
    # Keyed hashes: of what it would do, and of the file as it was sent.
    digest = models.CharField(max_length=64)
    file_mac = models.CharField(max_length=64)

    title = models.CharField(max_length=300, blank=True)
    commit = models.CharField(max_length=100, blank=True)
    branch = models.CharField(max_length=300, blank=True)
    author = models.CharField(max_length=200, blank=True)
    run_url = models.CharField(max_length=1000, blank=True)
    sender = models.CharField(max_length=1100)
    received_at = models.DateTimeField(default=timezone.now)
    # When Terraform made it, by its own clock; else when it was received.
    planned_at = models.DateTimeField()

    objects = InWorkspace["Plan"].as_manager()

    def __str__(self) -> str:
        return f"plan {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("plan", args=[self.pk])

    @property
    def base_seq(self) -> int:
        return self.base.seq if self.base else 0


class PlanContent(models.Model):
    """The large parts of a plan, apart so that lists do not load them."""

    plan = models.OneToOneField(Plan, models.CASCADE, primary_key=True, related_name="content")
    summary_json = models.TextField()
    # A tfcore Plan without its changes, which are rows of their own.
    outline_json = models.TextField()

    def __str__(self) -> str:
        return f"content of plan {self.plan_id}"

    @cached_property
    def summary(self) -> Summary:
        return load(self.summary_json, Summary)

    @cached_property
    def outline(self) -> core.Plan:
        return load(self.outline_json, core.Plan)


class PlannedChange(models.Model):
    plan = models.ForeignKey(Plan, models.CASCADE, related_name="changes", db_index=False)
    # Its place in the plan, the worst first.
    position = models.IntegerField()
    address = models.TextField()
    # The action, or `import` or `move` where that is all that happens.
    effect = models.CharField(max_length=10)
    json = models.TextField()

    class Meta:
        indexes = (models.Index(fields=["plan", "position"], name="change_in_order"),)

    def __str__(self) -> str:
        return self.address

    @cached_property
    def change(self) -> core.Change:
        return load(self.json, core.Change)


class Standing(models.Model):
    """What needs a person in one workspace, counted ahead of time for lists."""

    workspace = models.OneToOneField(
        Workspace, models.CASCADE, primary_key=True, related_name="standing"
    )
    waiting = models.IntegerField(default=0)
    drifted = models.IntegerField(default=0)
    replacements = models.IntegerField(default=0)

    objects = InWorkspace["Standing"].as_manager()

    def __str__(self) -> str:
        return f"standing of workspace {self.workspace_id}"
