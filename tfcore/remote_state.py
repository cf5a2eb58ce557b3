"""Where the S3 backend keeps a state."""

import posixpath

from tfcore.documents import Values

REMOTE_STATE = "terraform_remote_state"


def state_url(bucket: str, key: str, workspace: str = "", key_prefix: str | None = None) -> str:
    if workspace not in ("", "default"):
        prefix = "env:" if key_prefix is None else key_prefix
        key = posixpath.normpath(f"{prefix}/{workspace}/{key}").lstrip("/")
    return f"s3://{bucket}/{key}"


def reads(values: Values, url: str) -> bool:
    """Whether a `terraform_remote_state` with these values points at the state at `url`."""
    config = values.get("config")
    config = config if isinstance(config, dict) else {}
    bucket, key, path = (str(config.get(name) or "") for name in ("bucket", "key", "path"))
    wanted = state_url(
        bucket, key, str(values.get("workspace") or ""), config.get("workspace_key_prefix")
    )
    if url.startswith("s3://"):
        return url == wanted
    # A folder holds a copy of a bucket, or local states, which are read by relative paths.
    ending = wanted.removeprefix(f"s3://{bucket}/") if key else path.rpartition("../")[2]
    return bool(ending) and url.endswith(f"/{ending.lstrip('/')}")
