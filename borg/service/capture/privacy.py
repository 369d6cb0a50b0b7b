"""Applies opt-outs to a live conversation."""

from contextlib import suppress
from pathlib import Path

from borg.capture.events import Start, Step
from borg.store.conversations import LOCK_TIMEOUT, Conversation


def on_start(home: Path, start: Start, _source: str) -> None:
    is_private(home, start)


def on_prompt(home: Path, start: Start, text: str) -> bool:
    """Returns whether the conversation is private from now on."""
    from borg.capture.privacy import asks_privacy

    if asks_privacy(text):
        _make_private(home, start)
    return is_private(home, start)


def is_private(home: Path, start: Start) -> bool:
    """Cheap enough for every event. It renews the mark, by which other entry points know where it is still open."""
    if marked := Conversation(home, start.conversation).is_private:
        _mark(home, start)
    return marked


def has_opted_out(home: Path, start: Start, _steps: list[Step], transcript: str = "") -> bool:
    """The whole check, to be made before anything about these steps is kept or sent."""
    from borg.capture.privacy import Ignored

    if transcript and not is_private(home, start):
        with suppress(OSError, ValueError):
            if b"#private" in Path(transcript).read_bytes().lower():
                from borg.capture import runs

                if runs.is_private(Path(transcript)):
                    _make_private(home, start)
    return is_private(home, start) or Ignored(start.cwd).everything


def on_end(home: Path, start: Start) -> None:
    if not start.thread:
        Conversation(home, start.conversation).mark_ended()


def _make_private(home: Path, start: Start) -> None:
    from borg.service.capture.withdrawal import withdraw
    from borg.service.core.caller import Caller, EntryPoint
    from borg.service.session import Session

    _mark(home, start)
    Conversation(home, start.conversation).clear()
    with Session(Caller(EntryPoint.HOOK, lock_timeout=LOCK_TIMEOUT), home) as session:
        withdraw(session, start)


def _mark(home: Path, start: Start) -> None:
    from borg.project import project_root

    Conversation(home, start.conversation).mark_private(project_root(start.cwd) if start.cwd else None)
