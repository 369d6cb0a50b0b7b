"""The changes that a step made, any of which may have fixed an error. Their text is scrubbed."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from borg.capture import files, goals, roles, scopes
from borg.capture.events import Edit
from borg.capture.removals import may_destroy, with_checked_variables
from borg.capture.shell import Part, parse, split_heredocs, without_loops

COMMAND = "command"
EDIT = "edit"  # `text` is a diff, or "" if it is not recorded
SHELL_EDIT = "shell edit"  # `text` is a command that edits the file, such as `sed -i`
DELETE = "delete"
UNSEEN = "unseen"  # a script of the agent's own, which may have changed anything
FILE_KINDS = (EDIT, SHELL_EDIT, DELETE)
ENCODED_LINE = r"(?m)^[-+ ]\s*[A-Za-z0-9+/]{60,}={0,2}$"
MAX_DIFF = 3000
MAX_COMMAND = 400
Clean = Callable[[str], str]
_parts_of = lru_cache(maxsize=512)(parse)  # Every rule asks for them.


class Change(NamedTuple):
    kind: str
    text: str
    path: str = ""
    failed: bool = False  # a command that itself failed
    number: int = 0  # its place in the conversation's timeline
    thread: str = ""  # the subagent that made it
    may_redo: bool = False  # as for an `Edit`
    scope: str = ""  # the function, test or section that it is in
    is_in_committed_code: bool = False  # as for an `Edit`
    folder: str = ""  # in which a command ran: absolute on the timeline, and from the project's root in an episode

    @property
    def parts(self) -> list[Part]:
        return _parts_of(self.text) if self.kind in (COMMAND, SHELL_EDIT) else []

    @property
    def shown(self) -> str:
        """A command as it can be run from the project's root, in a new shell."""
        text = with_checked_variables(self.text) if may_destroy(self.text) else self.text
        if not self.folder:
            return text
        folder = with_checked_variables(self.folder)
        return f"cd {folder} && {text}" if re.fullmatch(r"[\w./~${}:?@+-]+", folder) else f'cd "{folder}" && {text}'

    @property
    def is_in_tests(self) -> bool:
        """Some projects keep their tests beside the code, in one file."""
        return files.is_test(self.path) or bool(scopes.test_in(self.scope) and not files.is_settings(self.path))

    @property
    def is_new_file(self) -> bool:
        """As far as its diff shows: it only adds lines, with nothing around them."""
        return self.kind == EDIT and not (self.lines("- ") or self.scope)

    def lines(self, marks: str) -> list[str]:
        """The non-blank lines of its diff that start with one of the marks, without the mark."""
        lines = self.text.split("\n") if self.kind == EDIT else []
        return [line[1:] for line in lines if line[1:].strip() and line[0] in marks]


def of_edit(edit: Edit, root: str, clean: Clean) -> Change:
    path = clean(files.relative(edit.path, root))
    if edit.action == "delete":
        return Change(DELETE, "", path)
    # Part of a key or certificate has lost the lines by which the scrubber would know it.
    if files.is_secret(edit.path) or re.search(ENCODED_LINE, edit.diff) or len(edit.diff) > 10 * MAX_DIFF:
        return Change(EDIT, "", path)
    # Scrub rules that span lines, or start at one, must see the file's text without the diff's marks.
    lines = edit.diff.split("\n")
    bare = clean("\n".join(line[1:] for line in lines)).split("\n")
    if len(bare) != len(lines):
        return Change(EDIT, "", path)
    diff = clean("\n".join(line[:1] + text for line, text in zip(lines, bare, strict=True)))
    diff = diff if len(diff) <= MAX_DIFF else diff[:MAX_DIFF].rpartition("\n")[0]
    scope = scopes.scope_of(path, clean(edit.headings)) if edit.headings else ""
    return Change(EDIT, diff, path, may_redo=edit.may_redo, scope=scope, is_in_committed_code=edit.is_in_committed_code)


def of_part(parts: list[Part], position: int, *, is_scratch: bool) -> list[Change]:
    """What one part of a scrubbed line changed. `is_scratch`: it runs a throwaway script."""
    part, role = parts[position], roles.role(parts[position])
    if _stays_in_trial_folder(part, parts[:position]):
        return []
    text = _with_input(parts, position) if "xargs" in part.prefix else _with_condition(parts, position)
    if role == roles.WRITE:
        return [_written(part, text, path) for path in roles.written(part)]
    if role == roles.RUN and is_scratch:
        is_a_look = goals.script(part) == "-" and not roles.script_writes(part) and "<<" not in part.text
        return [] if is_a_look else [Change(UNSEEN, "")]
    if not _may_fix(part, role):
        return []
    return [Change(COMMAND, text) if len(text) <= MAX_COMMAND else Change(UNSEEN, "")]


