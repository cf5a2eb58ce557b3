"""Masking an error's text.

A log marks nothing, and the plan's secrets were dropped when it arrived. So the rule is turned
around: what is not plain language, an error code or a cloud's id stays only if the masked plan
shows it too.
"""

import re
from collections.abc import Iterable, Iterator

from tfcore.identity import is_generated
from tfcore.masking import Masker
from tfcore.plan import Change
from tfcore.values import FINGERPRINT, SENSITIVE_TEXT, leaves, shown

_LONGEST = 1500
_PIECE = re.compile(
    rf"(?P<kept>{re.escape(SENSITIVE_TEXT)}|Request ?I[Dd]: [\w-]+)"
    r"""|(?<!\w)(?P<quoted>\\?"(?:[^"\\]|\\[^"]|\\"(?=\w))*\\?"|'[^']*'(?!\w)|`[^`]*`)"""
    r"|(?<=[ :])(?P<bracketed>\([^()]*\))"
    r"""|(?P<word>[^\s"'`(),;\[\]{}]+)"""
)
_PUBLIC = re.compile(
    r"arn:[a-z-]+:[\w-]+:[\w-]*:\d*:[\w+=,.@/:*-]+"
    r"|[a-z][a-z0-9-]{1,30}:[A-Z][A-Za-z]+"  # An IAM action.
    r"|[a-z]+\.[a-zA-Z]+\.(?:create|delete|update|get|list|use|actAs|[gs]etIamPolicy)"
    r"|[a-z]{2}(?:-[a-z]+)+-\d[a-z]?"
    r"|(?:identity|resource)-based|(?:local|remote)-exec|errored\.tfstate"
)
_LANGUAGE = re.compile(
    r"[A-Za-z][a-z]{0,13}|[A-Z]{2,6}\d?s?|[A-Z]\d|\d{1,5}(?:ms|[smh])?|\W{0,2}"
    r"|(?:(?:[A-Z]{2,4}\d?)?[A-Z][a-z]{2,13}(?:Id|ID|In|By|To|Of|Is)?\.?){1,8}"  # An error code.
)


class ErrorMasker:
    def __init__(self, masker: Masker, changes: Iterable[Change]) -> None:
        self._masker = masker
        self._known = {text for change in changes for text in _visible(change)}
        self._hidden = {found for text in self._known for found in FINGERPRINT.findall(text)}

    def address(self, address: str) -> str:
        """As the plan has it, where a key was hidden for being a secret."""
        fingerprint = self._masker.fingerprints.of
        return self._masker.address(address, lambda key: fingerprint(key) in self._hidden)

    def mask(self, text: str) -> str:
        printable = "".join(char if char.isprintable() else " " for char in text[: 4 * _LONGEST])
        # Shapes are found by line, so they are looked for before the lines are joined.
        lines = "".join(
            new if old != "\n" else old for old, new in zip(text, printable, strict=False)
        )
        joined = " ".join(shown(self._masker.part(lines).value).split())
        masked = _PIECE.sub(self._piece, _close_quote(joined))
        return masked if len(masked) <= _LONGEST else f"{masked[:_LONGEST]}…"

    def _piece(self, match: re.Match[str]) -> str:
        piece = match[0]
        if match["kept"]:
            return piece
        if match["word"]:
            word = piece.rstrip(".:!?")
            is_safe = _LANGUAGE.fullmatch(word) or self._is_public(word)
            return piece if is_safe else SENSITIVE_TEXT + piece[len(word) :]
        inner = piece[1:-1].strip('\\"')
        if self._is_public(inner) or inner in ("", "s"):
            return piece
        return SENSITIVE_TEXT if match["bracketed"] else f'"{SENSITIVE_TEXT}"'

    def _is_public(self, text: str) -> bool:
        is_cloud_id = is_generated(text) and text.count("-") < 4  # A UUID can be a key.
        is_short = is_cloud_id and len(text.partition("-")[0]) <= 8
        return text.lstrip(".") in self._known or is_short or bool(_PUBLIC.fullmatch(text))


def _close_quote(text: str) -> str:
    """A value that was cut off is still a value."""
    return f'{text}"' if text.count('"') % 2 else text


def _visible(change: Change) -> Iterator[str]:
    yield from (change.address, change.type)
    for path, leaf in leaves([change.before, change.after]):
        yield from (step for step in path if isinstance(step, str))
        if isinstance(leaf, str | int):
            yield str(leaf)
