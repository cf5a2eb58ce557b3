"""The second pass: hide copies of a document's secrets, which carry no mark of their own."""

import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, quote_plus

import msgspec
from ahocorasick_rs import AhoCorasick, BytesAhoCorasick, Implementation

from tfcore.documents import Json
from tfcore.masking.fingerprints import Fingerprints
from tfcore.masking.masker import Draft
from tfcore.masking.shapes import encoded_texts

# No JSON writer or URL encoder changes these characters.
_STABLE_RUN = re.compile(r"[A-Za-z0-9_.-]+")
_GO_ESCAPES = str.maketrans({char: f"\\u{ord(char):04x}" for char in "<>&"})
_ANCHOR_LENGTH = 32
_RANDOM_ID = ("id", "b64_url", "b64_std", "hex", "dec")
# An automaton takes some 100 bytes for each character, and a hidden file can have millions.
_LONGEST_IN_AUTOMATON = 16_384


def _spellings(secret: str) -> set[str]:
    in_json = json.dumps(secret, ensure_ascii=False)[1:-1]
    in_go_json = in_json.translate(_GO_ESCAPES)
    in_ascii_json = json.dumps(secret)[1:-1]
    return {secret, in_json, in_go_json, in_ascii_json, quote(secret, safe=""), quote_plus(secret)}


def _anchor(secret: str) -> bytes:
    """A piece of the secret that is in a file's bytes wherever the secret is, however escaped."""
    run: str = max(_STABLE_RUN.findall(secret), key=len, default="")
    return run[-_ANCHOR_LENGTH:].encode()


class Copies:
    def __init__(self, fingerprints: Fingerprints, drafts: Iterable[Draft]) -> None:
        self._fingerprints = fingerprints
        self.secrets: dict[str, bool] = {}
        for draft in drafts:
            for secret, certain in draft.secrets.items():
                self.secrets[secret] = certain or self.secrets.get(secret, False)
        anchors = set(map(_anchor, self.secrets))
        self._anchors = None if b"" in anchors else BytesAhoCorasick(sorted(anchors))
        self._finder: AhoCorasick | None = None
        self._long: list[str] = []

    def may_be_in(self, raw: bytes | msgspec.Raw) -> bool:
        """False only if these JSON bytes hold no copy, base64 apart."""
        return self._anchors is None or bool(self._anchors.find_matches_as_indexes(bytes(raw)))

    def spare_names(self, drafts: Iterable[Draft]) -> None:
        """Stop looking for values that are in plain sight as the name, id or ARN of an object."""
        names, handles = set[str](), set[str]()
        for draft in drafts:
            names.update(draft.names)
            handles.update(draft.handles)
        marked = [secret for secret, certain in self.secrets.items() if not certain]
        in_sight = _automaton(marked).find_matches_as_strings(
            "\0".join(names | handles), overlapping=True
        )
        for spared in names.union(in_sight):
            self.secrets.pop(spared, None)

    def hide(self, value: Json) -> Json:
        if not self.secrets:
            return value
        if type(value) is dict:
            hidden = {self.hide(key): self.hide(child) for key, child in value.items()}
            if "b64_url" in value and hidden != value:
                # A `random_id` spells the same bytes in several ways.
                hidden |= {n: self._fingerprints.of(value[n]) for n in _RANDOM_ID if value.get(n)}
            return hidden
        if type(value) is list:
            return [self.hide(item) for item in value]
        if type(value) is str and (spans := list(self._spans(value))):
            return self._fingerprints.over(value, spans)
        return value

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        if self._finder is None:
            spellings = {s for secret in self.secrets for s in _spellings(secret)}
            self._finder = _automaton(spellings)
            self._long = [s for s in spellings if len(s) > _LONGEST_IN_AUTOMATON]
        for secret in self._long:
            end = 0
            while (start := text.find(secret, end)) >= 0:
                end = start + len(secret)
                yield start, end
        for _, start, end in self._finder.find_matches_as_indexes(text, overlapping=True):
            yield start, end
        for span, inner in encoded_texts(text):
            if any(self._spans(inner)):
                yield span


def _automaton(patterns: Iterable[str]) -> AhoCorasick:
    # The default, a DFA, takes long to build from whole private keys.
    short = [pattern for pattern in patterns if len(pattern) <= _LONGEST_IN_AUTOMATON]
    return AhoCorasick(short, implementation=Implementation.ContiguousNFA)
