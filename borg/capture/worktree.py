"""Asks git what has changed in a work tree, however it was changed.

A snapshot holds checksums and no text. It is enough to tell which lines of a later `git diff` are new.
"""

import os
import re
from functools import cached_property
from typing import NamedTuple, TypedDict

from borg.capture import files, scopes
from borg.capture.events import Edit

MAX_FILES = 100
MAX_HUNKS = 150  # of one step
MAX_NEW_FILE_BYTES = 20_000
MAX_SOURCE_BYTES = 2_000_000
GIT_SECONDS = 2
MAX_HUNK_LINES = 60  # of which a snapshot holds each one's checksum
HEADING_LINES = 5
GENERATED_NOTICE = r"(?i)\bgenerated (?:automatically )?(?:by|from)\b|@generated|do not edit|auto-?generated"
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--no-prefix", "-U0")


class Snapshot(TypedDict):
    root: str  # a checksum of the work tree's path
    commit: str
    hunks: list[str]  # a `_Mark` for each hunk, and for each line of an untracked file


class _Hunk(NamedTuple):
    edit: Edit
    start: int = 0  # the index, in the file as it is now, of its first line

    @property
    def mark(self) -> "_Mark":
        path, lines = self.edit.path, self.edit.diff.split("\n")
        each = " ".join(map(files.checksum, lines)) if len(lines) <= MAX_HUNK_LINES else ""
        return _Mark(files.checksum(path + self.edit.diff), files.checksum(path), each)


