"""The changes that a fix needs besides those that the error names, such as the install after a new pin."""

import re

from borg.capture import changes, files, goals, scopes, symptoms
from borg.capture.changes import Change, makes_or_enters_venv, sets_up
from borg.capture.evidence import installed_packages
from borg.capture.shell import file_name

MAX_EDITS_FOR_ONE_PURPOSE = 5
PLUGIN_PREFIX = r"^\w+-(?:plugin|preset|config)-"  # Settings name a plugin without it.
COINED_NAME = r"[A-Z\d]+(?:_+[A-Z\d]+)+"  # such as a macro or a setting, which no two edits bring in by chance


def with_companions(named: list[Change], possible: list[Change]) -> list[Change]:
    """The named changes, with those that they need or that belong with them."""
    has_pin = any(files.is_manifest(change.path) for change in named)
    has_lock_edit = any(re.search(r"[.-]lock\b", change.path) for change in named)
    has_commands = has_pin or any(change.kind == changes.COMMAND for change in named)
    has_bare_install = any(map(_installs_from_manifest, named))
    # `git config user.name` belongs with `git config user.email`.
    verbs = {
        tuple(change.text.split()[:2]) for change in named if change.kind == changes.COMMAND and not sets_up(change)
    }
    packages = {name for change in named for name in installed_packages(change)}
    # What a build or a configure step does depends on the settings that were edited for it.
    has_build_step = any(goals.goal_of(part) == goals.BUILD for change in named for part in change.parts)

    edited = {change.path for change in named if not files.is_manifest(change.path)}
    written = "\n".join(line for change in possible if change.path in edited for line in change.lines("+"))

    def belongs(change: Change) -> bool:
        if any(symptoms.mentions(written, re.sub(PLUGIN_PREFIX, "", name)) for name in _added_packages(change)):
            return True
        is_new_file = change.kind == changes.EDIT and not (change.lines("- ") or change.scope)
        if is_new_file and any(file_name(change.path) in edit.text for edit in named if edit.path != change.path):
            return True
        if change.kind in changes.FILE_KINDS:
            is_script = change.scope == "scripts" and any(name.replace("-", "") in change.text for name in packages)
            is_option = (
                is_script
                or change.scope in packages
                or (not files.is_manifest(change.path) and any(n in change.text for n in packages))
            )
            is_input = files.is_manifest(change.path) if has_bare_install else has_build_step
            return _goes_with(change, named, possible) or is_option or (is_input and files.is_settings(change.path))
        is_removal = any(map(goals.removes_packages, change.parts)) and bool(packages)
        is_same_verb = tuple(change.text.split()[:2]) in verbs
        return (
            (has_commands and makes_or_enters_venv(change))
            or is_removal
            or is_same_verb
            or (has_pin and _installs_from_manifest(change))
            or (has_lock_edit and sets_up(change))
        )

    found = [change for change in possible if change in named or belongs(change)]
    # The edits of one function are one change, however git has cut them into hunks.
    functions = {(edit.path, edit.scope) for edit in found if edit.scope and not scopes.has_sections(edit.path)}
    return [change for change in possible if change in found or (change.path, change.scope) in functions]


def _added_packages(change: Change) -> list[str]:
    """What the change installs, or adds to a manifest with or without a version."""
    if not files.is_manifest(change.path):
        return installed_packages(change)
    return [*installed_packages(change), *re.findall(r"""(?m)^\+\s*['"]([\w.-]+)['"],?$""", change.text)]


def _goes_with(edit: Change, named: list[Change], possible: list[Change]) -> bool:
    """It defines or shares a name that a named edit brings in.

    Within one file any shared name will do. Where functions are not known, a few edits of one file are one fix.
    """
    used = {name for change in named for name in _names(change, "+") - _names(change, "-")}
    if not used.isdisjoint(scopes.defined_names(edit.lines("+")) - scopes.defined_names(edit.lines("-"))):
        return True
    if any(re.fullmatch(COINED_NAME, name) for name in used & (_names(edit, "+") - _names(edit, "-"))):
        return True
    in_same_file = [change for change in named if change.path == edit.path]
    is_few = sum(change.path == edit.path for change in possible) <= MAX_EDITS_FOR_ONE_PURPOSE
    return any(
        _changed_names(edit) & _changed_names(change) or (is_few and not (edit.scope and change.scope))
        for change in in_same_file
    )


def _changed_names(edit: Change) -> set[str]:
    return _names(edit, "-") ^ _names(edit, "+")


def _names(edit: Change, mark: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w{3,}", " ".join(edit.lines(mark)))) - symptoms.COMMON_WORDS


def _installs_from_manifest(change: Change) -> bool:
    named = [goals.packages(part) for part in change.parts]
    return any(names is not None and (not names or any(map(goals.is_local, names))) for names in named)
