"""Experiments, and the rows that hooks write while one is running."""

from collections.abc import Sequence
from typing import NamedTuple

from borg.store.database import Database, placeholders
from borg.text import timestamp


class StoredExperiment(NamedTuple):
    id: str
    plan: str  # JSON.
    started_at: str
    stopped_at: str  # Empty while it runs.


class ExperimentRow(NamedTuple):
    id: str
    unit: str
    conversation: str
    arm: str
    day: str
    run: str
    served: str
    cleared: bool = False
    tool_calls: int = 0  # 0 until the episode closes.


_ROW_COLUMNS = ", ".join(ExperimentRow._fields)


def start(database: Database, experiment_id: str, plan: str) -> bool:
    """False if an experiment with this id has been run here before."""
    sql = "INSERT INTO experiments (id, plan, started_at, stopped_at) VALUES (?, ?, ?, '') ON CONFLICT DO NOTHING"
    return bool(database.run(sql, (experiment_id, plan, timestamp())))


def stop(database: Database) -> bool:
    """False if none was running."""
    return bool(database.run("UPDATE experiments SET stopped_at = ? WHERE stopped_at = ''", (timestamp(),)))


def running_plan(database: Database) -> str | None:
    plan: str | None = database.value("SELECT plan FROM experiments WHERE stopped_at = ''")
    return plan


def latest(database: Database) -> StoredExperiment | None:
    rows = database.rows("SELECT id, plan, started_at, stopped_at FROM experiments ORDER BY started_at DESC LIMIT 1")
    return StoredExperiment._make(rows[0]) if rows else None


def add_row(database: Database, experiment_id: str, row: ExperimentRow) -> None:
    database.run(
        f"INSERT INTO experiment_rows (experiment_id, {_ROW_COLUMNS}) VALUES (?, {placeholders(row)}) "
        "ON CONFLICT DO NOTHING",
        (experiment_id, *row),
    )


def close_row(database: Database, row_id: str, cleared: bool, tool_calls: int) -> None:
    """Only the first outcome of a row is kept."""
    sql = "UPDATE experiment_rows SET cleared = ?, tool_calls = ? WHERE id = ? AND tool_calls = 0"
    database.run(sql, (cleared, tool_calls, row_id))


def rows_of(database: Database, experiment_id: str) -> Sequence[ExperimentRow]:
    sql = f"SELECT {_ROW_COLUMNS} FROM experiment_rows WHERE experiment_id = ? ORDER BY day, id"
    return [ExperimentRow._make(row) for row in database.rows(sql, (experiment_id,))]


def set_served(database: Database, row_id: str, served: str) -> None:
    database.run("UPDATE experiment_rows SET served = ? WHERE id = ?", (served, row_id))


def set_outcome(database: Database, row_id: str, cleared: bool, tool_calls: int) -> None:
    """For a whole conversation's row, which changes for as long as the conversation goes on."""
    database.run("UPDATE experiment_rows SET cleared = ?, tool_calls = ? WHERE id = ?", (cleared, tool_calls, row_id))


def discard_imports(database: Database) -> None:
    """Only for a trial's own copy of a store."""
    database.run("UPDATE traces SET status = 'discarded' WHERE origin = 'imported'")


def count_active_traces(database: Database) -> int:
    return int(database.value("SELECT count(*) FROM traces WHERE status = 'active'"))
