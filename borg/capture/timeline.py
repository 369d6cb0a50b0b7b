"""The changes that a conversation has made since its oldest open error appeared, in order."""

import os
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from borg.capture import changes, diffs, files, goals, roles, symptoms
from borg.capture.activity import Activity
from borg.capture.changes import Change, Clean
from borg.capture.events import Edit
from borg.capture.failures import Failure
from borg.capture.removals import may_destroy
from borg.capture.shell import Part, file_name, folder_of
from borg.project import project_root

if TYPE_CHECKING:
    from borg.capture.episode import Episode
    from borg.capture.worktree import WorkTree

MAX_CHANGES = 200
MAX_WHOLE_FILE_LINES = 30
UNDEFINED_NAME = r"(\w+)'? is not defined"
# These change just the files that the agent names.
PLAIN_EDITORS = r"(?:patch|rm|mkdir|git (?:apply|rm|restore))\b|git checkout (?:-- |[^\s-]\S*\.[a-z]{1,4}$)"
HIDDEN = Change(changes.UNSEEN, "", "(ignored)")  # stands for a change to a file in .borgignore


class Timeline:
    def __init__(self, state: dict[str, Any]) -> None:
        self._state = state
        self._changes = [Change(*change) for change in state.get("changes", [])]
        self.now: int = state.get("changes_made", 0)

    @property
    def oldest_moment(self) -> int:
        """An episode that started before this has lost some of its changes."""
        return self.now - MAX_CHANGES

    def add(self, new: list[Change], thread: str) -> None:
        for change in new:
            self.now += 1
            self._changes.append(change._replace(number=self.now, thread=thread))

    def between(self, start: int, end: int, thread: str) -> list[Change]:
        """A subagent's changes count for its parent and the other way round, but not for another subagent."""
        found = [change for change in self._changes if start < change.number <= end]
        return [change for change in found if not thread or change.thread in ("", thread)]

    def for_episode(self, episode: "Episode", end: int) -> list[Change]:
        """The changes from the error's first appearance up to a moment."""
        made = self.between(episode.started_at, end, episode.thread)
        return diffs.without_editing_scripts(made, f"{episode.command}\n{episode.error}")

    def unreported(self, found: list[Change]) -> list[Change]:
        """Of the edits that git has found, those that no edit tool has reported since git was last asked."""
        recent = [change for change in self._changes if change.number > self._state.get("asked_git_at", 0)]
        return [change for change in found if not _is_among(change, recent)]

    def has_written_slip(self, failure: Failure) -> bool:
        """The failure is a syntax error or the like, in a line that one of the changes wrote or left undefined."""
        if not symptoms.shows(symptoms.SLIP, failure.headline):
            return False
        removed = "\n".join(line for change in self._changes for line in change.lines("-") if "import" in line)
        if any(symptoms.mentions(removed, name) for name in re.findall(UNDEFINED_NAME, failure.headline)):
            return True
        printed = {line.removeprefix("E ").strip() for line in failure.error.split("\n")}
        written = {line.strip() for change in self._changes for line in change.lines("+") if len(line.strip()) > 3}
        return any(line in printed or files.checksum(line) in failure.code for line in written)

    def scrub_variables(self, lines: list[str], beside: Callable[[list[str], str], str]) -> None:
        """`export P=hunter2` looks harmless until one of the lines, or another change, gives `$P` as a password."""
        commands = {n: change for n, change in enumerate(self._changes) if change.kind == changes.COMMAND}
        uses = [line for line in dict.fromkeys([*lines, *(c.text for c in commands.values())]) if "$" in line]
        for n, change in commands.items():
            using = [line for line in uses for name in re.findall(r"(\w+)=", change.text) if _uses(line, name)]
            if using:
                self._changes[n] = change._replace(text=beside(list(dict.fromkeys(using)), change.text))

    def note_look_at_git(self) -> None:
        self._state["asked_git_at"] = self.now

    def save(self, keep_after: int) -> None:
        self._state["changes"] = [list(change) for change in self._changes if change.number > keep_after]
        self._state["changes_made"] = self.now


