"""Calling a portal's API."""

import gzip
import http.client
import os
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Mapping
from typing import Any

import click
import msgspec

from tfcore.documents import GZIP_MAGIC, Values, decode, encode

_RETRY_AFTER_SECONDS = (1, 3, 9)
_PASSING = (429, 502, 503, 504)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")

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
        parts = urllib.parse.urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise click.UsageError("The portal's address must begin with https://.")
        if (
            parts.scheme == "http"
            and parts.hostname not in _LOOPBACK
            and not os.environ.get("TFPORTAL_ALLOW_HTTP")
        ):
            raise click.UsageError(
                "Plans hold secrets, and http:// would send them in the clear. "
                "Use https://, or set TFPORTAL_ALLOW_HTTP=1 on a network that you trust."
            )
        # No option for it, since arguments show in process lists and CI logs.
        self._token = os.environ.get("TFPORTAL_TOKEN", "").strip()
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise click.UsageError(
                "Set TFPORTAL_TOKEN. `tfportal token create NAME --role ci` makes one."
            )
        self._url = url.rstrip("/")

    def call(self, path: str, query: Mapping[str, object], body: bytes | None = None) -> Values:
        """GET, or POST if there is a file to upload."""
        given = {name: value for name, value in query.items() if value not in (None, "")}
        if body is not None and not body.startswith(GZIP_MAGIC):
            body = gzip.compress(body, 1)
        return self._retried(f"{path}?{urllib.parse.urlencode(given)}", body, "octet-stream")

    def send_json(self, path: str, document: Mapping[str, object]) -> Values:
        return self._retried(path, encode(document), "json")

    def _retried(self, path: str, body: bytes | None, kind: str) -> Values:
        """Every call that a pipeline makes is safe to repeat."""
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": f"application/{kind}"}
        request = urllib.request.Request(  # noqa: S310  (The scheme was checked.)
            f"{self._url}/api/v1/{path}", body, headers
        )
        for wait in _RETRY_AFTER_SECONDS:
            try:
                return self._send(request)
            except UnreachableError:
                time.sleep(wait)
        return self._send(request)

    def _send(self, request: urllib.request.Request) -> Values:
        try:
            with urllib.request.build_opener(_NoRedirects).open(request, timeout=300) as reply:
                answer: Values = decode(reply.read())
                return answer
        except urllib.error.HTTPError as error:
            kind = UnreachableError if error.code in _PASSING else click.ClickException
            raise kind(_detail(error)) from None
        except (OSError, http.client.HTTPException) as error:
            raise UnreachableError(
                f"{self._url} cannot be reached: {getattr(error, 'reason', error)}."
            ) from None
        except msgspec.DecodeError:
            raise click.ClickException(f"{self._url} did not answer as tfportal does.") from None


def _detail(error: urllib.error.HTTPError) -> str:
    try:
        return str(decode(error.read())["detail"])
    except (msgspec.DecodeError, KeyError, TypeError, OSError):
        return f"The portal answered {error.code} {error.reason}."
