"""Patterns of keys, names and addresses. `*` is any run of characters; all else is literal."""

import re


def to_regex(pattern: str) -> str:
    """In the syntax that Python and PostgreSQL share."""
    return "^" + ".*".join(map(re.escape, re.split(r"\*+", pattern))) + "$"


def matches(pattern: str, text: str) -> bool:
    return re.fullmatch(to_regex(pattern), text, re.DOTALL) is not None
