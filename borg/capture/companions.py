"""The changes that a fix needs besides those that the error names, such as the install after a new pin."""

import re

from borg.capture import changes, files, goals, symptoms
from borg.capture.changes import Change, makes_or_enters_venv, sets_up
from borg.capture.evidence import installed_packages

MAX_EDITS_FOR_ONE_PURPOSE = 5


def with_companions(named: list[Change], possible: list[Change]) -> list[Change]:
    """The named changes, with those that they need or that belong with them."""
    has_pin = any(files.is_manifest(change.path) for change in named)
    has_commands = has_pin or any(change.kind == changes.COMMAND for change in named)
    has_bare_install = any(map(_installs_from_manifest, named))
    # `git config user.name` belongs with `git config user.email`.
    verbs = {
        tuple(change.text.split()[:2]) for change in named if change.kind == changes.COMMAND and not sets_up(change)
    }
    packages = {name for change in named for name in installed_packages(change)}
    # What a build or a configure step does depends on the settings that were edited for it.
    has_build_step = any(goals.goal_of(part) == goals.BUILD for change in named for part in change.parts)

    written = "\n".join(line for change in named if not files.is_manifest(change.path) for line in change.lines("+"))

    def belongs(change: Change) -> bool:
        if any(symptoms.mentions(written, name) for name in _added_packages(change)):
            return True
        if change.kind in changes.FILE_KINDS:
            is_option = not files.is_manifest(change.path) and any(name in change.text for name in packages)
            is_input = files.is_manifest(change.path) if has_bare_install else has_build_step
            return _goes_with(change, named, possible) or is_option or (is_input and files.is_settings(change.path))
        is_removal = any(map(goals.removes_packages, change.parts)) and bool(packages)
        is_same_verb = tuple(change.text.split()[:2]) in verbs
        return (
            (has_commands and makes_or_enters_venv(change))
            or is_removal
            or is_same_verb
            or (has_pin and _installs_from_manifest(change))
        )

    return [change for change in possible if change in named or belongs(change)]


def _added_packages(change: Change) -> list[str]:
    """What the change installs, or adds to a manifest with or without a version."""
    if not files.is_manifest(change.path):
        return installed_packages(change)
    return [*installed_packages(change), *re.findall(r"""(?m)^\+\s*['"]([\w.-]+)['"],?$""", change.text)]


def _goes_with(edit: Change, named: list[Change], possible: list[Change]) -> bool:
    """A few edits of one file are one fix. Of many, those are that bring in or drop the same names, as imports do."""
    in_same_file = [change for change in named if change.path == edit.path]
    if sum(change.path == edit.path for change in possible) <= MAX_EDITS_FOR_ONE_PURPOSE:
        return bool(in_same_file)
    return any(_changed_names(edit) & _changed_names(change) for change in in_same_file)


def _changed_names(edit: Change) -> set[str]:
    before, after = (set(re.findall(r"[A-Za-z_]\w{3,}", " ".join(edit.lines(mark)))) for mark in "-+")
    return (before ^ after) - symptoms.COMMON_WORDS


def _installs_from_manifest(change: Change) -> bool:
    named = [goals.packages(part) for part in change.parts]
    return any(names is not None and (not names or any(map(goals.is_local, names))) for names in named)
