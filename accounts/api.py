from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja.security import HttpBearer

from accounts.credentials import find_token
from accounts.viewer import Viewer


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Viewer | None:
        found = find_token(token)
        return Viewer.for_token(found) if found else None


def token_or_session(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For the API's description, which both programs and browsers read."""

    def guarded(request: HttpRequest, **arguments: object) -> HttpResponse:
        if request.user.is_authenticated or TokenAuth()(request):
            return view(request, **arguments)
        return JsonResponse({"detail": "Sign in, or send a token."}, status=401)

    return guarded
