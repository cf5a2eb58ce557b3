"""Resource addresses, spelled exactly as Terraform prints them."""

import re
from functools import lru_cache
from typing import NamedTuple

from tfcore.errors import InputError

Key = int | str | None

_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_UNESCAPES = {escaped: plain for plain, escaped in _ESCAPES.items()} | {"$${": "${", "%%{": "%{"}
_ESCAPED = re.compile(r'\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}|\\[\\"nrt]|\$\$\{|%%\{')
_KEY = r'\[(?:\d+|"(?:[^"\\]|\\.)*")\]'
_STEP = rf"module\.[^.\[]+(?:{_KEY})?"
_KEYS = re.compile(_KEY)
_STEPS = re.compile(_STEP)
_ADDRESS = re.compile(
    rf"(?:(?P<module>{_STEP}(?:\.{_STEP})*)\.)?(?:(?P<mode>data|ephemeral)\.)?"
    rf"(?P<type>[^.\[]+)\.(?P<name>[^\[]+)(?P<key>{_KEY})?"
)


def _escape(char: str) -> str:
    if char in _ESCAPES:
        return _ESCAPES[char]
    if char.isprintable():
        return char
    return f"\\u{ord(char):04x}" if ord(char) < 0x10000 else f"\\U{ord(char):08x}"


def quote(text: str) -> str:
    """`text` as an HCL string literal in which nothing is interpolated."""
    is_plain = text.isprintable() and '"' not in text and "\\" not in text
    escaped = text if is_plain else "".join(map(_escape, text))
    return '"' + escaped.replace("${", "$${").replace("%{", "%%{") + '"'


def _unquote(literal: str) -> str:
    return _ESCAPED.sub(lambda m: _UNESCAPES.get(m[0]) or chr(int(m[0][2:], 16)), literal[1:-1])


def format_key(key: Key) -> str:
    if key is None:
        return ""
    return f"[{quote(key) if isinstance(key, str) else key}]"


def spell(module: str, mode: str, kind: str, name: str, key: Key) -> str:
    local = f"{kind}.{name}" if mode == "managed" else f"{mode}.{kind}.{name}"
    local = local if key is None else local + format_key(key)
    return f"{module}.{local}" if module else local


def _match(text: str) -> re.Match[str]:
    match = _ADDRESS.fullmatch(text)
    if not match or "\0" in text:
        raise InputError("it holds a resource address that Terraform would not write")
    return match


def checked(address: str) -> str:
    return _match(address).string


def module_of(address: str) -> str:
    return _match(address)["module"] or "" if address.startswith("module.") else ""


class Address(NamedTuple):
    module: str
    mode: str
    type: str
    name: str
    key: Key = None

    @classmethod
    def parse(cls, text: str) -> "Address":
        match = _match(text)
        key: Key = None
        if match["key"]:
            inner = match["key"][1:-1]
            key = _unquote(inner) if inner.startswith('"') else int(inner)
        mode = match["mode"] or "managed"
        return cls(match["module"] or "", mode, match["type"], match["name"], key)

    @property
    def local(self) -> str:
        """The address as seen from inside its module."""
        return spell("", *self[1:])

    def __str__(self) -> str:
        return spell(*self)


def module_steps(module: str) -> list[str]:
    """`module.a["x.y"].module.b` as its two steps. Keys may hold dots, so never split on one."""
    return _STEPS.findall(module)


def without_keys(address: str) -> str:
    """The block that declares an instance, as `dependencies` and the configuration name it."""
    return _KEYS.sub("", address) if "[" in address else address


@lru_cache(maxsize=256)
def provider_name(configuration: str, resource_type: str) -> str:
    """`hashicorp/aws` from `module.a.provider["HOST/hashicorp/aws"].west`; `aws` before 0.13."""
    if match := re.search(r'provider\["(?:[^"/]+/)?([^"/]+/[^"/]+)"\]', configuration):
        return match[1].removeprefix("-/")
    return resource_type.partition("_")[0]
