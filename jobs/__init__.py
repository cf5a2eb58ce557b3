"""Background work, kept as database rows."""
