from ninja import Router

from reviews.api import drift, plans, replacements

router = Router()
for part in (plans, replacements, drift):
    router.add_router("", part.router)
