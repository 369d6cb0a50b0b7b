"""Applies opt-outs to a live conversation. `borg.capture.opt_out` decides; this remembers and acts on its answers."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from borg.capture.events import Command, Start, Step
from borg.errors import StorageError
from borg.store import privacy_marks
from borg.store.conversations import LOCK_TIMEOUT, Conversation

if TYPE_CHECKING:
    from borg.service.session import Session

# The reasons for a SessionStart event under which the model knows an earlier conversation.
CONTINUATIONS = ("resume", "fork", "compact")
RUN_AGENT = "borg-run"


def on_start(home: Path, start: Start, source: str) -> None:
    _retry_withdrawals(home)
    if not is_private(home, start) and source in CONTINUATIONS:
        privacy_marks.mark_continued(home, start.conversation)


def on_prompt(home: Path, start: Start, text: str) -> bool:
    """Returns whether the conversation is private from now on."""
    from borg.capture.privacy import asks_privacy

    if asks_privacy(text):
        _make_private(home, start)
    else:
        _retry_withdrawals(home)
    return is_private(home, start)


def is_private(home: Path, start: Start) -> bool:
    """Cheap enough for every event. It renews the mark, by which other entry points know where it is still open."""
    if marked := privacy_marks.is_private(home, start.conversation):
        _mark(home, start)
    return marked


def has_opted_out(home: Path, start: Start, steps: list[Step], transcript: str = "") -> bool:
    """The whole check, to be made before anything about these steps is kept or sent."""
    from borg.capture import opt_out
    from borg.capture.opt_out import Reason

    if is_private(home, start):
        return True
    if start.agent == RUN_AGENT:  # It is not told which conversation, if any, has started it.
        reason = opt_out.of_anonymous_call(home, start.cwd)
    else:
        reason = opt_out.of_conversation(home, start.conversation, Path(transcript) if transcript else None)
    if reason is Reason.PRIVATE:
        _make_private(home, start)
    elif transcript and not reason:  # The transcript has settled it, also for later events that name none.
        privacy_marks.unmark_continued(home, start.conversation)
    folders = {start.cwd, *(step.cwd for step in steps if isinstance(step, Command))}
    ignored = [folder for folder in folders if opt_out.of_folder(folder)]
    for folder in ignored:
        _mark_if_work_tree(home, folder)
    return bool(reason or ignored)


def on_end(home: Path, start: Start) -> None:
    _retry_withdrawals(home)
    if not start.thread:
        privacy_marks.mark_ended(home, start.conversation)


def _make_private(home: Path, start: Start) -> None:
    from borg.service.capture.withdrawal import withdraw

    _mark(home, start)
    try:
        Conversation(home, start.conversation).clear()
    finally:  # Also when another hook of the conversation would not let go of that file.
        with _session(home) as session:
            withdraw(session, start)


def _retry_withdrawals(home: Path) -> None:
    if privacy_marks.has_withdrawals(home):
        with _session(home) as session, suppress(StorageError):
            session.open(seeds=False).team.send_queued()  # Opening the store finishes them.


def _session(home: Path) -> "Session":
    from borg.service.core.caller import Caller, EntryPoint
    from borg.service.session import Session

    return Session(Caller(EntryPoint.HOOK, lock_timeout=LOCK_TIMEOUT), home)


def _mark(home: Path, start: Start) -> None:
    from borg.project import project_root

    privacy_marks.mark_private(home, start.conversation, project_root(start.cwd) if start.cwd else None)


def _mark_if_work_tree(home: Path, folder: str) -> None:
    from borg.capture.opt_out import of_folder
    from borg.project import project_root

    if os.path.isfile((root := project_root(folder)) / ".git") and of_folder(str(root)):
        privacy_marks.mark_work_tree(home, root)
