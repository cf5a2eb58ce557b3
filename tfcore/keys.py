"""Keyed hashes, so that nothing stored lets a reader test a guess at a secret."""

import os
from typing import Self

from blake3 import blake3


class HashKey:
    def __init__(self, material: bytes) -> None:
        self._key = blake3(material, derive_key_context="tfportal hash key").digest()

    @classmethod
    def random(cls) -> Self:
        return cls(os.urandom(32))

    def derive(self, purpose: str) -> Self:
        return type(self)(self._key + purpose.encode())

    def hex(self, data: bytes, size: int = 32) -> str:
        return blake3(data, key=self._key).hexdigest(size)

    def number(self, data: bytes) -> int:
        """A hash that fits a signed 64-bit column."""
        return int.from_bytes(blake3(data, key=self._key).digest(8), signed=True)
