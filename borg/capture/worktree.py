"""Asks git what has changed in a work tree, however it was changed.

A snapshot holds checksums and no text. It is enough to tell which lines of a later `git diff` are new.
"""

import os
import re
from typing import NamedTuple, TypedDict

from borg.capture import files, scopes
from borg.capture.events import Edit

MAX_FILES = 100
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
    hunks: list[str]  # of each hunk, and of each line of an untracked file: its checksum, its path's and its lines'


class _Hunk(NamedTuple):
    edit: Edit
    start: int = 0  # the index, in the file as it is now, of its first line

    @property
    def entry(self) -> str:
        """What a snapshot keeps of it."""
        path, lines = self.edit.path, self.edit.diff.split("\n")
        each = " ".join(map(files.checksum, lines)) if len(lines) <= MAX_HUNK_LINES else ""
        return f"{files.checksum(path + self.edit.diff)}:{files.checksum(path)}:{each}"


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
        hunks = [*_hunks(patch), *map(_Hunk, self._untracked_lines())]
        entries = [hunk.entry for hunk in hunks]
        snapshot = Snapshot(root=files.checksum(self.root), commit=commit, hunks=entries)
        if earlier is None:
            return [], snapshot
        known, present = ({entry.partition(":")[0] for entry in found} for found in (earlier["hunks"], entries))
        reworked = [entry.split(":") for entry in earlier["hunks"] if entry.partition(":")[0] not in present]
        new = [hunk for hunk, entry in zip(hunks, entries, strict=True) if entry.partition(":")[0] not in known]
        edits = [self._placed(_beyond(hunk, reworked)) for hunk in new[: MAX_FILES * MAX_HUNK_LINES]]
        return self._joined(self._worth_showing(edits)), snapshot

    def uncommitted(self) -> list[Edit]:
        """How the work tree differs from the last commit."""
        return self.compare(Snapshot(root=files.checksum(self.root), commit="HEAD", hunks=[]))[0]

    def with_scope(self, edit: Edit) -> Edit:
        """An edit that a tool has just made, with its scope if its new text stands only once in the file."""
        lines = edit.diff.split("\n")
        written, text = "\n".join(line[1:] for line in lines if not line.startswith("-")), self.text(edit.path)
        if edit.action != "update" or not written.strip() or text.count(written) != 1:
            return edit
        context = next((n for n, line in enumerate(lines) if not line.startswith(" ")), 0)
        return self._placed(_Hunk(edit, text.count("\n", 0, text.index(written)) + context))

    def text(self, path: str) -> str:
        """The text of a file inside the work tree; "" if it cannot be read or may be secret."""
        return self._read(path, MAX_SOURCE_BYTES)

    def source_line(self, path: str, number: int) -> str:
        lines = self._lines_of(path)
        return lines[number - 1].strip() if 0 < number <= len(lines) else ""

    def scope_at(self, path: str, number: int) -> str:
        return scopes.scope_of(path, self._lines_of(path), number - 1, number - 1)

    def _lines_of(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = self.text(path).split("\n")
        return self._lines[path]

    def _placed(self, hunk: _Hunk) -> Edit:
        edit, start = hunk
        if edit.action != "update":
            return edit
        lines, diff = self._lines_of(edit.path), edit.diff.split("\n")
        count = sum(line.startswith("+") for line in diff)
        if not count:  # Removed lines are put back, since their indentation says what they were in.
            removed = [line[1:] for line in diff if line.startswith("-")]
            lines, count = [*lines[:start], *removed, *lines[start:]], len(removed)
        return edit._replace(scope=scopes.scope_of(edit.path, lines, start, start + count - 1))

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


def _beyond(hunk: _Hunk, reworked: list[list[str]]) -> _Hunk:
    """Git joins an edit to an earlier one beside it. This leaves out the lines of the earlier one.

    `reworked` are the fields of a snapshot's entries for hunks that are no longer there.
    """
    in_file = [entry for entry in reworked if entry[1] == files.checksum(hunk.edit.path)]
    if not in_file:
        return hunk
    lines = hunk.edit.diff.split("\n")
    marks = set(map(files.checksum, lines))
    earlier = [set(" ".join(entry[2:]).split()) for entry in in_file]
    told = {mark for found in earlier if 2 * len(found & marks) >= min(len(found), len(marks)) for mark in found}
    kept = [n for n, line in enumerate(lines) if files.checksum(line) not in told]
    added = [n for n in kept if lines[n].startswith("+")]
    if not added:  # With no new line at all, part of the earlier edit was taken back, and its text is not known.
        return hunk._replace(edit=hunk.edit._replace(diff="\n".join(lines[n] for n in kept)))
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
