"""Make the table of terms one index that serves ranges, which Django cannot declare."""

from typing import Any

from django.db import migrations

SQLITE = """
CREATE TABLE inventory_term (
    value text NOT NULL, workspace_id bigint NOT NULL, body_id bigint NOT NULL, own bool NOT NULL,
    PRIMARY KEY (value, workspace_id, body_id)
) WITHOUT ROWID
"""
# In a language's collation, the strings that share a prefix are not a range.
POSTGRESQL = 'ALTER TABLE inventory_term ALTER COLUMN value TYPE text COLLATE "C"'


def reshape(apps: Any, editor: Any) -> None:
    if editor.connection.vendor == "sqlite":
        editor.execute("DROP TABLE inventory_term")
        editor.execute(SQLITE)
    else:
        editor.execute(POSTGRESQL)


class Migration(migrations.Migration):
    dependencies = [("inventory", "0001_initial")]
    operations = [migrations.RunPython(reshape, migrations.RunPython.noop)]
