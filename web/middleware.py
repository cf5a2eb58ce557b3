from collections.abc import Callable

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse

from tfcore.values import FINGERPRINT_START, shown

# How both a fingerprint and the unknown mark begin in UTF-8.
_PRIVATE_USE = FINGERPRINT_START.encode()[:2]

View = Callable[[HttpRequest], HttpResponse]


def refuse_nul(get_response: View) -> View:
    """PostgreSQL cannot compare with a NUL, and nothing stored holds one."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            raise BadRequest("The address holds a NUL character.")
        return get_response(request)

    return middleware


def hide_fingerprints(get_response: View) -> View:
    """Stored values hold fingerprints in place of secrets. Every page and reply passes here."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if not response.streaming and _PRIVATE_USE in response.content:
            response.content = shown(response.content.decode())
        return response

    return middleware
