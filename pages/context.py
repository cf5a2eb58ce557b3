from typing import Any

from django.conf import settings
from django.http import HttpRequest

from accounts.viewer import viewer_of


def site(request: HttpRequest) -> dict[str, Any]:
    return {"viewer": viewer_of(request), "demo": settings.DEMO}
