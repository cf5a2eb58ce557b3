"""The ledger of what is out of step, kept up from the plans that report it."""

from reviews.drift.closing import close_applied
from reviews.drift.recording import record
from reviews.drift.tolerating import open_entries

__all__ = ["close_applied", "open_entries", "record"]
