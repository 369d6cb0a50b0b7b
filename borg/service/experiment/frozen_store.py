"""The copy of a home that every run of a trial starts from."""

import math
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from borg.config import CONFIG_FILE, DATABASE_FILE, prepare_home
from borg.errors import InvalidInput
from borg.experiment.plan import Plan
from borg.seeds import packs
from borg.service.core.home import Home
from borg.store import briefings, experiments
from borg.store.database import Database
from borg.store.sqlite import SqliteDatabase

_LOCK_TIMEOUT = 60.0


def freeze(source: Path | None, settings: Path, target: Path, *, all_sources: bool) -> None:
    """Copy the store of the home `source`, or make an empty one, with the settings of the home `settings`.

    The copy has no team, so nothing that a run does leaves the machine.
    """
    partial = target.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    prepare_home(partial)
    if source:
        with closing(Home(source)) as home:
            database = home.connect(_LOCK_TIMEOUT)
            if not isinstance(database, SqliteDatabase):
                raise InvalidInput("a trial cannot copy a PostgreSQL store; unset BORG_DATABASE, or use --learn-from")
            database.back_up(partial / DATABASE_FILE)
        (partial / DATABASE_FILE).chmod(0o600)
        # Without these files, a lesson that was contradicted, or whose grounds have changed, would be briefed again.
        if (source / briefings.FOLDER).is_dir():
            shutil.copytree(source / briefings.FOLDER, partial / briefings.FOLDER)
    if (settings / CONFIG_FILE).is_file():
        shutil.copyfile(settings / CONFIG_FILE, partial / CONFIG_FILE)
    if all_sources and packs.user_folder(settings).is_dir():
        shutil.copytree(packs.user_folder(settings), packs.user_folder(partial))
    for pack in () if all_sources else packs.all_packs(partial):
        marker = packs.disabled_marker(partial, pack.name)
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()
    with _opened(partial) as database:
        experiments.stop(database)
        if not all_sources:
            experiments.discard_imports(database)
    shutil.rmtree(target, ignore_errors=True)
    partial.rename(target)


def count_traces(frozen: Path) -> int:
    with _opened(frozen) as database:
        return experiments.count_active_traces(database)


def withhold_everything(home: Path, plan: Plan) -> None:
    """For the control arm, in case its agent reaches Borg after all, as through a hook that the repository commits."""
    with _opened(home) as database:
        experiments.start(database, plan.salt, plan.model_dump_json())


@contextmanager
def _opened(path: Path) -> Iterator[Database]:
    with closing(Home(path, database="")) as home:
        database = home.connect(_LOCK_TIMEOUT)
        # Loading or dropping the seeds, and any reindexing, must not be timed as part of a run.
        home.update(database, seeds=True, reindex_seconds=math.inf)
        yield database
