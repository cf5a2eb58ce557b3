from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import click

from tfcore.documents import MAX_BYTES
from tfcore.errors import InputError

# For completion alone: `content_of` says what is wrong with a file.
INPUT_PATH = click.Path(readable=False, allow_dash=True)


@contextmanager
def content_of(path: str) -> Iterator[bytes]:
    """The bytes of a file, or of standard input for `-`. A fault in them exits with 1."""
    name = "Standard input" if path == "-" else click.format_filename(path)
    try:
        file: BinaryIO
        with click.open_file(path, "rb") as file:  # type: ignore[assignment]
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise click.ClickException(f"{name} cannot be opened: {error.strerror}.") from None
    try:
        yield data
    except InputError as error:
        raise click.ClickException(f"{name} cannot be read: {error}.") from None
