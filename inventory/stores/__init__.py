"""Read-only access to the places that hold states and plans."""

from inventory.models import Location
from inventory.stores.base import Listed, Store, StoreError
from inventory.stores.folder import FolderStore

__all__ = ["Listed", "Store", "StoreError", "open_store"]


def open_store(location: Location) -> Store:
    if not location.is_s3:
        return FolderStore(location.url)
    from inventory.stores.s3 import S3Store  # boto3 takes a quarter of a second to load.

    return S3Store(location)
