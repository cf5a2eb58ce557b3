"""Writes this release's stored-data fixture, which every later release must open whole.

python -m scripts.make_stored_data
"""

import os
import tempfile
from importlib.metadata import version
from pathlib import Path

FIXTURES = Path(__file__).parent.parent / "tests" / "stored_data"
HASH_KEY = "the hash key of the stored-data fixtures"


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="tfportal-") as folder:
        os.environ.update(
            TFPORTAL_DATA_DIR=folder, TFPORTAL_HASH_KEY=HASH_KEY, DATABASE_URL="", REDIS_URL=""
        )
        from tfportal.startup import start

        start()
        from tfportal.demo.estate import build
        from tfportal.operations.backups import back_up

        build(Path(folder, "states"))
        FIXTURES.mkdir(exist_ok=True)
        with (FIXTURES / f"{version('tfportal')}.backup.gz").open("wb") as target:
            print(f"{back_up(target):,} rows in {target.name}")


if __name__ == "__main__":
    main()
