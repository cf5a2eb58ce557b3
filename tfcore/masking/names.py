"""What a name says about the value under it."""

import re
from enum import IntEnum
from functools import lru_cache

from tfcore.identity import is_unique_id
from tfcore.masking.team import TEAM
from tfcore.values import FINGERPRINT, UNKNOWN


class Hint(IntEnum):
    PUBLIC = -1  # It describes a secret or points at one: `secret_arn`, `password_length`.
    NONE = 0
    MAYBE = 1  # A secret if the value looks like one: `STRIPE_KEY`, but `object_key` too.
    SECRET = 2


# Reading a member off its class is slow, and masking does it for every value.
PUBLIC, NONE, MAYBE, SECRET = Hint.PUBLIC, Hint.NONE, Hint.MAYBE, Hint.SECRET


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SECRET = re.compile(
    r".*(?:passw(?:or)?ds?|passphrase|passcode|secrets?|token|credentials?|apikey|accesskey"
    r"|privatekey|secretkey|authkey|pwd|(?<!by)(?<!com)pass)|pw|psk|creds|tokens|authorization|cookie|bearer"
)
_DOUBTFUL = _words("key keys auth salt pepper sig signature pat dsn hmac jwt pin seed")
_SECRET_KEYS = _words(
    "private secret api access auth signing master shared preshared license licence account "
    "encryption subscription session app application client webhook integration admin"
)
_PLAIN_KEYS = _words(
    "hash range partition sort primary row public pub kms s object tag tags label metric cache "
    "state group index foreign idempotency topology host authorized projection attribute source "
    "destination target route context condition field site match dimension bucket file config"
)
_DOUBTFUL_ENDING = re.compile(r"(?:auth|authorization)_header$|(?:vault|role)_secret_id$")
_STAGES = _words("prod production staging dev test old new primary secondary")
_PLAIN_TOKENS = _words(
    "creation idempotency change next page continuation http max lock proxy fastcgi"
)
_CARRIERS = _words("string value values hash base b data text plaintext wo pem json content raw")
_DESCRIBING = _words(
    "id ids arn arns name names version versions length enabled disabled type types path file dir "
    "url uri endpoint ttl policy policies ref from source mode method methods format algorithm "
    "size count days hours minutes seconds age date time at expiry expiration validity units "
    "status state region prefix suffix pattern usage spec scope scopes user username email issuer "
    "audience description namespace provider required rotation identifier fingerprint link "
    "sub aud iss amr tenant "
    "header location stage stages host port engine kind role alias expression lifetime timeout"
)
_NO_SECRET = re.compile(
    r"(?i:true|false|null|none|nil|yes|no|on|off|enabled|disabled|required|optional|auto|omit"
    r"|include|same-origin|aws_iam|custom|cognito_user_pools|jwt|~|\*+)"
    r"|\$[A-Z_][A-Z_0-9]*|\$\{[^:]*\}|\$\(.*|`.*|\{\{.*\}\}|alias/[\w/-]+"
    rf"|{UNKNOWN}|{FINGERPRINT.pattern}"
)
_POINTER = re.compile(r"arn:[a-z-]+:|/subscriptions/|projects/[^/]+/|@Microsoft\.KeyVault\(")
_READABLE = re.compile(
    r"[a-z]+(?:[-_./:]+[a-z]+\d{0,2})*/?|[A-Z]+(?:_[A-Z]+)+|(?:[A-Z]?[a-z]{2,})+"  # words
    r"|[\w./-]*/[\w.-]+\.[a-z]{2,7}|/[a-z][\w./-]*|https?://[^?@]*"  # paths
)


@lru_cache(maxsize=16384)
def hint_of(name: str) -> Hint:
    if TEAM.names(name.lstrip("-")):
        return SECRET
    words = [word.lower() for word in _WORD.findall(name[-200:]) if not word.isdigit()]
    if not words:
        return NONE
    if words[0] == "existing":  # Helm's `existingSecret` names one.
        return PUBLIC
    if _DOUBTFUL_ENDING.search("_".join(words)):
        return MAYBE
    if words[-1] in _DESCRIBING:
        return PUBLIC
    while len(words) > 1 and words[-1] in _CARRIERS:
        words.pop()
    last, before = words[-1], words[-2] if len(words) > 1 else ""
    if last in ("key", "keys"):
        if before in _SECRET_KEYS:
            return SECRET
        return PUBLIC if before in _PLAIN_KEYS or not before else MAYBE
    if last.startswith(("token", "pass")) and before in _PLAIN_TOKENS:
        return PUBLIC
    if _SECRET.fullmatch(last):
        return SECRET
    if words[-1] in _STAGES:
        return hint_of("_".join(words[:-1]))
    inside = any(map(_SECRET.fullmatch, words)) or ("key" in words and _SECRET_KEYS & {*words})
    return MAYBE if inside or last in _DOUBTFUL else NONE


def gives_away(hint: Hint, text: str) -> bool:
    """Whether `text`, found under a name with this hint, is a secret."""
    if hint < MAYBE or not text or _NO_SECRET.fullmatch(text) or _POINTER.match(text):
        return False
    if hint is SECRET:
        return True
    if len(text) < 8 or " " in text or (is_unique_id(text) and len(text) != 36):
        return False
    return not is_readable(text)


def is_readable(text: str) -> bool:
    """Whether it is made of words or is a path, as names are and generated secrets are not."""
    return len(text) <= 200 and _READABLE.fullmatch(text) is not None
