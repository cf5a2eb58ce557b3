from reviews.models.drift import DriftEntry
from reviews.models.findings import Protection, RuleSetting, StoredFinding
from reviews.models.inboxes import Inbox, Pulled
from reviews.models.plans import Plan, PlanContent, PlannedChange, Standing

__all__ = [
    "DriftEntry",
    "Inbox",
    "Plan",
    "PlanContent",
    "PlannedChange",
    "Protection",
    "Pulled",
    "RuleSetting",
    "Standing",
    "StoredFinding",
]
