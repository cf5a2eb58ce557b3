"""Make the table of terms small and fit for ranges, in ways that Django cannot declare."""

from typing import Any

from django.db import migrations

# The table is its own index.
SQLITE = [
    """
    CREATE TABLE inventory_term (
        value text NOT NULL, workspace_id bigint NOT NULL, body_id bigint NOT NULL,
        own bool NOT NULL, PRIMARY KEY (value, workspace_id, body_id)
    ) WITHOUT ROWID
    """
]
# In a language's collation, the strings that share a prefix are not a range. An index that is
# not unique stores a repeated key once, and this order of columns needs no padding.
POSTGRESQL = [
    """
    CREATE TABLE inventory_term (
        body_id bigint NOT NULL, workspace_id bigint NOT NULL, own bool NOT NULL,
        value text COLLATE "C" NOT NULL
    )
    """,
    "CREATE INDEX term_by_value ON inventory_term (value, workspace_id)",
]


def reshape(apps: Any, editor: Any) -> None:
    editor.execute("DROP TABLE inventory_term")
    for statement in SQLITE if editor.connection.vendor == "sqlite" else POSTGRESQL:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("inventory", "0001_initial")]
    operations = [migrations.RunPython(reshape, migrations.RunPython.noop)]
