"""The key behind fingerprints and every other stored hash of unmasked bytes."""

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from inventory.models import HashKeyCheck
from tfcore.keys import HashKey


def hash_key() -> HashKey:
    return HashKey(settings.HASH_KEY.encode())


def check_hash_key() -> None:
    """With another key, every resource would read as changed and no approval would match."""
    digest = hash_key().hex(b"check")
    if HashKeyCheck.objects.get_or_create(pk=1, defaults={"digest": digest})[0].digest != digest:
        raise ImproperlyConfigured(
            "This database was written with another hash key. Set TFPORTAL_HASH_KEY to the content "
            "of the hash.key file that was in use, or put that file back in TFPORTAL_DATA_DIR."
        )
