"""What is noted about every step, even while nothing is failing. It holds no text, so none of it needs scrubbing."""

import re
from typing import Any, NamedTuple

from borg.capture import files, goals, roles
from borg.capture.changes import makes_venv
from borg.capture.events import Command, Edit, Step
from borg.capture.shell import Part, parse
from borg.text import digest

MAX_REMEMBERED_EVENTS = 100
MAX_FILES = 500
MAX_REMEMBERED_FILES = 10
MAX_REMEMBERED_LINES = 400
# A package that is added for the work in hand is seldom given a version, and seldom comes with others.
NEW_VERSION = r"""[\w.-]{0,40}(?:@latest|(?:@\^?|[=>]=|(?:["']: ?)?["'=]\^)\d[\d.]*)"""
PACKAGES_IN_AN_UPGRADE = 2
SIGN_OF_SECRET = (
    r"(?i:passw|_pass|secret|token|api_key)\w{0,40}=|--(?:password|secret|token|api-key)\b|(?<!\w)\.env\b"
    r"|Authorization:|://[^\s/:]{1,100}:[^\s/@]{1,200}@|^mysql.* -p\S"
)


class Touched(NamedTuple):
    path: str
    contents: str | None = None  # if the file was written whole


class Activity:
    """A view of the conversation's state."""

    def __init__(self, state: dict[str, Any], cwd: str) -> None:
        self._state, self._cwd = state, cwd

    @property
    def calls(self) -> int:
        """Only differences mean anything, since a hook leaves calls uncounted while nothing is failing."""
        return int(self._state.get("calls", 0))

    @property
    def has_edited(self) -> bool:
        return bool(self._state.get("has_edited"))

    @property
    def own_files(self) -> list[str]:
        """Tags of the files that were changed as the work in hand, and not to repair a failure."""
        return list(self._state.get("own_files", []))

    @property
    def wrote_code(self) -> bool:
        return bool(self._state.get("wrote_code"))

    @property
    def changed_dependencies(self) -> bool:
        return bool(self._state.get("changed_dependencies"))

    @property
    def has_installed(self) -> bool:
        return bool(self._state.get("has_installed"))

    @property
    def is_setting_up(self) -> bool:
        return bool(self._state.get("is_setting_up"))

    @property
    def is_stashed(self) -> bool:
        """The conversation's changes are put aside with `git stash`."""
        return bool(self._state.get("is_stashed"))

    def note_broken_build(self) -> None:
        """A project that does not compile as it was found has to be set up before anything else."""
        if not self.has_edited:
            self._state["is_setting_up"] = True

    def created(self, path: str) -> bool:
        return self._tag(path) in self._state.get("created", [])

    def new_lines(self, path: str, contents: str) -> list[str] | None:
        """The lines that the file did not have when it was last written whole; None if that was not seen."""
        known = self._state.get("lines", {}).get(self._tag(path))
        if known is None:
            return None
        return [line for line in contents.splitlines() if files.checksum(line.strip()) not in known.split()]

    def is_new(self, steps: list[Step]) -> bool:
        """False the second time that an event fires, which it does if the hook is in two settings files."""
        seen, mark = self._state.get("seen", []), digest(repr(steps))[:12]
        if not steps[0].call:
            return True
        self._state["seen"] = [*seen, mark][-MAX_REMEMBERED_EVENTS:]
        return mark not in seen

    def count(self, step: Step) -> None:
        """One patch is one call, however many files it edits."""
        call = files.checksum(step.call) if step.call else ""
        if not (isinstance(step, Edit) and call and call == self._state.get("last_call")):
            self._state["calls"] = self.calls + 1
        self._state["last_call"] = call

    def count_error(self, key: str) -> int:
        """How often the conversation has now met this error afresh."""
        counts = self._state.setdefault("errors", {})
        counts[files.checksum(key)] = counts.get(files.checksum(key), 0) + 1
        return int(counts[files.checksum(key)])

    def note_edits(self, step: Step, *, is_repair: bool = False) -> None:
        """Call this before the step is looked at. `is_repair`: an edit may be meant to fix an open error."""
        parts = _parts(step)
        touched = _touched_files(step, parts)
        for file in touched:
            self._note_file(file, is_repair)
        if any(map(goals.declared_packages, parts)):
            self._state["changed_dependencies"] = True
        if any(map(_installs, parts)):
            self._state["has_installed"] = True
        if _may_hold_secret(step, parts):
            self._state["is_guarded"] = True
        if _count_new_versions(step, parts, touched) >= PACKAGES_IN_AN_UPGRADE or any(map(makes_venv, parts)):
            self._state["is_setting_up"] = True

    def note_results(self, step: Step) -> None:
        """Call this afterwards, since looking at a step needs the files and the stash as they were before it."""
        parts = _parts(step)
        for path, contents in _touched_files(step, parts):
            if contents is not None and not files.is_secret(path):
                self._remember_lines(path, contents)
        for part in parts:
            self._state["is_stashed"] = stash_after(part, self.is_stashed)

    def _note_file(self, touched: Touched, is_repair: bool) -> None:
        path = touched.path
        is_scratch = files.is_scratch(files.relative(path, self._cwd))
        if files.is_manifest(path):
            self._state["changed_dependencies"] = True
        if not is_scratch and not files.is_prose(path):
            self._state["has_edited"] = True
        if not is_repair:
            self._remember("own_files", path)
            self._state["wrote_code"] = self.wrote_code or (files.is_code(path) and not is_scratch)
        if touched.contents is not None:
            self._remember("created", path)

    def _tag(self, path: str) -> str:
        return files.tag(files.relative(path, self._cwd))

    def _remember(self, name: str, path: str) -> None:
        self._state[name] = list(dict.fromkeys([*self._state.get(name, []), self._tag(path)]))[-MAX_FILES:]

    def _remember_lines(self, path: str, contents: str) -> None:
        known = self._state.setdefault("lines", {})
        known.pop(self._tag(path), None)
        if len(lines := contents.splitlines()) <= MAX_REMEMBERED_LINES:
            known[self._tag(path)] = " ".join(files.checksum(line.strip()) for line in lines)
        self._state["lines"] = dict(list(known.items())[-MAX_REMEMBERED_FILES:])


