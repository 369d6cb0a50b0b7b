"""Whether a lesson is served outside its own project. Evidence decides, and without any it stays."""

from borg.capture import changes, files, goals, roles
from borg.capture.changes import Change
from borg.capture.episode import Episode
from borg.capture.explanation import Explanation
from borg.capture.packages import installed_packages, names_package, uninstalls
from borg.capture.symptoms import MISSING, shows
from borg.trace.fields import LessonKind

# What a linter enforces, which tests are broken and how a project is set up say nothing about another project.
MAY_BE_CONFIRMED_ELSEWHERE = (LessonKind.FIX, LessonKind.DETOUR)


def travels_at_once(episode: Episode, fix: Explanation) -> bool:
    """The whole fix is to install or pin packages, and the error itself names one of them.

    Most tracebacks name some package, so if code was edited as well, the error must say that it is missing.
    """
    if any(files.is_code(change.path) for change in fix.also) and not shows(MISSING, episode.headline):
        return False
    made = [*fix.needed, *([Change(changes.COMMAND, fix.correction)] if fix.correction else [])]
    has_pin = any(files.is_manifest(change.path) for change in made)
    installs = [change for change in made if not (has_pin and _only_reads_manifest(change))]
    return bool(installs) and all(_installs_what_is_named(change, episode) for change in installs)


def _only_reads_manifest(change: Change) -> bool:
    return change.kind == changes.COMMAND and not installed_packages(change) and _is_install(change)


def _is_install(change: Change) -> bool:
    return all(goals.packages(part) is not None and roles.role(part) == roles.CHANGE for part in change.parts)


def _installs_what_is_named(change: Change, episode: Episode) -> bool:
    names = installed_packages(change)
    if change.kind == changes.COMMAND:
        is_local = any(goals.is_local(word) for part in change.parts for word in goals.packages(part) or ())
        if is_local or not _is_install(change) or uninstalls(change):
            return False
    return bool(names) and all(names_package(episode, name) for name in names)
