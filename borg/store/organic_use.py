"""Counts of real use in someone's SQLite store, with organic traces, imports and seeds apart."""

import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

from borg.config import DATABASE_FILE
from borg.errors import InvalidInput
from borg.trace.fields import is_seed

# A forgotten trace's origin is no longer known, so its answers and votes count under no kind.
_KINDS = """WITH kinds (id, kind) AS (
    SELECT id, CASE WHEN origin IN ('recorded', 'captured') THEN 'organic' ELSE 'imported' END FROM traces
    UNION ALL SELECT id, 'seed' FROM seed_traces
)"""
# The control arm of an experiment was never answered.
_NOT_WITHHELD = "lookups.status != 'withheld' AND door != 'bench'"
_COUNTS = (
    "SELECT 'traces_' || kind, count(*) FROM kinds GROUP BY kind",
    f"SELECT 'lookups', count(*) FROM lookups WHERE {_NOT_WITHHELD}",
    f"SELECT 'raters', count(DISTINCT rater) FROM lookups WHERE {_NOT_WITHHELD}",
    f"SELECT 'projects', count(DISTINCT nullif(project_id, '')) FROM lookups WHERE {_NOT_WITHHELD}",
    f"SELECT 'days', count(DISTINCT substr(created_at, 1, 10)) FROM lookups WHERE {_NOT_WITHHELD}",
    "SELECT 'answered_' || kind, count(*) FROM lookups JOIN lookup_results ON lookup_id = lookups.id "
    f"JOIN kinds ON kinds.id = trace_id WHERE {_NOT_WITHHELD} AND position = 0 AND matched GROUP BY kind",
    # A vote of less weight was inferred from an outcome; nobody gave it.
    "SELECT CASE WHEN helpful THEN 'helpful_' ELSE 'unhelpful_' END || kind AS name, count(*) FROM ratings "
    "JOIN kinds ON kinds.id = trace_id WHERE NOT imported AND weight >= 1 GROUP BY name",
)


def read_counts(file: Path) -> Counter[str]:
    """By name, such as "lookups" or "answered_seed". The file is neither migrated nor written."""
    if not file.is_file():
        raise InvalidInput(f"{file.parent} is not a Borg home: it has no {DATABASE_FILE}")
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
            database.execute("BEGIN")  # Read one snapshot, as the home may be in use.
            sources = database.execute("SELECT source, coalesce(json_extract(document, '$.source'), '') FROM traces")
            if strays := sum(any(is_seed({"source": source}) for source in row) for row in sources):
                raise InvalidInput(f"{file}: `traces` holds {strays} seed rows, which breaks I3; it is no evidence")
            return Counter(dict(row for sql in _COUNTS for row in database.execute(f"{_KINDS} {sql}")))
    except sqlite3.Error as error:
        raise InvalidInput(f"cannot read {file}: {error}") from None
