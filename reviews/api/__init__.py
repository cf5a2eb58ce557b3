from ninja import Router

from reviews.api import applies, approvals, change_sets, drift, plans, replacements

router = Router()
for part in (plans, approvals, applies, change_sets, replacements, drift):
    router.add_router("", part.router)
