"""The fault log: errors in hooks and servers, which have no user to tell, kept for `borg doctor` to show."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from borg.config import open_private, prepare_home, read_config, scrub_patterns
from borg.errors import BorgError, UpgradeNeeded
from borg.text import clip, timestamp

FAULT_FILE = "faults.jsonl"
_MAX_BYTES = 100_000
_KEPT_WHEN_FULL = 50


def describe(error: BaseException, home: Path) -> str:
    """The error in one scrubbed line. If the scrubber is what failed, only the error's type is safe to give."""
    try:
        from borg.scrub import Scrubber

        message = str(error) if isinstance(error, BorgError) else f"{type(error).__name__}: {error}"
        scrubbed = Scrubber(scrub_patterns(read_config(home))).text(message)
        return clip(" ".join(scrubbed.split()), 500)
    except Exception:  # noqa: BLE001
        return type(error).__name__


def log_fault(home: Path, where: str, error: BaseException) -> None:
    """Append a fault. Never raises: the caller is already handling one."""
    if isinstance(error, UpgradeNeeded):  # It is expected after a new release. An upgrade that fails is logged.
        return
    entry = {"at": timestamp(), "where": where, "message": describe(error, home)}
    path = home / FAULT_FILE
    with suppress(OSError, BorgError):
        prepare_home(home)
        if path.exists() and path.stat().st_size > _MAX_BYTES:
            _write(path, "w", read_faults(home)[-_KEPT_WHEN_FULL:])
        _write(path, "a", [entry])


def read_faults(home: Path) -> list[dict[str, str]]:
    faults = []
    with suppress(OSError):
        for line in (home / FAULT_FILE).read_text(encoding="utf-8", errors="replace").splitlines():
            with suppress(ValueError, KeyError, TypeError):  # A line cut short by a full disk.
                entry = json.loads(line)
                faults.append({name: str(entry[name]) for name in ("at", "where", "message")})
    return faults


def rewrite_faults(home: Path, change: Callable[[str], str]) -> None:
    """Apply `change` to every message; an empty result drops the fault."""
    if (home / FAULT_FILE).exists():
        changed = [fault | {"message": change(fault["message"])} for fault in read_faults(home)]
        _write(home / FAULT_FILE, "w", [fault for fault in changed if fault["message"]])


def _write(path: Path, mode: str, faults: list[dict[str, str]]) -> None:
    with open(path, mode, encoding="utf-8", opener=open_private) as file:
        file.write("".join(json.dumps(fault) + "\n" for fault in faults))
