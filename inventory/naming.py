"""Readable names for state keys."""

import re

_NAMED_WORKSPACE = (
    re.compile(r"(?:^|(?<=/))env:/(?P<workspace>[^/]+)/"),
    re.compile(r"(?:^|(?<=/))terraform\.tfstate\.d/(?P<workspace>[^/]+)/"),
)
_USUAL_FILE = re.compile(
    r"(?:^|/)(?:(?:terraform|tofu|default|state|tf)\.tfstate|tfstate|terraform\.state)(?:\.json|\.gz)?$"
    r"|\.tfstate(?:\.json|\.gz)?$"
)


def workspace_name(root: str, key: str) -> str:
    """`prod/api/terraform.tfstate` is `prod/api`, and `env:/blue/edge.tfstate` is `edge:blue`."""
    suffix = ""
    for pattern in _NAMED_WORKSPACE:
        if match := pattern.search(key):
            key, suffix = key[: match.start()] + key[match.end() :], f":{match['workspace']}"
            break
    # Terragrunt writes `./` for a unit beside its root configuration.
    stack = "/".join(part for part in _USUAL_FILE.sub("", key).split("/") if part not in ("", "."))
    return (stack or root.rpartition("/")[2]) + suffix
