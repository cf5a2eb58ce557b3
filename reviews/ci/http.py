"""Calling a forge. Its token goes to its API's own address and nowhere else."""

import http.client
import re
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from email.message import Message
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
from django.utils import timezone

T = TypeVar("T")

_TIMEOUT_SECONDS = 30
_MAX_REPLY_BYTES = 16 * 1024 * 1024
_MOST_PAGES = 200
_PAUSE_SECONDS = range(60, 3601)
_NEXT = re.compile(r'<([^>]+)>;\s*rel="next"')
_HINTS = {
    401: "the token is wrong or has expired",
    403: "the token lacks a permission",
    404: "it is not there, or the token may not see it",
}


class ForgeError(Exception):
    """The message is a clause that is safe to store and show. `reply` is not."""

    def __init__(self, message: str, status: int = 0, reply: bytes = b"") -> None:
        super().__init__(message)
        self.status, self.reply = status, reply

    @property
    def is_gone(self) -> bool:
        return self.status in (404, 410)


class RateLimitError(Exception):
    """Not a ForgeError, so that it ends the whole job rather than one step."""

    def __init__(self, until: datetime) -> None:
        super().__init__(f"its token's rate limit is spent until {until:%H:%M} UTC")
        self.until = until


class _Redirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(
        self, req: urllib.request.Request, *reply: Any
    ) -> urllib.request.Request | None:
        """A redirected write would turn into a read, and seem to have worked."""
        is_safe = urlsplit(reply[-1]).scheme in ("https", req.type)
        is_read = req.get_method() == "GET"
        return super().redirect_request(req, *reply) if is_safe and is_read else None


class Http:
    def __init__(self, base: str, token: str = "", headers: Mapping[str, str] = {}) -> None:
        self._base, self._token = base, token
        self._headers = {"User-Agent": "tfportal", "Content-Type": "application/json", **headers}

    def get(self, path: str, shape: type[T]) -> T:
        return self.send("GET", path, None, shape)

    def send(self, method: str, path: str, body: object, shape: type[T]) -> T:
        data = None if body is None else msgspec.json.encode(body)
        return self._decoded(self._call(method, self._base + path, data)[0], shape)

    def pages(self, path: str, shape: type[T]) -> Iterator[T]:
        url = self._base + path
        for _ in range(_MOST_PAGES):
            content, headers = self._call("GET", url)
            yield self._decoded(content, shape)
            if not (following := _NEXT.search(headers.get("Link", ""))):
                return
            url = following[1]
            if not url.startswith(f"{self._base}/"):
                raise ForgeError(f"a list goes on at another address than {self._base}")

    def download(self, path: str, limit: int) -> bytes:
        """At most one byte more than `limit`."""
        return self._call("GET", self._base + path, limit=limit)[0]

    def _call(
        self, method: str, url: str, data: bytes | None = None, limit: int = _MAX_REPLY_BYTES
    ) -> tuple[bytes, Message]:
        request = urllib.request.Request(url, data, self._headers, method=method)  # noqa: S310
        if self._token:
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        opener = urllib.request.build_opener(_Redirects)
        try:
            with opener.open(request, timeout=_TIMEOUT_SECONDS) as reply:
                content = reply.read(limit + 1)
                if len(content) <= limit and reply.length:
                    raise ForgeError(f"the reply to {urlsplit(url).path} was cut off")
                return content, reply.headers
        except urllib.error.HTTPError as error:
            with error:
                raise _refusal(f"{method} {urlsplit(url).path}", error) from None
        except (OSError, ValueError, http.client.HTTPException) as error:
            # Any other text could quote a signed download address.
            cause = getattr(error, "reason", type(error).__name__)
            raise ForgeError(f"{self._base} cannot be reached ({cause})") from None

    def _decoded(self, content: bytes, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(content, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise ForgeError(f"{self._base} did not answer as its API is documented to") from None


def _refusal(call: str, error: urllib.error.HTTPError) -> Exception:
    headers, reply = error.headers, error.read(4096)
    is_spent = headers.get("X-RateLimit-Remaining") == "0"
    is_throttled = is_spent or "Retry-After" in headers or b"rate limit" in reply
    if error.code == 429 or (error.code == 403 and is_throttled):
        reset = headers.get("X-RateLimit-Reset" if is_spent else "RateLimit-Reset", "")
        return RateLimitError(_resumption(headers.get("Retry-After", ""), reset))
    hint = f": {_HINTS[error.code]}" if error.code in _HINTS else ""
    return ForgeError(f"{call} was answered with {error.code}{hint}", error.code, reply)


def _resumption(after: str, reset: str) -> datetime:
    now, seconds = timezone.now().astimezone(UTC), 0
    if after.isdecimal():
        seconds = int(after)
    elif reset.isdecimal():
        seconds = int(reset) - int(now.timestamp())
    return now + timedelta(seconds=min(max(seconds, _PAUSE_SECONDS[0]), _PAUSE_SECONDS[-1]))
