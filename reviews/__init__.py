"""Plans, their findings, and the drift and replacements that they report."""
