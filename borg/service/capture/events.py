"""Follows a live conversation, one event a process. Most events are passes, so the rest is imported when needed."""

from pathlib import Path

from borg.capture import activity, failure
from borg.capture.events import Command, Prompt, Start, Step
from borg.capture.privacy import asks_privacy
from borg.capture.shell import parse
from borg.store.conversations import Conversation, expire

LOCK_TIMEOUT = 3.0  # Seconds that a hook waits for a busy store.


def on_prompt(home: Path, start: Start, prompt: Prompt) -> None:
    conversation = Conversation(home, start.conversation, start.thread)
    if asks_privacy(prompt.text) or conversation.is_private:
        mark_private(conversation, start)
        with conversation.state() as state:
            state["open"] = []
    if asks_privacy(prompt.text):
        from borg.service.capture.withdrawal import withdraw
        from borg.service.core.caller import Caller, EntryPoint
        from borg.service.session import Session

        with Session(Caller(EntryPoint.HOOK, lock_timeout=LOCK_TIMEOUT), home) as session:
            withdraw(session, start)
    expire(home)


def on_steps(home: Path, start: Start, steps: list[Step], *, door: str = "hook", transcript: str = "") -> str:
    """Take in the steps of one tool call. Returns a hint, or ""."""
    conversation = Conversation(home, start.conversation, start.thread)
    if is_private := conversation.is_private:
        mark_private(conversation, start)
    failed = any(isinstance(s, Command) and failure.outcome(s, parse(s.command)) == failure.FAILED for s in steps)
    if failed or conversation.has_open_episode:
        from borg.service.capture.live import Following

        return Following(home, start, door, transcript).take(steps)
    if any(map(activity.changed_files, steps)) and not is_private:
        with conversation.state() as state:
            for step in steps:
                activity.note(state, step)
    return ""


def on_end(home: Path, start: Start) -> None:
    conversation = Conversation(home, start.conversation, start.thread)
    if conversation.has_open_episode:
        from borg.service.capture.live import Following

        Following(home, start, "hook", "").end()
    if not start.thread:
        conversation.mark_ended()


def mark_private(conversation: Conversation, start: Start) -> None:
    """At every event, so that other doors know that it is still open, and where."""
    from borg.project import project_root

    conversation.mark_private(project_root(start.cwd) if start.cwd else None)
