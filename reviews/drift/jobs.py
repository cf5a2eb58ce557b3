from inventory.models import Workspace
from jobs.queue import enqueue
from jobs.registry import handles, on_tick
from reviews.drift import tolerating

END_ACCEPTANCES = "end-acceptances"


@on_tick
def queue_ended_acceptances() -> None:
    enqueue(END_ACCEPTANCES, tolerating.expired().values_list("workspace", flat=True).distinct())


@handles(END_ACCEPTANCES)
def end_acceptances(workspace_id: int) -> None:
    if workspace := Workspace.objects.filter(pk=workspace_id).first():
        tolerating.end_acceptances(workspace)
