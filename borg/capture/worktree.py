"""Asks git what has changed in a work tree, however it was changed.

A snapshot holds checksums and no text. It is enough to tell which hunks of a later `git diff` are new.
"""

import os
import re
from typing import TypedDict

from borg.capture import files
from borg.capture.events import Edit

MAX_FILES = 100
MAX_NEW_FILE_BYTES = 20_000
MAX_SOURCE_BYTES = 2_000_000
GIT_SECONDS = 2
HEADING_LINES = 5
GENERATED_NOTICE = r"(?i)\bgenerated (?:automatically )?(?:by|from)\b|@generated|do not edit|auto-?generated"
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--no-prefix", "-U0")


class Snapshot(TypedDict):
    root: str  # a checksum of the work tree's path
    commit: str
    hunks: list[str]  # of each hunk, and of each line of an untracked file: its checksum and its path's


class WorkTree:
    def __init__(self, root: str) -> None:
        self.root = root
        self._lines: dict[str, list[str]] = {}

    def compare(self, earlier: Snapshot | None) -> tuple[list[Edit], Snapshot | None]:
        """The edits since the earlier snapshot, and a new one. There is none if git cannot tell."""
        if earlier and earlier["root"] != files.checksum(self.root):
            earlier = None
        commit = earlier["commit"] if earlier else (self._git("rev-parse", "--verify", "-q", "HEAD") or "").strip()
        patch = self._git(*_DIFF, commit, "--") if commit else None
        if patch is None:
            return [], None
        pieces = [*_hunks(patch), *self._untracked_lines()]
        checksums = [f"{files.checksum(piece.path + piece.diff)}:{files.checksum(piece.path)}" for piece in pieces]
        before = earlier["hunks"] if earlier else checksums
        known = {entry.partition(":")[0] for entry in before}
        reworked = {entry.partition(":")[2] for entry in set(before) - set(checksums)}
        new = [
            piece._replace(may_redo=files.checksum(piece.path) in reworked)
            for piece, entry in zip(pieces, checksums, strict=True)
            if entry.partition(":")[0] not in known
        ]
        snapshot = Snapshot(root=files.checksum(self.root), commit=commit, hunks=checksums)
        return self._joined(self._worth_showing(new)), snapshot

    def text(self, path: str) -> str:
        """The text of a file inside the work tree; "" if it cannot be read or may be secret."""
        return self._read(path, MAX_SOURCE_BYTES)

    def source_line(self, path: str, number: int) -> str:
        if path not in self._lines:
            self._lines[path] = self.text(path).split("\n")
        lines = self._lines[path]
        return lines[number - 1].strip() if 0 < number <= len(lines) else ""

    def _worth_showing(self, pieces: list[Edit]) -> list[Edit]:
        """A file's first lines say if a program wrote it, or if it is a key, which a hunk from its middle would not."""
        paths = {piece.path for piece in pieces}
        headings = {path: " ".join(self.text(path).split("\n", HEADING_LINES)[:HEADING_LINES]) for path in paths}
        return [
            piece._replace(diff="") if "PRIVATE KEY" in headings[piece.path] else piece
            for piece in pieces
            if not re.search(GENERATED_NOTICE, headings[piece.path])
        ]

    def _untracked_lines(self) -> list[Edit]:
        listed = self._git("ls-files", "-z", "--others", "--exclude-standard", "--directory") or ""
        names = [name for name in listed.split("\0") if name and not name.endswith("/")]
        found = []
        for name in [name for name in names if not files.is_generated(name) and not files.is_prose(name)][:MAX_FILES]:
            lines = self._read(name, MAX_NEW_FILE_BYTES).splitlines()
            found += [Edit(name, f"+{line}", "create") for line in lines] or [Edit(name, "", "create")]
        return found

    def _joined(self, pieces: list[Edit]) -> list[Edit]:
        """One edit for each hunk of a tracked file, and one for all the new lines of an untracked file."""
        edits: list[Edit] = []
        for piece in pieces:
            piece = piece._replace(path=os.path.join(self.root, piece.path))
            if edits and piece.action == "create" and edits[-1].path == piece.path:
                edits[-1] = piece._replace(diff=f"{edits[-1].diff}\n{piece.diff}")
            else:
                edits.append(piece)
        return edits[:MAX_FILES]

    def _read(self, name: str, limit: int) -> str:
        path = os.path.realpath(os.path.join(self.root, name))
        if files.is_secret(name) or not path.startswith(os.path.realpath(self.root) + os.sep):
            return ""
        try:
            if not os.path.isfile(path) or os.path.getsize(path) > limit:
                return ""
            with open(path, encoding="utf-8") as file:
                return file.read()
        except (OSError, UnicodeDecodeError):
            return ""

    def _git(self, *arguments: str) -> str | None:
        if not os.path.exists(os.path.join(self.root, ".git")):
            return None
        import subprocess  # Outside a repository, a hook need not pay for this import.

        # A repository's own settings could name a program for git to start as its file monitor.
        command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotepath=false", *arguments]
        try:
            done = subprocess.run(
                command, cwd=self.root, stdin=subprocess.DEVNULL, capture_output=True, timeout=GIT_SECONDS, check=True
            )
        except (OSError, subprocess.SubprocessError):
            return None
        return done.stdout.decode(errors="replace")


def _hunks(patch: str) -> list[Edit]:
    found = []
    for section in re.split(r"(?m)^diff --git ", patch)[1:]:
        header, *hunks = re.split(r"(?m)^@@ .*\n", section)
        names = [name for name in re.findall(r"(?m)^(?:---|\+\+\+) ([^\t\n]+)", header) if name != "/dev/null"]
        if not names or files.is_generated(names[0]):
            continue
        if "\ndeleted file mode" in header:
            found.append(Edit(names[0], "", "delete"))
            continue
        for hunk in hunks:
            lines = [line.rstrip("\r") for line in hunk.split("\n") if line.startswith(("+", "-"))]
            found.append(Edit(names[0], "\n".join(lines)))
    return found
