"""The vectors for search by meaning, one for each trace and model. Keys are those of `word_index`.

SQLite keeps float32 bytes, which NumPy compares. PostgreSQL keeps real[], which pgvector compares, so that the table
can exist on a server without that extension. Both compare every vector, and so give the same answers.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from borg.store.database import Database, Tier, placeholders
from borg.store.word_index import key_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vector = NDArray[np.float32]

_BATCH = 2000


def install_pgvector(database: Database) -> None:
    if not can_compare(database):
        database.run("CREATE EXTENSION IF NOT EXISTS vector")


def can_compare(database: Database) -> bool:
    """False on a PostgreSQL database without pgvector."""
    return database.dialect == "sqlite" or bool(database.value("SELECT to_regtype('vector') IS NOT NULL"))


def missing(database: Database, model: str) -> list[int]:
    """The keys of the served traces that have no vector of this model: organic ones first, newest first."""
    keys = []
    for tier in Tier:
        rows = database.rows(
            f"SELECT number FROM {tier.table} WHERE status = 'active' AND NOT EXISTS "
            f"(SELECT 1 FROM semantic_index WHERE key = 2 * number + {key_of(tier, 0)} AND model = ?) "
            "ORDER BY number DESC",
            (model,),
        )
        keys += [key_of(tier, number) for (number,) in rows]
    return keys


def count(database: Database, model: str) -> int:
    return int(database.value("SELECT count(*) FROM semantic_index WHERE model = ?", (model,)))


def add(database: Database, model: str, vectors: Mapping[int, "Vector"]) -> None:
    is_sqlite = database.dialect == "sqlite"
    rows = [
        (key, model, vector.astype("<f4").tobytes() if is_sqlite else vector.tolist())
        for key, vector in vectors.items()
    ]
    database.run_many(
        "INSERT INTO semantic_index (key, model, embedding) VALUES (?, ?, ?) ON CONFLICT DO NOTHING", rows
    )


def drop(database: Database, tier: Tier, numbers: Sequence[int]) -> None:
    database.run_many("DELETE FROM semantic_index WHERE key = ?", [(key_of(tier, number),) for number in numbers])


def drop_other_models(database: Database, model: str = "") -> None:
    """With no model, every vector is dropped."""
    database.run("DELETE FROM semantic_index WHERE model <> ?", (model,))


def nearest(database: Database, model: str, query: "Vector", among: Collection[int], limit: int) -> dict[int, float]:
    """The keys whose vectors are closest to the query, closest first, with their cosine similarity."""
    if database.dialect == "sqlite":
        return _nearest_with_numpy(database, model, query, sorted(among), limit)
    rows = database.rows(
        "SELECT key, 1 - (embedding::vector <=> (SELECT ?::real[]::vector)) AS similarity FROM semantic_index "
        "WHERE model = ? AND key IN (SELECT unnest(?::integer[])) ORDER BY similarity DESC, key LIMIT ?",
        (query.tolist(), model, list(among), limit),
    )
    return dict(rows)


def _nearest_with_numpy(
    database: Database, model: str, query: "Vector", keys: Sequence[int], limit: int
) -> dict[int, float]:
    import numpy as np

    similarities: dict[int, float] = {}
    for start in range(0, len(keys), _BATCH):
        batch = keys[start : start + _BATCH]
        sql = f"SELECT key, embedding FROM semantic_index WHERE model = ? AND key IN ({placeholders(batch)})"
        rows = database.rows(sql, (model, *batch))
        vectors = np.frombuffer(b"".join(vector for _, vector in rows), dtype="<f4").reshape(-1, len(query))
        similarities.update(zip((key for key, _ in rows), (vectors @ query).tolist(), strict=True))
    return dict(sorted(similarities.items(), key=lambda item: (-item[1], item[0]))[:limit])
