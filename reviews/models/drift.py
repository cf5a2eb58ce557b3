from functools import cached_property

from django.db import models

from inventory.models import InWorkspace, Workspace
from reviews.models.plans import Plan, load
from tfcore.plan import AttributeDrift


class DriftEntry(models.Model):
    """One attribute of one object that differs from the state, or one object that is gone."""

    class Outcome(models.TextChoices):
        REVERTED = "reverted"
        ABSORBED = "absorbed"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="drift")
    address = models.TextField()
    type = models.TextField()
    # "" when the object was deleted.
    attribute = models.TextField()
    json = models.TextField()
    first_plan = models.ForeignKey(Plan, models.CASCADE, related_name="+")
    last_plan = models.ForeignKey(Plan, models.CASCADE, related_name="+")
    first_seen = models.DateTimeField()
    last_seen = models.DateTimeField()
    closed_at = models.DateTimeField(null=True)
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)

    objects = InWorkspace["DriftEntry"].as_manager()

    def __str__(self) -> str:
        return f"{self.address} {self.attribute}"

    @cached_property
    def detail(self) -> AttributeDrift:
        return load(self.json, AttributeDrift)
