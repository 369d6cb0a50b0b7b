"""The changes that a fix needs besides those that the error names, such as the install after a new pin."""

import re
from typing import NamedTuple

from borg.capture import changes, diffs, files, goals, scopes, symptoms
from borg.capture.changes import Change, makes_or_enters_venv, sets_up
from borg.capture.episode import Episode
from borg.capture.evidence import has_file_name
from borg.capture.packages import installed_packages, uninstalls

MAX_EDITS_FOR_ONE_PURPOSE = 5
MIN_MOVED_LINE = 12
PLUGIN_PREFIX = r"^\w+-(?:plugin|preset|config)-"  # Settings name a plugin without it.
COINED_NAME = r"[A-Z\d]+(?:_+[A-Z\d]+)+"  # such as a macro or a setting, which no two edits bring in by chance
LOCK_FILE = r"[.-]lock\b"


class _Fix(NamedTuple):
    named: list[Change]  # by the error
    possible: list[Change]  # all that could have helped
    has_other_errors: bool  # for which some of those were made
    correction: str  # the command that worked, if it was another than the one that failed

    @property
    def packages(self) -> set[str]:
        return {name for change in self.named for name in installed_packages(change)}

    @property
    def has_pin(self) -> bool:
        return any(files.is_manifest(change.path) for change in self.named)


def with_companions(named: list[Change], possible: list[Change], episode: Episode) -> list[Change]:
    """The named changes, with those that they need or that belong with them."""
    fix = _Fix(named, possible, has_other_errors=bool(episode.beside), correction=episode.correction)
    found = [
        change
        for change in possible
        if change in named
        or any(rule(change, fix) for rule in (COMMAND_RULES if change.kind == changes.COMMAND else EDIT_RULES))
    ]
    # The edits of one function are one change, however git has cut them into hunks.
    functions = {(edit.path, edit.scope) for edit in found if edit.scope and not scopes.has_sections(edit.path)}
    found = [change for change in possible if change in found or (change.path, change.scope) in functions]
    # A companion may call a new helper in its turn.
    whole = fix._replace(named=found)
    return [change for change in possible if change in found or (change.path and _supplies_new_name(change, whole))]


def _adds_package_in_use(change: Change, fix: _Fix) -> bool:
    """It installs or declares a package that the edited files now refer to."""
    added = installed_packages(change)
    if files.is_manifest(change.path):
        added += re.findall(r"""(?m)^\+\s*['"]([\w.-]+)['"],?$""", change.text)  # These have no version.
    edited = {edit.path for edit in fix.named if not files.is_manifest(edit.path)} if added else set()
    written = "\n".join(line for edit in fix.possible if edit.path in edited for line in edit.lines("+"))
    written += " ".join(other.text for other in fix.named if "scripts." in other.text)  # as `npm pkg set` writes them
    return any(symptoms.mentions(written, re.sub(PLUGIN_PREFIX, "", name)) for name in added)


def _is_in_use(edit: Change, fix: _Fix) -> bool:
    """A named command runs or reads the edited file, or a named edit refers to the new one."""
    others = [other for other in fix.named if other.path != edit.path]
    users = others if edit.is_new_file else [other for other in others if other.kind == changes.COMMAND]
    return any(has_file_name(other.text, edit.path) for other in users)


def _declares_same_package(edit: Change, fix: _Fix) -> bool:
    """A project may list its dependencies twice, and only one of the lists is what gets installed."""
    pinned = {name for change in fix.named if change.path != edit.path for name in installed_packages(change)}
    changed = "\n".join(edit.lines("+-"))
    return fix.has_pin and files.is_manifest(edit.path) and any(symptoms.mentions(changed, name) for name in pinned)


def _configures_package(edit: Change, fix: _Fix) -> bool:
    """A package that was upgraded often wants other options."""
    if edit.scope == "scripts":
        return any(name.replace("-", "") in edit.text for name in fix.packages)
    is_mentioned = not files.is_manifest(edit.path) and any(name in edit.text for name in fix.packages)
    return is_mentioned or edit.scope in fix.packages


def _is_input_of_command(edit: Change, fix: _Fix) -> bool:
    """What a bare install or a build step does depends on the settings that were edited for it."""
    if any(map(_installs_from_manifest, fix.named)):
        return files.is_manifest(edit.path)
    has_build_step = any(goals.goal_of(part) == goals.BUILD for change in fix.named for part in change.parts)
    return has_build_step and files.is_settings(edit.path)


