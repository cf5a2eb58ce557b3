from functools import cached_property

from django.db import models

from reviews.models.plans import Plan, load
from tfcore.rules import Finding


class StoredFinding(models.Model):
    plan = models.ForeignKey(Plan, models.CASCADE, related_name="findings")
    json = models.TextField()

    def __str__(self) -> str:
        return self.finding.rule

    @cached_property
    def finding(self) -> Finding:
        return load(self.json, Finding)
