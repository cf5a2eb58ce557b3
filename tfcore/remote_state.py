"""Where the S3 backend keeps a state."""

import posixpath

from tfcore.documents import Values

REMOTE_STATE = "terraform_remote_state"


def state_url(bucket: str, key: str, workspace: str = "", key_prefix: str | None = None) -> str:
    if workspace not in ("", "default"):
        prefix = "env:" if key_prefix is None else key_prefix
        key = posixpath.normpath(f"{prefix}/{workspace}/{key}").lstrip("/")
    return f"s3://{bucket}/{key}"


def state_read_by(values: Values) -> str:
    """The state that a `terraform_remote_state` with these values reads; "" if it is not in S3."""
    config = values.get("config")
    if values.get("backend") != "s3" or not isinstance(config, dict):
        return ""
    bucket, key, prefix = (config.get(name) for name in ("bucket", "key", "workspace_key_prefix"))
    if not (isinstance(bucket, str) and isinstance(key, str)):
        return ""
    return state_url(bucket, key, str(values.get("workspace") or ""), prefix)