class _Mark(NamedTuple):
    """The checksums that a snapshot keeps of a hunk, joined by colons."""

    whole: str
    path: str
    lines: str = ""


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
        hunks = {hunk: hunk.mark for hunk in (*_hunks(patch), *self._untracked_lines())}
        snapshot = Snapshot(root=files.checksum(self.root), commit=commit, hunks=list(map(":".join, hunks.values())))
        if earlier is None:
            return [], snapshot
        before = [_Mark(*entry.split(":")) for entry in earlier["hunks"]]
        known, present = ({mark.whole for mark in marks} for marks in (before, hunks.values()))
        reworked = [mark for mark in before if mark.whole not in present]
        new = [hunk for hunk, mark in hunks.items() if mark.whole not in known]
        tracked = [hunk for hunk in new if hunk.edit.action != "create"]
        # One edit with no text stands for the rest, so that no fix is taken to be complete without them.
        tracked[MAX_HUNKS:] = [_Hunk(Edit(hunk.edit.path, "")) for hunk in tracked[MAX_HUNKS : MAX_HUNKS + 1]]
        created = [hunk for hunk in new if hunk.edit.action == "create"]
        edits = [self._placed(_beyond(hunk, reworked)) for hunk in (*tracked, *created)]
        return self._joined(self._worth_showing(edits)), snapshot

    def with_headings(self, edit: Edit) -> Edit:
        """An edit that a tool has just made, with its headings if its new text stands only once in the file."""
        lines = edit.diff.split("\n")
        written = "\n".join(line[1:] for line in lines if not line.startswith("-"))
        if edit.action != "update" or not written.strip():
            return edit
        text = self.text(edit.path)
        if text.count(written) != 1:
            return edit
        context = next((n for n, line in enumerate(lines) if not line.startswith(" ")), 0)
        return self._placed(_Hunk(edit, text.count("\n", 0, text.index(written)) + context))

    def text(self, path: str) -> str:
        """The text of a file inside the work tree; "" if it cannot be read or may be secret."""
        return self._read(path, MAX_SOURCE_BYTES)

    def locate(self, path: str, folder: str) -> str:
        """The file that a tool meant, if it ran in `folder`. Make goes into subfolders, and gives paths from there."""
        for start in (self.root, folder):
            if os.path.exists(found := os.path.join(start, path)):
                return found
        ending = files.ending(path)
        alike = [name for name in self._tracked if f"/{name}".endswith(ending)] if files.is_native_source(path) else []
        return os.path.join(self.root, alike[0]) if len(alike) == 1 else found

    @cached_property
    def _tracked(self) -> list[str]:
        return (self._git("ls-files", "-z") or "").split("\0")

    def source_line(self, path: str, number: int) -> str:
        lines = self._lines_of(path)
        return lines[number - 1].strip() if 0 < number <= len(lines) else ""

    def headings_at(self, path: str, number: int) -> str:
        return scopes.headings_of(path, self._lines_of(path), number - 1, number - 1)

    def _lines_of(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = self.text(path).split("\n")
        return self._lines[path]

    def _placed(self, hunk: _Hunk) -> Edit:
        edit, start = hunk
        if edit.action != "update" or not edit.diff:
            return edit
        lines, diff = self._lines_of(edit.path), edit.diff.split("\n")
        count = sum(line.startswith("+") for line in diff)
        if not count:  # Removed lines are put back, since their indentation says what they were in.
            removed = [line[1:] for line in diff if line.startswith("-")]
            lines, count = [*lines[:start], *removed, *lines[start:]], len(removed)
        return edit._replace(headings=scopes.headings_of(edit.path, lines, start, start + count - 1))

    def _worth_showing(self, pieces: list[Edit]) -> list[Edit]:
        """A file's first lines say if a program wrote it, or if it is a key, which a hunk from its middle would not."""
        paths = {piece.path for piece in pieces}
        headings = {path: " ".join(self.text(path).split("\n", HEADING_LINES)[:HEADING_LINES]) for path in paths}
        return [
            piece._replace(diff="") if "PRIVATE KEY" in headings[piece.path] else piece
            for piece in pieces
            if files.is_expected_output(piece.path) or not re.search(GENERATED_NOTICE, headings[piece.path])
        ]

    def _untracked_lines(self) -> list[_Hunk]:
        listed = self._git("ls-files", "-z", "--others", "--exclude-standard", "--directory") or ""
        names = [name for name in listed.split("\0") if name and not name.endswith("/")]
        found = []
        for name in [name for name in names if not files.is_generated(name) and not files.is_prose(name)][:MAX_FILES]:
            lines = [f"+{line}" for line in self._read(name, MAX_NEW_FILE_BYTES).splitlines()] or [""]
            found += [_Hunk(Edit(name, line, "create"), number) for number, line in enumerate(lines)]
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
        return edits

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


def _hunks(patch: str) -> list[_Hunk]:
    found = []
    for section in re.split(r"(?m)^diff --git ", patch)[1:]:
        header, *pieces = re.split(r"(?m)^@@ -\S+ \+(\d+)(,0 )?.*\n", section)
        names = [name for name in re.findall(r"(?m)^(?:---|\+\+\+) ([^\t\n]+)", header) if name != "/dev/null"]
        if not names or files.is_generated(names[0]):
            continue
        if "\ndeleted file mode" in header:
            found.append(_Hunk(Edit(names[0], "", "delete")))
            continue
        for number, adds_nothing, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            lines = [line.rstrip("\r") for line in body.split("\n") if line.startswith(("+", "-"))]
            # Git gives the number of the first added line, or else of the line before the removed ones.
            found.append(_Hunk(Edit(names[0], "\n".join(lines)), int(number) - (not adds_nothing)))
    return found


def _beyond(hunk: _Hunk, reworked: list[_Mark]) -> _Hunk:
    """Git joins an edit to an earlier one beside it. This leaves out the lines of the earlier one.

    `reworked` are the earlier hunks that are no longer there as they were.
    """
    earlier = [set(mark.lines.split()) for mark in reworked if mark.path == files.checksum(hunk.edit.path)]
    if not earlier:
        return hunk._replace(edit=hunk.edit._replace(is_in_committed_code=hunk.edit.action == "update"))
    lines = hunk.edit.diff.split("\n")
    marks = set(map(files.checksum, lines))
    # Two hunks that share fewer than half of their lines are in different places, and share those by chance.
    told = {mark for found in earlier if 2 * len(found & marks) >= min(len(found), len(marks)) for mark in found}
    kept = [n for n, line in enumerate(lines) if files.checksum(line) not in told]
    added = [n for n in kept if lines[n].startswith("+")]
    if not added:  # With no new line at all, part of the earlier edit was taken back, and its text is not known.
        return hunk._replace(edit=hunk.edit._replace(diff="\n".join(lines[n] for n in kept), may_redo=not kept))
    span = range(added[0], added[-1] + 1)
    removed = [line for line in lines if line.startswith("-")]
    # Of a line that was edited twice, only the committed text is known, so that is shown as what it replaces.
    is_redone = bool(told - marks)
    replaced = {close for n in span for close in _closest(lines[n], removed)} if is_redone else set()
    diff = "\n".join(line for n, line in enumerate(lines) if n in kept or n in span or line in replaced)
    return _Hunk(hunk.edit._replace(diff=diff, may_redo=is_redone or not told), hunk.start + span.start - len(removed))


def _closest(line: str, others: list[str]) -> list[str]:
    from difflib import get_close_matches

    return get_close_matches(line, others[:MAX_HUNK_LINES], n=1, cutoff=0.4)
