"""Hiding secrets, in two passes over one document.

`Masker` hides what marks, names and shapes give away in each part, and collects it. `Copies`
then hides what was collected wherever else it stands.
"""

from tfcore.masking.copies import Copies
from tfcore.masking.masker import Draft, Masker

# Raise it when the rules change, so that instances skipped as unchanged are masked again.
RULES_VERSION = 1

__all__ = ["RULES_VERSION", "Copies", "Draft", "Masker"]
