from ninja import Router

from inventory.api import events, orphans, resources, workspaces

router = Router()
for part in (workspaces, resources, events, orphans):
    router.add_router("", part.router)
