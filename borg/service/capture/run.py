"""Capture for `borg run`, whose conversation is a day's work in one project, and whose edits come from git."""

import time
from pathlib import Path

from borg.capture import worktree
from borg.capture.events import Command, Start, Step
from borg.project import project_root
from borg.service.capture.events import on_end, on_steps
from borg.store.conversations import Conversation

IDLE_SECONDS = 3600


class Wrapped:
    """Make one before the command starts, and call `finish` after it."""

    def __init__(self, home: Path, cwd: str) -> None:
        self._home, self._root = home, project_root(cwd)
        self._start = Start("borg-run", f"run {self._root} {time.strftime('%F')}", cwd)
        self._conversation = Conversation(home, self._start.conversation)
        self._edits: list[Step] = []
        if self._conversation.has_open_episode:
            with self._conversation.state() as state:
                tree, since = state.get("tree", {}), state.get("at", 0)
            if time.time() - since > IDLE_SECONDS:
                on_end(home, self._start)
            else:
                self._edits += worktree.edits_since(self._root, tree, worktree.changed(self._root))

    def finish(self, command: str, output: str, status: int) -> str:
        """Returns a hint, or ""."""
        step = Command(command, output, status, cwd=self._start.cwd)
        hint = on_steps(self._home, self._start, [*self._edits, step], door="run")
        if self._conversation.has_open_episode:
            tree = worktree.snapshot(worktree.changed(self._root))
            with self._conversation.state() as state:
                state.update(tree=tree, at=time.time())
        return hint
