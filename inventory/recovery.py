"""Commands for a person to run. tfportal itself never writes to a bucket."""

import shlex
from dataclasses import dataclass

from inventory.models import Lock, Version, Workspace


@dataclass
class Restore:
    version: Version
    # "" where the store did not keep that version.
    commands: str


def restore_before(workspace: Workspace, version: Version) -> Restore | None:
    """How to make the last state before `version` current again."""
    earlier = workspace.versions.filter(
        seq__lt=version.seq, status=Version.Status.READ, deleted=False
    )
    target = earlier.order_by("-seq").first()
    if target is None:
        return None
    if target.s3_id in ("", "null"):
        return Restore(target, "")
    source = workspace.source
    endpoint = [f"--endpoint-url={source.endpoint}"] if source.endpoint else []
    fetch = [
        "aws",
        "s3api",
        "get-object",
        *endpoint,
        f"--bucket={source.bucket}",
        f"--key={workspace.key}",
    ]
    # A push through Terraform takes the lock, and keeps encryption and DynamoDB's digest right.
    commands = (
        [*fetch, f"--version-id={target.s3_id}", "earlier.tfstate"],
        ["terraform", "state", "push", "-force", "earlier.tfstate"],
    )
    return Restore(target, "\n".join(map(shlex.join, commands)))


def unlock_command(lock: Lock) -> str:
    """Empty for a lock whose id could not be read, or would be taken for an option."""
    usable = lock.lock_id and not lock.lock_id.startswith("-")
    return shlex.join(["terraform", "force-unlock", lock.lock_id]) if usable else ""