def is_worth_noting(step: Step) -> bool:
    parts = _parts(step)
    changes_set_up = any(_installs(part) or makes_venv(part) or "stash" in part.operands for part in parts)
    return changes_set_up or bool(_touched_files(step, parts)) or _may_hold_secret(step, parts)


def _may_hold_secret(step: Step, parts: list[Part]) -> bool:
    """A guess from the command's words, since a call that passes does not pay for the scrubber."""
    if isinstance(step, Edit):
        return files.is_secret(step.path)
    return any(re.search(SIGN_OF_SECRET, part.text) for part in parts)


def _touched_files(step: Step, parts: list[Part]) -> list[Touched]:
    if isinstance(step, Edit):
        is_whole = step.action in ("create", "write")
        return [Touched(step.path, re.sub(r"(?m)^\+", "", step.diff) if is_whole else None)]
    found = []
    for part in parts:
        is_whole = bool(part.writes) and ">>" not in part.text
        found += [Touched(path, part.heredoc if is_whole else None) for path in roles.written(part)]
        if roles.script_writes(part):
            found += map(Touched, re.findall(r"""["']([\w./-]+\.[a-z]{1,4})["']""", roles.inline_code(part))[:20])
    return found


def _count_new_versions(step: Step, parts: list[Part], touched: list[Touched]) -> int:
    """Of those that the step gives to a package manager, or writes into a manifest that was already there."""
    given = _versions_in([part.text for part in parts if goals.declared_packages(part)])
    if not any(files.is_manifest(path) and contents is None for path, contents in touched):
        return len(given)
    if isinstance(step, Edit):
        before, after = (_versions_in(re.findall(rf"(?m)^[{mark}].*", step.diff)) for mark in "-+")
        return len(after - before)
    scripts = [part.text + part.heredoc for part in parts if roles.written(part) or roles.script_writes(part)]
    # A script that changes one version may name the old one as well.
    return max(len(given), len(_versions_in(scripts)) - 1)


def _versions_in(texts: list[str]) -> set[str]:
    return {found for text in texts for found in re.findall(NEW_VERSION, text)}


def stash_after(part: Part, was_stashed: bool) -> bool:
    if part.program != "git" or "stash" not in part.operands[:2]:
        return was_stashed
    verb = "".join(part.operands[part.operands.index("stash") + 1 :][:1])
    return was_stashed if verb in ("list", "show") else verb not in ("pop", "apply", "drop", "clear")


def _installs(part: Part) -> bool:
    return goals.packages(part) is not None or bool(goals.declared_packages(part))


def _parts(step: Step) -> list[Part]:
    return parse(step.command) if isinstance(step, Command) else []
