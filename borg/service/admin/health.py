"""The checks behind `borg doctor`. Each really exercises what it reports on."""

import os
import stat
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from borg.config import scrub_patterns
from borg.errors import BorgError
from borg.faults import FAULT_FILE, read_faults
from borg.service.admin import rescrub
from borg.service.core.reindex import reindex
from borg.service.core.seed_loading import load_packs
from borg.service.session import Session
from borg.store import usage
from borg.store.database import Tier
from borg.store.schema import revisions
from borg.text import new_id, timestamp

Level = Literal["ok", "warning", "error"]
_RECENT = timedelta(days=7)


@dataclass(frozen=True)
class Check:
    name: str
    level: Level
    detail: str


def check_health(session: Session) -> list[Check]:
    probes: dict[str, Callable[[Session], tuple[Level, str]]] = {
        "scrubber": _scrubber,
        "database": _database,
        "home": _home,
        "seeds": _seeds,
        "patterns": _patterns,
        "faults": _faults,
    }
    checks = []
    for name, probe in probes.items():
        try:
            checks.append(Check(name, *probe(session)))
        except BorgError as error:
            repeated = any(check.detail == str(error) for check in checks)
            checks.append(Check(name, "error", "not checked, for the reason above" if repeated else str(error)))
    if (old := session.home.path / "traces.db").exists():
        checks.append(Check("agent-borg", "ok", f"its database is left alone; `borg import {old}` reads it"))
    return checks


def _scrubber(session: Session) -> tuple[Level, str]:
    secret = new_id()
    if secret in session.home.scrubber.text(f"cannot reach postgresql://app:{secret}@db/shop"):
        return "error", "a planted password survived"
    patterns = len(scrub_patterns(session.home.config))
    return "ok", f"removed a planted password; {patterns} patterns of your own"


def _database(session: Session) -> tuple[Level, str]:
    """Also finishes the work that other commands leave for later."""
    database = session.open().database
    database.check()
    load_packs(database, session.home.path)
    reindex(database, session.home.path, float("inf"))
    database.set_setting("checked", timestamp())
    database.finish_purge()
    traces = usage.count_traces(database, Tier.REAL, by="status").total()
    state = f"{database.name} is writable" if database.shared else "intact and writable"
    return "ok", f"{state}, schema {revisions()[-1]}, {traces:,} organic traces"


def _home(session: Session) -> tuple[Level, str]:
    if not session.home.path.is_dir():
        return "error", f"{session.home.path} is not a folder"
    if os.name == "posix" and session.home.path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        return "warning", f"other users can enter {session.home.path}; choose a folder of your own"
    return "ok", str(session.home.path)


def _seeds(session: Session) -> tuple[Level, str]:
    seeds = usage.count_traces(session.open().database, Tier.SYNTHETIC, by="status").total()
    return ("ok", f"{seeds:,} loaded") if seeds else ("warning", "none are loaded; see `borg seeds list`")


def _patterns(session: Session) -> tuple[Level, str]:
    if not scrub_patterns(session.home.config):
        return "ok", "you have none of your own"
    report = rescrub.preview(session.open())
    if count := report.traces + report.other_texts:
        return "warning", f"they are applied to all output, but match {count:,} stored texts; see `borg scrub`"
    return "ok", "they match nothing that is stored"


def _faults(session: Session) -> tuple[Level, str]:
    since = timestamp(datetime.now(UTC) - _RECENT)
    recent = [fault for fault in read_faults(session.home.path) if fault["at"] >= since]
    if not recent:
        return "ok", f"none in the last {_RECENT.days} days"
    lines = [f"{fault['at'][:19]}Z {fault['where']}: {fault['message']}" for fault in recent[-3:]]
    return "warning", "\n".join(
        [f"{len(recent)} in the last {_RECENT.days} days, in {FAULT_FILE}. The latest:", *lines]
    )
