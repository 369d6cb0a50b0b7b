"""A conversation's start, and each prompt. The user waits for these, so they import nothing of the engine."""

from pathlib import Path

from borg.capture.events import Start
from borg.service.capture import privacy
from borg.sharing import has_team
from borg.store import conversations, tallies


def on_start(home: Path, start: Start, source: str = "") -> str:
    """Returns the briefing, or "". `source` says why the session starts: "startup", "resume", "compact" and so on."""
    from borg.service.capture.briefing import briefing_for

    privacy.on_start(home, start, source)
    conversation = conversations.Conversation(home, start.conversation)
    if conversation.exists and not start.thread:  # The model may have lost the hints that it was given.
        with conversation.state() as state:
            state.update(hinted=[], given=[])
    is_private = privacy.is_private(home, start)
    _note_activity(home, start, is_private)
    return briefing_for(home, start, is_private=is_private)


def on_prompt(home: Path, start: Start, text: str) -> str:
    """Returns a hint for an error that was pasted into the prompt, or ""."""
    from borg.service.capture.pasted import hint_for

    _note_activity(home, start, privacy.on_prompt(home, start, text))
    conversations.expire(home)
    # Cursor cannot add anything to a prompt.
    return "" if start.agent == "cursor" else hint_for(home, start, text)


def _note_activity(home: Path, start: Start, is_private: bool) -> None:
    if has_team(home):
        from borg.sharing.background import sync_if_due

        sync_if_due(home)
    if is_private:
        tallies.discard(home, start.conversation)
    else:
        tallies.note_activity(home, start.conversation)
