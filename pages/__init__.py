"""Pages that combine the other apps."""