def _supplies_new_name(edit: Change, fix: _Fix) -> bool:
    """It defines a name that a named edit brings in, or brings in the same coined name."""
    used = {name for change in fix.named for name in _words(change, "+") - _words(change, "-")}
    defined = scopes.defined_names(edit.lines("+")) - scopes.defined_names(edit.lines("-"))
    coined = {name for name in _words(edit, "+") - _words(edit, "-") if re.fullmatch(COINED_NAME, name)}
    return not used.isdisjoint(defined | coined)


def _completes_move(edit: Change, fix: _Fix) -> bool:
    """It adds a line that a named edit takes out of another file, as when a definition leaves a header."""
    removed = {line.strip() for other in fix.named if other.path != edit.path for line in other.lines("-")}
    return any(len(line.strip()) >= MIN_MOVED_LINE and line.strip() in removed for line in edit.lines("+"))


def _goes_with_edit_of_its_file(edit: Change, fix: _Fix) -> bool:
    """A few edits of one file, for one error, are one fix. So are those that bring in or drop one name."""
    is_few = sum(change.path == edit.path for change in fix.possible) <= MAX_EDITS_FOR_ONE_PURPOSE
    in_same_file = [other for other in fix.named if other.path == edit.path]
    is_for_another = fix.has_other_errors and all(_is_unrelated_rewrite(edit, other) for other in in_same_file)
    return any((is_few and not is_for_another) or changed_names(edit) & changed_names(other) for other in in_same_file)


def _is_unrelated_rewrite(edit: Change, named: Change) -> bool:
    """It rewrites code outside the named edit's function, and has no name in common with it."""
    names = [set(re.findall(r"[A-Za-z_]\w{2,}", change.text)) for change in (edit, named)]
    return bool(edit.lines("-") and edit.lines("+") and named.scope) and names[0].isdisjoint(names[1])


def _is_same_replacement(edit: Change, fix: _Fix) -> bool:
    """One search and replace went through several files, and any of them may be the one that counts."""
    replacements = [diffs.swap(other) for other in fix.named if other.lines("-") and other.lines("+")]
    return diffs.swap(edit) in replacements


def _prepares_environment(command: Change, fix: _Fix) -> bool:
    has_commands = fix.has_pin or any(change.kind == changes.COMMAND for change in fix.named)
    makes_room = bool(fix.packages) and uninstalls(command)
    return makes_room or (has_commands and makes_or_enters_venv(command))


def _replaces_removed_package(command: Change, fix: _Fix) -> bool:
    """A tool was taken out, and this installs the one that ran in its place."""
    has_only_removals = bool(fix.named) and all(map(uninstalls, fix.named))
    return has_only_removals and any(symptoms.mentions(fix.correction, name) for name in installed_packages(command))


def _installs_pins(command: Change, fix: _Fix) -> bool:
    has_lock_edit = any(re.search(LOCK_FILE, change.path) for change in fix.named)
    return (fix.has_pin and _installs_from_manifest(command)) or (has_lock_edit and sets_up(command))


def _has_same_verb(command: Change, fix: _Fix) -> bool:
    """`git config user.name` belongs with `git config user.email`."""
    others = [change for change in fix.named if change.kind == changes.COMMAND and not sets_up(change)]
    return any(command.text.split()[:2] == other.text.split()[:2] for other in others)


EDIT_RULES = (
    _goes_with_edit_of_its_file,
    _is_same_replacement,
    _supplies_new_name,
    _completes_move,
    _is_in_use,
    _declares_same_package,
    _adds_package_in_use,
    _configures_package,
    _is_input_of_command,
)
COMMAND_RULES = (_adds_package_in_use, _prepares_environment, _replaces_removed_package, _installs_pins, _has_same_verb)


def changed_names(edit: Change) -> set[str]:
    return _words(edit, "-") ^ _words(edit, "+")


def _words(edit: Change, mark: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w{3,}", " ".join(edit.lines(mark)))) - symptoms.COMMON_WORDS


def _installs_from_manifest(change: Change) -> bool:
    named = [goals.packages(part) for part in change.parts]
    return any(names is not None and (not names or any(map(goals.is_local, names))) for names in named)
