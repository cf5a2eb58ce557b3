"""State files, versions 3 and 4."""

from tfcore.state.model import Body, Instance, Output, Place, State, content_digest, value_mac
from tfcore.state.reader import StateReader

__all__ = [
    "Body",
    "Instance",
    "Output",
    "Place",
    "State",
    "StateReader",
    "content_digest",
    "value_mac",
]
