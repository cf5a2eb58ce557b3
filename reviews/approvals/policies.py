from django.db import transaction

from inventory.models import Workspace
from reviews.models import Plan
from reviews.reconciling import restate


def restate_open_plans() -> None:
    """After a change to policies, groups or handles. The gate does not depend on it."""
    concerned = Plan.objects.filter(status__in=Plan.OPEN).values("workspace")
    for workspace in Workspace.objects.filter(pk__in=concerned):
        with transaction.atomic():
            restate(workspace.lock())
