"""Plans, as `terraform show -json PLANFILE` writes them."""

from tfcore.plan.model import (
    Action,
    AttributeDrift,
    Change,
    Check,
    Counts,
    Drift,
    Existing,
    OutputChange,
    Plan,
    Stance,
)
from tfcore.plan.reader import read_plan

__all__ = [
    "Action",
    "AttributeDrift",
    "Change",
    "Check",
    "Counts",
    "Drift",
    "Existing",
    "OutputChange",
    "Plan",
    "Stance",
    "read_plan",
]