def without_contents(command: str, parts: list[Part]) -> str:
    """The line without here-documents and loops, and without the text that it writes into secret files."""
    line = without_loops(split_heredocs(command)[0].replace("\\\n", " "))
    for part in parts:
        if secret := [path for path in roles.written(part) if files.is_secret(path)]:
            if part.text not in line:  # It was quoted inside another command, or split over lines.
                return f"echo … > {secret[0]}"
            line = line.replace(part.text, f"echo … > {secret[0]}")
    return line


def _stays_in_trial_folder(part: Part, earlier: list[Part]) -> bool:
    """It changes only a folder that `mktemp` made on its line."""
    made = [f"${name}" for other in earlier for name in re.findall(r"(\w+)=\"?\$\(mktemp", other.text)]
    if part.program == "rm" and part.operands and set(part.operands) <= set(made):
        return True
    is_inside = "mktemp" in part.folder or part.folder.partition("/")[0] in made
    installs_there = part.program in ("npm", "pnpm", "yarn", "bun") and {"-g", "global"}.isdisjoint(part.arguments)
    writes_there = any(not path.startswith(("/", "~", "$")) for path in roles.written(part))
    return is_inside and (installs_there or writes_there)


def _with_condition(parts: list[Part], position: int) -> str:
    """`cp .env.example .env` is safe only after the `[ -f .env ] ||` before it."""
    part = parts[position]
    is_tested = position > 0 and part.joint in ("&&", "||") and parts[position - 1].path in ("[", "[[", "test")
    may_overwrite = part.program in ("cp", "mv", "rm", "ln")
    return f"{parts[position - 1].text} {part.joint} {part.shown}" if is_tested and may_overwrite else part.shown


def _written(part: Part, text: str, path: str) -> Change:
    is_shown = not ("<<" in text or len(text) > MAX_COMMAND or part.program == "tee" or files.is_secret(path))
    return Change(SHELL_EDIT, part.text if part.writes else text, path) if is_shown else Change(EDIT, "", path)


def _may_fix(part: Part, role: str) -> bool:
    if role == roles.CONTEXT:
        return part.program not in ("cd", "pushd", "popd", "set", "")
    if part.program in ("curl", "wget"):
        return not {"-o", "-O"}.isdisjoint(part.arguments)
    removes_logs = part.program == "rm" and all(word.endswith((".log", ".out")) for word in part.operands)
    return role in (roles.CHANGE, roles.RUN) and not (removes_logs or goals.is_dry_run(part))


def _with_input(parts: list[Part], position: int) -> str:
    """`xargs kill` means nothing without the `lsof -ti:3000 |` before it."""
    start = position
    while start > 0 and parts[start].joint == "|":
        start -= 1
    return re.sub(r" 2>&1$", "", " | ".join(part.text for part in parts[start : position + 1]))


def before_and_after(made: list[Change], command: str, correction: str) -> list[tuple[str, str]]:
    """The old and the new text of each change, and of the failed command if it was corrected."""
    steps = [(command, correction)] if correction else []
    for change in made:
        added = "\n".join(change.lines("+")) if change.kind == EDIT else change.text
        steps.append(("\n".join(change.lines("-")), added))
    return steps


def sets_up(change: Change) -> bool:
    """It installs packages, makes an environment or changes the shell's."""
    return change.kind == COMMAND and any(map(_sets_up, change.parts))


def _sets_up(part: Part) -> bool:
    manages_packages = part.program in goals.PACKAGE_MANAGERS and roles.role(part) == roles.CHANGE
    return (manages_packages and not roles.reformats(part)) or roles.role(part) == roles.CONTEXT or makes_venv(part)


def placed(change: Change, root: str, failed_in: str) -> Change:
    """With its folder given from the project's root. A set-up needs none in `failed_in`, where its error was."""
    if not change.folder:
        return change
    folder = "" if change.folder in (root, ".") else files.relative(change.folder, root)
    is_for_any_folder = all(roles.role(part) == roles.CONTEXT or goals.declared_packages(part) for part in change.parts)
    is_implied = sets_up(change) and (is_for_any_folder or folder == failed_in)
    return change._replace(folder="" if is_implied else folder)


def makes_or_enters_venv(change: Change) -> bool:
    return any(makes_venv(part) or "activate" in part.text for part in change.parts)


def makes_venv(part: Part) -> bool:
    is_subcommand = part.program in goals.PACKAGE_MANAGERS and part.operands[:1] in (("venv",), ("create",))
    return is_subcommand or part.program in ("venv", "virtualenv")
