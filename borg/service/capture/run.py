"""Capture for `borg run`, whose conversation is a day's work in one project."""

import time
from pathlib import Path

from borg.capture.events import Command, Start
from borg.project import project_root
from borg.service.capture.events import on_steps
from borg.service.core.caller import EntryPoint
from borg.store.conversations import Conversation

IDLE_SECONDS = 3600


class CapturedRun:
    """Make one before the command starts, and call `finish` after it."""

    def __init__(self, home: Path, cwd: str) -> None:
        self._home = home
        self._start = Start("borg-run", f"run {project_root(cwd)} {time.strftime('%F')}", cwd)
        conversation = Conversation(home, self._start.conversation)
        if conversation.has_open_episode:
            from borg.service.capture.live import LiveCapture

            capture = LiveCapture(home, self._start, EntryPoint.RUN)
            if conversation.idle_seconds > IDLE_SECONDS:
                capture.abandon()
            else:
                capture.look_for_edits()

    def finish(self, command: str, output: str, status: int) -> str:
        """Returns a hint, or ""."""
        step = Command(command, output, status, cwd=self._start.cwd)
        return on_steps(self._home, self._start, [step], entry_point=EntryPoint.RUN)
