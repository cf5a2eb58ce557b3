"""The folder that holds the embedded database and the generated keys."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path


def data_dir() -> Path:
    shared = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    return Path(os.environ.get("TFPORTAL_DATA_DIR") or shared / "tfportal").expanduser().resolve()


def stored_key(path: Path) -> str:
    """The key in `path`, made on first use and readable by its owner alone."""
    if not path.exists():
        # A link never overwrites, so processes that start together agree on one whole key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
