"""What only the binary plan file knows. It is read where it lies, and never sent."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from blake3 import blake3

from tfcore.documents import check_size, encode, reading
from tfcore.errors import EncryptedError, InputError

# Fields of the `tfplan` member, a protocol buffer that Terraform and OpenTofu number alike.
_BACKEND, _BACKEND_TYPE, _TIMESTAMP = 13, 1, 21
_FIXED_SIZES = {1: 8, 5: 4}
_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, IndexError, ValueError, RuntimeError)


class SavedPlan(NamedTuple):
    # Of the state that it was made against; 0 and "" before the first.
    serial: int
    lineage: str
    backend: str
    # A hash of the code, in all modules.
    config: str
    # As in its JSON; "" before Terraform 1.5.
    timestamp: str


class _State(msgspec.Struct):
    serial: int = 0
    lineage: str = ""


def read_saved_plan(data: bytes) -> SavedPlan:
    if data.startswith(b"{") and b'"encrypted_data"' in data:
        raise EncryptedError("it is encrypted by OpenTofu")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, reading("saved plan"):
            check_size(sum(member.file_size for member in archive.infolist()))
            state = msgspec.json.decode(archive.read("tfstate"), type=_State)
            fields = dict(_fields(archive.read("tfplan")))
            backend = dict(_fields(fields.get(_BACKEND, b""))).get(_BACKEND_TYPE, b"").decode()
            # `modules.json` is left out: it names the runner's folders.
            code = {
                name: blake3(archive.read(name)).hexdigest()
                for name in archive.namelist()
                if name.startswith("tfconfig/m-")
            }
            timestamp = fields.get(_TIMESTAMP, b"").decode()
    except _DAMAGE:
        raise InputError("it is not a file that `terraform plan -out` wrote") from None
    config = blake3(encode(code)).hexdigest() if code else ""
    return SavedPlan(state.serial, state.lineage, backend, config, timestamp)


def _fields(message: bytes) -> Iterator[tuple[int, bytes]]:
    """The strings and inner messages of a protocol buffer, by number."""
    position = 0
    while position < len(message):
        tag, position = _varint(message, position)
        if tag & 7 in _FIXED_SIZES:
            position += _FIXED_SIZES[tag & 7]
            continue
        number, position = _varint(message, position)
        if tag & 7 == 2:
            yield tag >> 3, message[position : position + number]
            position += number


def _varint(message: bytes, position: int) -> tuple[int, int]:
    number = 0
    for shift in range(0, 70, 7):
        byte = message[position]
        number, position = number | (byte & 0x7F) << shift, position + 1
        if byte < 0x80:
            return number, position
    raise ValueError
