"""The log of briefings that were delivered, and what each lesson rested on. Neither holds any text of a user's.

They are files, so that a conversation's start need not open the database. A briefing is also no lookup, and must not
count among the lookups that a hit rate is made from.
"""

import json
import os
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

FOLDER = "briefings"
KEPT_MONTHS = 13


class Delivery:
    def __init__(self, line: str) -> None:
        seconds, self.project_id, self.conversation, *self.lesson_ids = json.loads(line)
        self.seconds: int = seconds  # Since the epoch.


def log_delivery(home: "Path", project_id: str, conversation: str, lesson_ids: Sequence[str]) -> None:
    """`conversation` is its id as a rater. A home that cannot be written must not cost the agent its briefing."""
    path = os.path.join(home, FOLDER, time.strftime("%Y-%m.log", time.gmtime()))
    with suppress(OSError):
        if not os.path.exists(path):
            _prepare(home)
            for old in _logs(home)[:-KEPT_MONTHS]:
                old.unlink()
        with open(path, "a", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(json.dumps([int(time.time()), project_id, conversation, *lesson_ids]) + "\n")


def deliveries(home: "Path", since_seconds: float = 0, project_ids: Collection[str] = ()) -> Iterator[Delivery]:
    """Oldest first. The default is every project's."""
    for path in _logs(home):
        for line in path.read_text(errors="replace").splitlines():
            with suppress(ValueError, TypeError):  # A full disk can cut a line short.
                delivery = Delivery(line)
                if delivery.seconds >= since_seconds and (not project_ids or delivery.project_id in project_ids):
                    yield delivery


def read_baselines(home: "Path", project_id: str) -> dict[str, list[str]]:
    """By a lesson's identity: when it was last met, then a digest of each fact that it rested on at that time."""
    try:
        return dict(json.loads((home / FOLDER / f"{project_id}.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def write_baselines(home: "Path", project_id: str, baselines: dict[str, list[str]]) -> None:
    from borg.config import open_private

    partial = home / FOLDER / f"{project_id}.{os.getpid()}"
    with suppress(OSError):
        _prepare(home)
        with open(partial, "w", opener=open_private) as file:
            json.dump(baselines, file)
        partial.replace(partial.with_suffix(".json"))


def _logs(home: "Path") -> "list[Path]":
    return sorted((home / FOLDER).glob("*.log"))


def _prepare(home: "Path") -> None:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / FOLDER).mkdir(mode=0o700, exist_ok=True)
