"""Write the store that a new home starts from: today's schema, with the shipped seeds indexed and nothing else.

The package's build runs this. A copy that is missing or out of date costs only time: a new home then builds or updates
its store by itself.
"""

import tempfile
from contextlib import closing
from pathlib import Path

from borg.config import DATABASE_FILE
from borg.seeds.packs import PREBUILT_STORE
from borg.service.core.reindex import reindex
from borg.service.core.seed_loading import load_packs
from borg.store.sqlite import SqliteDatabase


def prebuild(target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder:
        home = Path(folder)
        with closing(SqliteDatabase(home / DATABASE_FILE, 0)) as database:
            load_packs(database, home)
            reindex(database, home, float("inf"))
            database.purge()  # This also makes the file as small as it can be.
        (home / DATABASE_FILE).chmod(0o644)
        (home / DATABASE_FILE).replace(target)


if __name__ == "__main__":
    prebuild(PREBUILT_STORE)
