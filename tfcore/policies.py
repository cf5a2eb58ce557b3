"""Reading IAM policy documents."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tfcore.documents import Json, Values, embedded_json
from tfcore.knowledge import access
from tfcore.knowledge.attributes import every

# Anyone can meet a condition on these.
_WEAK_KEYS = re.compile(
    r"aws:(?:securetransport|referer|useragent|currenttime|requestedregion)|s3:(?:tlsversion"
    r"|x-amz-.*|prefix|existingobjecttag/.*)|elasticfilesystem:(?!accessedviamounttarget).*"
)
_ANYTHING = ("*", "0.0.0.0/0", "::/0")
_ACCOUNT = re.compile(r"(?:arn:[a-z-]+:(?:iam|sts)::)?(\d{12})(?::.*)?")


class Statement(NamedTuple):
    """One that allows. `NotAction`, `NotResource` and `NotPrincipal` read as `*`."""

    actions: list[str]
    resources: list[str]
    principals: list[str]
    conditions: dict[str, list[str]]

    @property
    def is_narrowed(self) -> bool:
        return any(
            not _WEAK_KEYS.fullmatch(key) and not any(value in _ANYTHING for value in values)
            for key, values in self.conditions.items()
        )

    @property
    def is_public(self) -> bool:
        return "*" in self.principals and not self.is_narrowed


def account_of(principal: str) -> str:
    match = _ACCOUNT.fullmatch(principal)
    return match[1] if match else ""


def statements(resource_type: str, values: Values | None) -> Iterator[Statement]:
    if resource_type in access.LIMITING_POLICIES:
        return
    for path in access.POLICIES.within(resource_type, values):
        for text in every(values, path):
            document = embedded_json(text) if isinstance(text, str) else None
            for found in every(document, "Statement"):
                if isinstance(found, dict) and found.get("Effect", "Allow") == "Allow":
                    yield _statement(found)
    for path in access.PRINCIPALS.within(resource_type, values):
        # A value that is not known yet will narrow it all the same.
        narrowing = access.NARROWING.within(resource_type, values)
        conditions = {name: [""] for name in narrowing if any(every(values, name))}
        yield Statement([], [], _strings(every(values, path)), conditions)


def _statement(found: Values) -> Statement:
    def part(name: str) -> list[str]:
        return ["*"] if f"Not{name}" in found else _strings(found.get(name))

    tests = found.get("Condition")
    conditions = {
        key.lower(): _strings(values)
        for operator, test in (tests.items() if isinstance(tests, dict) else ())
        if isinstance(test, dict) and "Not" not in operator
        for key, values in test.items()
    }
    return Statement(part("Action"), part("Resource"), part("Principal"), conditions)


def _strings(value: Json) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in _strings(item)]
    return [] if value is None else [str(value)]
