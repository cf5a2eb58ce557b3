"""Wiring: settings, URLs, the Celery app and the embedded server."""
