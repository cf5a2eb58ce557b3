"""The strings by which an instance can be found."""

import re

from tfcore.documents import Json, Values
from tfcore.values import FINGERPRINT_START

MAX_LENGTH = 200
TAG_PREFIX = "tag:"

# Top-level attributes that say what this object is, rather than what it refers to.
_OWN = frozenset(
    "id arn name bucket identifier cluster_identifier function_name family url self_link unique_id "
    "resource_id dns_name domain_name fqdn address endpoint ip_address private_ip public_ip "
    "private_dns public_dns repository_url email".split()
)
_TAGS = frozenset(("tags", "tags_all", "labels", "effective_labels"))
# These have columns of their own, and are the same for most of an estate.
UNINDEXED = frozenset(("region", "owner_id"))
_REFERENCE = re.compile(
    r"arn:[a-z-]+:[^\s\"'\\,]+|\b[a-z]+(?:-[a-z]+)?-[0-9a-f]{8}(?:[0-9a-f]{9})?\b"
    r"|\b\d{1,3}(?:\.\d{1,3}){3}\b(?!/(?:[12]?\d|3[01])\b)"  # An address, but not a network's.
)


def normalise(text: str) -> str:
    return text[:MAX_LENGTH].lower().replace("\0", "\ufffd")


def terms_of(values: Values) -> dict[str, bool]:
    """Each term, with whether it names the object itself. Nothing masked becomes a term."""
    found: list[str] = []
    own: list[str] = []
    for name, value in values.items():
        kind = type(value)
        if kind is str:
            if name in _OWN:
                own.append(value)
            elif len(value) > 2 and name not in UNINDEXED:
                _gather(value, found)
        elif kind is dict and name in _TAGS:
            if name != "tags_all" or value != values.get("tags"):
                tags = {key: text for key, text in value.items() if type(text) is str}
                found += [f"{TAG_PREFIX}{key}={text}" for key, text in tags.items()]
                own.append(tags.get("Name", ""))
                _gather(value, found)
        elif value and (kind is dict or kind is list):
            _gather(value, found)
    terms = dict.fromkeys(map(normalise, found), False) | dict.fromkeys(map(normalise, own), True)
    return {
        term: is_own for term, is_own in terms.items() if term and FINGERPRINT_START not in term
    }


def _gather(value: Json, found: list[str]) -> None:
    if type(value) is str:
        if '"' in value or "\n" in value:
            found += _references(value)
        elif len(value) > 2:
            found.append(value)
            if "/" in value or ":" in value or " " in value:
                found += _references(value)
    elif type(value) is dict:
        for child in value.values():
            _gather(child, found)
    elif type(value) is list:
        for child in value:
            _gather(child, found)


def _references(text: str) -> list[str]:
    """Ids, ARNs and addresses inside a policy or a script. `bucket/*` refers to the bucket."""
    found = _REFERENCE.findall(text)
    buckets = [arn.partition("/")[0] for arn in found if ":s3:::" in arn]
    return buckets + [reference.removesuffix("/*").removesuffix(":*") for reference in found]
