from inventory.jobs import queue_due
from jobs.registry import handles, on_tick
from reviews import inboxes
from reviews.models import Inbox

PULL = "pull-plans"


@on_tick
def queue_due_pulls() -> None:
    queue_due(Inbox.objects.all(), PULL)


@handles(PULL)
def pull(inbox_id: int) -> None:
    if inbox := Inbox.objects.filter(pk=inbox_id).first():
        inboxes.pull(inbox)
