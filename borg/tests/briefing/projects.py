"""A real project on disk, and conversations in it that go through the hook."""

import json
import subprocess
from itertools import count

from borg.project.lesson_files import FOLDER
from borg.tests.capture.scripts import edit, fails, hook, passes, play
from borg.tests.helpers import borg_json, trace

LEDGER = "LedgerError: fiscal calendar has not been generated for tenant quillfeather"
CLOSE, GENERATE = "make close-books", "make generate-calendar"
SET_UP = [fails(CLOSE, LEDGER), passes(GENERATE), passes(CLOSE, "Books closed")]
NO_PYTEST = [
    fails("pytest -q", "bash: line 1: pytest: command not found", 127),
    passes("uv run pytest -q", "12 passed in 0.31s"),
]
_conversations = count()


def lint_failure(rule, message="Error return value is not checked", calls=0):
    """A finding that is fixed after this many calls."""
    finding = f"store/cart.go:12:2: {message} ({rule})\n\tfile.Close()\n\t^\n1 issues:\n* {rule}: 1"
    looking = [passes(f"cat store/cart{n}.go", "package store") for n in range(calls)]
    mend = edit("store/cart.go", "\tfile.Close()", "\tif err := file.Close(); err != nil {\n\t\treturn err\n\t}")
    return [fails("make lint", finding), *looking, mend, passes("make lint", "0 issues.")]


class Project:
    def __init__(self, root, remote="https://git.example.org/team/shop"):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        if not (root / ".git").exists():
            self.git("init", "--quiet", "--initial-branch", "main")
            self.git("remote", "add", "origin", remote)

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        return subprocess.run(
            ["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True, text=True
        ).stdout

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", "Work")

    def clone(self, root):
        self.git("clone", "--quiet", ".", str(root))
        return Project(root)

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(text if isinstance(text, bytes) else text.encode())

    def add_lesson(self, name="calendar.json", error=LEDGER, fix=f"Run `{GENERATE}`.", **fields):
        """A file as a person might write it."""
        self.write(f"{FOLDER}/{name}", json.dumps(trace(name, error, fix, **fields)))

    def lesson_files(self):
        return sorted((self.root / FOLDER).glob("*.json"))

    def tell(self, event, conversation="", agent="claude-code", **fields):
        name = conversation or f"conversation {next(_conversations)}"
        reply = hook(agent, {"hook_event_name": event, "session_id": name, "cwd": str(self.root), **fields})
        return reply["hookSpecificOutput"]["additionalContext"] if reply else ""

    def briefing(self, conversation="", **fields):
        return self.tell("SessionStart", conversation, **{"source": "startup", **fields})

    def converse(self, steps, times=1, conversation=""):
        """Returns the last conversation's hints."""
        for _ in range(times):
            name = conversation or f"conversation {next(_conversations)}"
            hints = play(steps, name, cwd=self.root)
            self.tell("SessionEnd", name)
        return "\n".join(hints)

    def borg(self, *arguments):
        return borg_json(*arguments, cwd=self.root)
