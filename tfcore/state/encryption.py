"""OpenTofu's state encryption: a pbkdf2 key provider with AES-GCM."""

import base64
from typing import Annotated, Literal

import msgspec

from tfcore.documents import Json
from tfcore.errors import EncryptedError, InputError

_NONCE_BYTES = 12


class _Pbkdf2(msgspec.Struct):
    salt: bytes
    # Capped, because the file chooses how long opening it takes.
    iterations: Annotated[int, msgspec.Meta(ge=1, le=10_000_000)]
    hash_function: Literal["sha256", "sha512"]
    key_length: Literal[16, 24, 32]


def _key_recipes(meta: Json) -> list[_Pbkdf2]:
    """Entries go by any alias that the user chose, so each is recognised by its fields."""
    found = []
    for entry in list(meta.values())[:4] if isinstance(meta, dict) else ():
        try:
            found.append(msgspec.json.decode(base64.b64decode(entry), type=_Pbkdf2))
        except (ValueError, TypeError, msgspec.DecodeError):
            continue
    return found


def decrypt(encrypted_data: str, meta: Json, passphrase: str) -> bytes:
    # Imported here, because `tfportal review` never needs them and they are slow to load.
    import hashlib

    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    recipes = _key_recipes(meta)
    if not recipes:
        raise EncryptedError("it is encrypted by OpenTofu with a key provider other than pbkdf2")
    for recipe in recipes:
        key = hashlib.pbkdf2_hmac(
            recipe.hash_function,
            passphrase.encode(),
            recipe.salt,
            recipe.iterations,
            recipe.key_length,
        )
        try:
            sealed = base64.b64decode(encrypted_data)
            return AESGCM(key).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
        except InvalidTag:
            continue
        except ValueError:
            raise InputError("its encrypted content is damaged") from None
    raise EncryptedError("it is encrypted by OpenTofu, and the passphrase does not open it")
