"""Back the store up and restore it. Both work while agents are using it."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from borg.config import DATABASE_FILE, prepare_home
from borg.errors import DamagedStore, InvalidInput, StorageError
from borg.scrub import Scrubber
from borg.service.core import rewrite
from borg.service.core.prepare import prepare
from borg.service.core.reindex import rescrub_other_text
from borg.service.core.withdrawal import repeat_withdrawals
from borg.service.core.workspace import Workspace
from borg.service.session import Session
from borg.store import mentions, restore, salvage, sqlite_file, tombstones, traces, usage
from borg.store.database import Tier
from borg.store.sqlite import SqliteDatabase
from borg.store.traces import Entry, Stored
from borg.text import timestamp
from borg.trace.fields import content_hash


@dataclass
class RestoreReport:
    restored: int = 0  # Traces that were missing from the store.
    salvaged: int = 0  # Traces that were read from a damaged store.
    changed: int = 0  # Traces that differ from the backup's copy.
    forgotten: int = 0  # Traces that have been forgotten since the backup, and stay out.
    damaged_file: str = ""  # Where a damaged store was moved to.


def back_up(workspace: Workspace, path: Path) -> int:
    """Write a checked snapshot, and return how many organic traces it has. An earlier one stays until that is done."""
    database = workspace.database
    if not isinstance(database, SqliteDatabase):
        raise InvalidInput("this store is in PostgreSQL; back it up with pg_dump, or use `borg export`")
    target = path.resolve()
    if target.is_dir() or target in (database.path.resolve(), *sqlite_file.log_files(database.path.resolve())):
        raise InvalidInput(f"{path} is a folder or is the store itself; name a new file")
    database.check()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as folder:
            snapshot = Path(folder, DATABASE_FILE)
            snapshot.touch(0o600)
            database.back_up(snapshot)
            with closing(SqliteDatabase(snapshot, 0)) as written:
                written.check()
                count = usage.count_traces(written, Tier.REAL, by="status").total()
            snapshot.replace(target)
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror}") from None
    return count


def restore_backup(session: Session, path: Path, *, overwrite: bool = False) -> RestoreReport:
    """Add what the backup has and the store lacks, in one transaction.

    What was recorded since the backup stays, and so does what was forgotten. A trace that has been changed since keeps
    its new text, unless `overwrite` is set. A damaged store is first moved aside, and what can be read of it is kept.
    """
    report = RestoreReport()
    with ExitStack() as stack:
        backup = stack.enter_context(_opened_copy(path, session.home.path))
        backup.check()
        damaged = None
        if damaged_file := _move_aside_if_damaged(session):
            report.damaged_file = str(damaged_file)
            with suppress(StorageError, InvalidInput):  # Nothing can be read without the file's first pages.
                damaged = stack.enter_context(_opened_copy(damaged_file, session.home.path))
        workspace = session.open(seeds=False)
        # Read before either source can change it. A store that was made anew has another owner id.
        is_same_store = workspace.database.setting("owner") == backup.setting("owner")
        with workspace.database.transaction():
            if damaged:
                report.salvaged = _merge(workspace, damaged, RestoreReport(), is_same_store=False, overwrite=False)
            report.restored = _merge(workspace, backup, report, is_same_store=is_same_store, overwrite=overwrite)
    repeat_withdrawals(workspace)
    rescrub_other_text(workspace.database, workspace.home, Scrubber())
    workspace.database.finish_purge()
    return report


@contextmanager
def _opened_copy(path: Path, home: Path) -> Iterator[SqliteDatabase]:
    """Opening a file may migrate it, so a copy is opened, in the home, where only the owner can read it."""
    prepare_home(home)
    with tempfile.TemporaryDirectory(dir=home, prefix=".restore-") as folder:
        copy = Path(folder, DATABASE_FILE)
        try:
            shutil.copyfile(path, copy)
            with suppress(FileNotFoundError):
                shutil.copyfile(sqlite_file.log_files(path)[0], sqlite_file.log_files(copy)[0])
        except OSError as error:
            raise InvalidInput(f"cannot read {path}: {error.strerror}") from None
        try:
            with closing(SqliteDatabase(copy, 0)) as database:
                yield database
        except StorageError as error:
            if str(copy) not in str(error):
                raise
            raise InvalidInput(
                f"{path} is damaged, is from a newer release or was not written by `borg backup`, so nothing was "
                "restored. `borg import` reads an export"
            ) from None


def _move_aside_if_damaged(session: Session) -> Path | None:
    with suppress(DamagedStore):
        session.home.connect(session.caller.lock_timeout).check()
        return None
    session.home.close()
    path = session.home.path / DATABASE_FILE
    aside = path.with_name(f"damaged-{timestamp()[:19].replace(':', '')}.db")
    with suppress(FileNotFoundError):
        os.replace(sqlite_file.log_files(path)[0], sqlite_file.log_files(aside)[0])
    os.replace(path, aside)
    return aside


def _merge(
    workspace: Workspace, source: SqliteDatabase, report: RestoreReport, *, is_same_store: bool, overwrite: bool
) -> int:
    """Returns how many traces were added."""
    database = workspace.database
    added, forgotten = set(), set()
    for stored in filter(None, salvage.read_one_by_one(source, Tier.REAL, 0)):
        if current := traces.by_id(database, stored.id):
            if content_hash(current.trace) != content_hash(stored.trace):
                report.changed += 1
                if overwrite:
                    rewrite.correct(workspace, current, prepare(stored.trace, workspace.scrubber), actor="")
        elif tombstones.has_any(database, tombstones.of_id(stored.id)):
            forgotten.add(stored.id)
        else:
            _insert(workspace, stored, prepare(stored.trace, Scrubber()))
            added.add(stored.id)
    report.forgotten += len(forgotten)
    if is_same_store:  # It has its own log and tokens, and whatever was deleted from those was meant to go.
        restore.copy_rows_about(source, database, added)
    else:
        restore.copy_everything_else(source, database, forgotten)
        if forgotten:  # The backup's lookups may quote them.
            mentions.rewrite_text(database, mentions.QUERY_TEXT, lambda _: "")
            database.schedule_purge()
    return len(added)


def _insert(workspace: Workspace, stored: Stored, entry: Entry) -> None:
    database = workspace.database
    traces.insert(database, [entry], stored.origin)
    inserted = traces.by_ids(database, [entry.trace["id"]])[entry.trace["id"]]
    traces.set_status(database, inserted, stored.status)
    traces.set_stale(database, inserted, stored.stale)
