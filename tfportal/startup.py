"""What every server command does first."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

_MIGRATION_LOCK = 0x7466706F7274616C


def start() -> None:
    """Load Django, bring the database up to date, and refuse to go on with the wrong hash key."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tfportal.settings")
    # Reading a state makes millions of short-lived values, and none of them form cycles.
    gc.set_threshold(100_000, 20, 20)
    django.setup()
    with _alone():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
        from inventory.hashkey import check_hash_key

        check_hash_key()


@contextmanager
def _alone() -> Iterator[None]:
    """Processes that start together must not migrate together."""
    if connection.vendor == "sqlite":
        from filelock import FileLock

        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