class ChangeReader:
    """Finds what a command line changed: from its parts and, where there is a work tree, from git."""

    def __init__(self, state: dict[str, Any], activity: Activity, root: str, clean: Clean) -> None:
        self._state, self._activity, self._root, self._clean = state, activity, root, clean

    def of_edit(self, edit: Edit) -> Change:
        if edit.action == "write" and (known := self._rewritten(edit.path, edit.diff.replace("\n+", "\n")[1:])):
            return known
        # The work may be in another work tree than the one in which the conversation started.
        root = self._root
        if os.path.isabs(edit.path) and not edit.path.startswith(root):
            root = str(project_root(edit.path))
        return changes.of_edit(edit, root, self._clean)

    def of_parts(self, parts: list[Part], raw_parts: list[Part], cwd: str) -> list[list[Change]]:
        """For each scrubbed part, its changes. `raw_parts` still have their here-documents."""
        written = [part for part in raw_parts if part.heredoc and roles.written(part)]
        bodies = {files.relative(roles.written(part)[0], self._root): part for part in written}
        found = []
        for position, part in enumerate(parts):
            made = changes.of_part(parts, position, is_scratch=self.is_scratch(part))
            if "<<" in part.text and goals.script(part) == "-" and not any(map(roles.script_writes, raw_parts)):
                made = []
            raw_part = raw_parts[position] if len(parts) == len(raw_parts) else part  # Scrubbing may change the parse.
            made = [self._with_folder(change, part, raw_part, cwd) for change in made]
            found.append([self._with_body(change, bodies.get(change.path), cwd) for change in made])
        return found

    def from_git(self, tree: "WorkTree", parts: list[Part]) -> list[Edit]:
        """The edits since the last look. What an installer, a formatter or git itself changed is that command's."""
        edits, self._state["tree"] = tree.compare(self._state.get("tree"))
        tools = [part for part in roles.having(parts, roles.CHANGE) if not re.match(PLAIN_EDITORS, part.plain)]
        by_hand = [part for part in parts if roles.written(part) or roles.script_writes(part) or self.is_scratch(part)]
        if any(part.program == "git" for part in tools):
            self._state["tree"] = tree.compare(None)[1]  # It may have moved to another commit.
            return []
        installs = [part for part in tools if goals.packages(part) is not None]
        if not by_hand and tools != installs:
            return []
        installed = [goals.package_name(name) for part in installs for name in goals.packages(part) or ()]
        is_formatted = any(map(roles.reformats, tools))

        def is_the_agents(edit: Edit) -> bool:
            is_named = any(_has_name(part, file_name(edit.path)) for part in by_hand)
            if files.is_manifest(edit.path) and installs:
                return bool(by_hand) and not any(f'"{name}"' in edit.diff for name in installed)
            if edit.action == "create" and parts:  # Builds and tests leave files behind.
                return is_named
            return not is_formatted or (is_named and not diffs.only_changes_layout(edit.diff))

        return list(filter(is_the_agents, edits))

    def is_scratch(self, part: Part) -> bool:
        """The part runs a throwaway script: one on the command line, or one that the conversation wrote."""
        if part.is_own_function:
            return True
        path = goals.script(part)
        if path in ("", "-") or roles.role(part) != roles.RUN:
            return path == "-"
        is_installed = "/bin/" in path
        return not is_installed and (files.is_scratch(files.relative(path, self._root)) or self._activity.created(path))

    def _with_folder(self, change: Change, part: Part, raw_part: Part, cwd: str) -> Change:
        folder = folder_of(raw_part, cwd or self._root)
        if folder != self._root and files.relative(raw_part.text, self._root) != raw_part.text:
            # Its absolute paths are now given from the root, and any others are not.
            is_mixed = not all(map(os.path.isabs, raw_part.operands))
            return Change(changes.UNSEEN, "") if is_mixed and may_destroy(part.text) else change
        # Only its line may have marked something in the folder's name as a secret.
        is_as_typed = part.folder.startswith(("$", "~")) or "[REDACTED" in part.folder
        return change._replace(folder=part.folder if is_as_typed else self._clean(folder))

    def _with_body(self, change: Change, writer: Part | None, cwd: str) -> Change:
        if writer is None or change.text or files.is_secret(change.path):
            return change
        path = os.path.join(folder_of(writer, cwd), roles.written(writer)[0])
        if ">>" not in writer.text and (rewritten := self._rewritten(path, writer.heredoc)):
            return rewritten
        lines = writer.heredoc.splitlines()
        is_shown = files.is_settings(path) or len(lines) <= MAX_WHOLE_FILE_LINES
        return self._added(path, lines) if is_shown else change

    def _rewritten(self, path: str, contents: str) -> Change | None:
        lines = self._activity.new_lines(path, contents)
        return None if not lines else self._added(path, lines)

    def _added(self, path: str, lines: list[str]) -> Change:
        return changes.of_edit(Edit(path, "\n".join(f"+{line}" for line in lines)), self._root, self._clean)


def _uses(line: str, variable: str) -> bool:
    return f"${variable}" in line or f"${{{variable}" in line


def _is_among(change: Change, reported: list[Change]) -> bool:
    same_file = [known for known in reported if known.path == change.path]
    if change.kind == changes.DELETE or not change.text:
        return any(known.kind == change.kind for known in same_file)
    pieces = {line.strip() for known in same_file for line in known.lines("+-")} - {""}
    lines = [line for line in change.lines("+") or change.lines("-") if line.strip()]
    # Some agents report only the replaced part of a line.
    return bool(pieces) and all(any(piece in line for piece in pieces) for line in lines)


def _has_name(part: Part, name: str) -> bool:
    """The program `shop`, which a build leaves behind, is not named by "shop.c"."""
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\.?\w)", f"{part.text}\n{part.heredoc}"))


def with_git_edits(
    by_part: list[list[Change]], edits: list[Change], failed_at: int
) -> tuple[list[Change], list[list[Change]]]:
    """Git's diffs take the place of the scripts and `sed` commands that made them.

    If nothing on the line made them, they were made before it, and are returned first. `failed_at` is the position of
    the line's first failure. Git cannot tell what was edited before it and what after, so those later commands stay.
    """
    paths = {edit.path for edit in edits}

    def is_shown_by_git(change: Change) -> bool:
        is_same_file = any(path == change.path or path.endswith(f"/{change.path}") for path in paths)
        is_many_files = not change.path or bool(re.search(r"[*?[{$]", change.path))
        is_edit = change.kind in (changes.SHELL_EDIT, changes.EDIT) and (is_same_file or is_many_files)
        return change.kind == changes.UNSEEN or (is_edit and bool(edits))

    first = next((n for n, made in enumerate(by_part) if any(map(is_shown_by_git, made))), None)
    if first is None:
        return edits, by_part
    end = failed_at if edits and first < failed_at else len(by_part)
    kept = [[change for change in made if not is_shown_by_git(change)] for made in by_part[:end]]
    kept[first] += edits
    return [], kept + by_part[end:]
