"""Copy one database into another of the same schema, row for row."""

from collections.abc import Callable

from borg.errors import InvalidInput
from borg.store import traces, word_index
from borg.store.database import Database, Tier, placeholders
from borg.store.sqlite import SqliteDatabase

_BATCH = 2000
# Each database builds these in its own way.
_DERIVED = ("alembic_version", "traces_terms", "seed_traces_terms", "unindexed")
# What a server puts into a new database before anybody has used it.
_FROM_A_START = ("seed_traces", "settings")


def copy_database(
    source: SqliteDatabase, target: Database, progress: Callable[[str, int], None] = lambda *_: None
) -> dict[str, int]:
    """All of it or none. Returns the rows copied from each table. Writers to the source wait meanwhile."""
    from sqlalchemy import Boolean, MetaData

    schema = MetaData()
    with target.engine() as engine:
        schema.reflect(engine)
    tables = {name: table for name, table in schema.tables.items() if name not in _DERIVED and "_index" not in name}
    copied = dict.fromkeys(sorted(tables), 0)
    with target.transaction(), source.transaction():
        _clear(target, [name for name in tables if name not in _FROM_A_START])
        for name in copied:
            columns = [f'"{column.name}"' for column in tables[name].columns]
            flags = [isinstance(column.type, Boolean) for column in tables[name].columns]
            insert = f"INSERT INTO {name} ({', '.join(columns)}) VALUES ({placeholders(columns)})"
            for batch in source.stream(f"SELECT {', '.join(columns)} FROM {name}", _BATCH):
                rows = [[bool(v) if flag else v for v, flag in zip(row, flags, strict=True)] for row in batch]
                target.run_many(insert, rows)
                copied[name] += len(rows)
                progress(name, copied[name])
        for tier in Tier:
            for batch in source.stream(f"SELECT rowid, terms FROM {tier.table}_index", _BATCH):
                target.index(tier).add([(number, terms.split()) for number, terms in batch])
                word_index.enqueue(target, tier, [number for number, _ in batch])
    target.run("ANALYZE")
    return copied


def _clear(target: Database, must_be_empty: list[str]) -> None:
    if used := [name for name in sorted(must_be_empty) if target.rows(f"SELECT 1 FROM {name} LIMIT 1")]:
        raise InvalidInput(
            f"{target.name} is in use (it has {used[0]}) and is left as it is. Give an empty database, "
            "or merge the two with `borg export` and `borg import`"
        )
    traces.delete(target, Tier.SYNTHETIC, [number for (number,) in target.rows("SELECT number FROM seed_traces")])
    target.run("DELETE FROM settings")
