from collections.abc import Iterable

from tfcore.documents import Json, encode
from tfcore.keys import HashKey
from tfcore.values import FINGERPRINT_END, FINGERPRINT_START, is_masked


class Fingerprints:
    """Stand-ins for secrets that differ when the secrets do, so that a rotation still shows."""

    def __init__(self, key: HashKey) -> None:
        self._key = key.derive("fingerprint")

    def of(self, value: Json) -> str:
        if is_masked(value):  # Masking stored data again must leave it as it is.
            return str(value)
        return f"{FINGERPRINT_START}{self._key.hex(encode(value), 8)}{FINGERPRINT_END}"

    def over(self, text: str, spans: Iterable[tuple[int, int]]) -> str:
        """`text` with the spans replaced; spans that overlap become one."""
        merged: list[list[int]] = []
        for start, end in sorted(spans):
            if merged and start < merged[-1][1]:
                merged[-1][1] = max(merged[-1][1], end)
            else:
                merged.append([start, end])
        parts, done = [], 0
        for start, end in merged:
            parts += [text[done:start], self.of(text[start:end])]
            done = end
        return "".join(parts) + text[done:]
