"""Calling a portal's API."""

import gzip
import http.client
import os
import re
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import click
import msgspec

from tfcli.terminal import note
from tfcore.documents import GZIP_MAGIC, Values, decode, encode

T = TypeVar("T")

_RETRY_AFTER_SECONDS = (1, 3, 9)
_PASSING = (429, 502, 503, 504)
_ADDRESS = re.compile(
    r"https?://([\w-]{1,63}(\.[\w-]{1,63})*\.?|\[[0-9a-f:]+\])(:\d{1,5})?(/[!-~]*)?", re.I
)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_GITHUB_URL, _GITHUB_TOKEN = "ACTIONS_ID_TOKEN_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_TOKEN"
_TOKEN_REUSE_SECONDS = 60

url_option = click.option(
    "--url", envvar="TFPORTAL_URL", required=True, show_envvar=True, help="The portal's address."
)


class UnreachableError(click.ClickException):
    pass


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: Any, **__: Any) -> None:
        """Following one would hand the token to whichever host it names."""


class Portal:
    def __init__(self, url: str) -> None:
        if not _ADDRESS.fullmatch(url := url.strip()):
            raise click.UsageError("Set TFPORTAL_URL or --url to the portal's https:// address.")
        parts = urllib.parse.urlsplit(url)
        if (
            parts.scheme == "http"
            and parts.hostname not in _LOOPBACK
            and not os.environ.get("TFPORTAL_ALLOW_HTTP")
        ):
            raise click.UsageError(
                "http:// would send the token, and a plan's secrets, in the clear. "
                "Use https://, or set TFPORTAL_ALLOW_HTTP=1 on a network that you trust."
            )
        # No option for it, since arguments show in process lists and CI logs.
        self._token = _variable("TFPORTAL_TOKEN") or _variable("TFPORTAL_ID_TOKEN")
        if not (self._token or (_variable(_GITHUB_URL) and _variable(_GITHUB_TOKEN))):
            raise click.UsageError(
                "Set TFPORTAL_TOKEN. `tfportal token create NAME --role ci` makes one. To sign in "
                "by OIDC instead, give the job `id-token: write` on GitHub, or TFPORTAL_ID_TOKEN "
                "under `id_tokens` on GitLab."
            )
        self._fetched, self._fetched_until = "", 0.0
        self._url = url.rstrip("/")

    def call(self, path: str, query: Mapping[str, object], body: bytes | None = None) -> Values:
        """GET, or POST if there is a file to upload."""
        if body is not None and not body.startswith(GZIP_MAGIC):
            body = gzip.compress(body, 1)
        return self._retried(_exchange, _with_query(path, query), body, "octet-stream")

    def send_json(self, path: str, document: Mapping[str, object]) -> Values:
        return self._retried(_exchange, path, encode(document), "json")

    def download(self, path: str, query: Mapping[str, object]) -> Iterator[bytes]:
        """A file, as it arrives."""
        reply = self._retried(_open, _with_query(path, query), None, "json")
        with self._explained(), reply:
            if not reply.headers["Content-Disposition"]:
                raise msgspec.DecodeError
            yield from iter(lambda: reply.read(1 << 16), b"")
            if reply.length:  # Reading in parts does not check a Content-Length.
                raise http.client.IncompleteRead(b"")

    def _retried(self, send: Callable[..., T], path: str, body: bytes | None, kind: str) -> T:
        """Every call that a command makes is safe to repeat."""

        def attempt() -> T:
            token = self._token or self._github_token()
            with self._explained():
                return send(f"{self._url}/api/v1/{path}", token, body, kind)

        for wait in _RETRY_AFTER_SECONDS:
            try:
                return attempt()
            except UnreachableError as error:
                note(f"{error.message} Trying again in {wait} s.")
                time.sleep(wait)
        return attempt()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except urllib.error.HTTPError as error:
            failure = UnreachableError if error.code in _PASSING else click.ClickException
            raise failure(_detail(error)) from None
        except http.client.IncompleteRead:
            raise UnreachableError(f"The answer of {self._url} was cut off.") from None
        except (OSError, http.client.HTTPException) as error:
            raise UnreachableError(
                f"{self._url} cannot be reached: {getattr(error, 'reason', error)}."
            ) from None
        except msgspec.DecodeError:
            raise click.ClickException(f"{self._url} did not answer as tfportal does.") from None

    def _github_token(self) -> str:
        """It lasts minutes, and `gate --wait` may last hours."""
        if time.monotonic() >= self._fetched_until:
            url, audience = _variable(_GITHUB_URL), urllib.parse.urlencode({"audience": self._url})
            try:
                asked = f"{url}{'&' if '?' in url else '?'}{audience}"
                self._fetched = _exchange(asked, _variable(_GITHUB_TOKEN), None, "json")["value"]
            except (OSError, http.client.HTTPException, ValueError, KeyError, TypeError) as error:
                cause = getattr(error, "reason", "its answer holds none")
                raise UnreachableError(f"GitHub gave no OIDC token: {cause}.") from None
            self._fetched_until = time.monotonic() + _TOKEN_REUSE_SECONDS
        return self._fetched


def _variable(name: str) -> str:
    value = os.environ.get(name, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise click.UsageError(f"{name} holds characters that do not belong in it.")
    return value


def _with_query(path: str, query: Mapping[str, object]) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urllib.parse.urlencode(given)}"


def _open(url: str, token: str, body: bytes | None, kind: str) -> http.client.HTTPResponse:
    headers = {"Authorization": f"Bearer {token}", "Content-Type": f"application/{kind}"}
    request = urllib.request.Request(url, body, headers)  # noqa: S310  (It is ours or the runner's.)
    opener = urllib.request.build_opener(_NoRedirects)
    reply: http.client.HTTPResponse = opener.open(request, timeout=300)
    return reply


def _exchange(url: str, token: str, body: bytes | None, kind: str) -> Values:
    with _open(url, token, body, kind) as reply:
        answer: Values = decode(reply.read())
        return answer


def _detail(error: urllib.error.HTTPError) -> str:
    try:
        return str(decode(error.read())["detail"])
    except (msgspec.DecodeError, KeyError, TypeError, OSError):
        return f"The portal answered {error.code} {error.reason}."
