"""The checks behind `borg doctor`. Each really exercises what it reports on."""

import os
import stat
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from borg.errors import BorgError
from borg.faults import FAULT_FILE, read_faults
from borg.service.core.forget import finish_purge
from borg.service.core.workspace import Workspace
from borg.store.schema import revisions
from borg.text import new_id, timestamp

Level = Literal["ok", "warning", "error"]
_RECENT = timedelta(days=7)


@dataclass(frozen=True)
class Check:
    name: str
    level: Level
    detail: str


def check_health(workspace: Workspace) -> list[Check]:
    probes: dict[str, Callable[[Workspace], tuple[Level, str]]] = {
        "scrubber": _scrubber,
        "database": _database,
        "home": _home,
        "seeds": _seeds,
        "faults": _faults,
    }
    checks = []
    for name, probe in probes.items():
        try:
            checks.append(Check(name, *probe(workspace)))
        except BorgError as error:
            repeated = any(check.detail == str(error) for check in checks)
            checks.append(Check(name, "error", "not checked, for the reason above" if repeated else str(error)))
    if (old := workspace.home / "traces.db").exists():
        checks.append(Check("agent-borg", "ok", f"its database is left alone; `borg import {old}` reads it"))
    return checks


def _scrubber(workspace: Workspace) -> tuple[Level, str]:
    secret = new_id()
    if secret in workspace.scrubber.text(f"cannot reach postgresql://app:{secret}@db/shop"):
        return "error", "a planted password survived"
    patterns = len(workspace.config.get("scrub", {}).get("patterns", ()))
    return "ok", f"removed a planted password; {patterns} patterns of your own"


def _database(workspace: Workspace) -> tuple[Level, str]:
    database = workspace.database
    database.check()
    database.set_setting("checked", timestamp())
    finish_purge(database)
    traces = database.value("SELECT count(*) FROM traces")
    state = f"{database.name} is writable" if database.shared else "intact and writable"
    return "ok", f"{state}, schema {revisions()[-1]}, {traces:,} organic traces"


def _home(workspace: Workspace) -> tuple[Level, str]:
    if not workspace.home.is_dir():
        return "error", f"{workspace.home} is not a folder"
    if os.name == "posix" and workspace.home.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        return "warning", f"other users can enter {workspace.home}; choose a folder of your own"
    return "ok", str(workspace.home)


def _seeds(workspace: Workspace) -> tuple[Level, str]:
    seeds = workspace.seeded_database.value("SELECT count(*) FROM seed_traces")
    return ("ok", f"{seeds:,} loaded") if seeds else ("warning", "none are loaded; see `borg seeds list`")


def _faults(workspace: Workspace) -> tuple[Level, str]:
    since = timestamp(datetime.now(UTC) - _RECENT)
    recent = [fault for fault in read_faults(workspace.home) if fault["at"] >= since]
    if not recent:
        return "ok", f"none in the last {_RECENT.days} days"
    lines = [f"{fault['at'][:19]}Z {fault['where']}: {fault['message']}" for fault in recent[-3:]]
    return "warning", "\n".join(
        [f"{len(recent)} in the last {_RECENT.days} days, in {FAULT_FILE}. The latest:", *lines]
    )
