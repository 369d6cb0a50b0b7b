"""Whether a change could have cleared an error at all."""

import re

from borg.capture import changes, diffs, evasions, files, goals, roles, symptoms
from borg.capture.changes import Change, sets_up
from borg.capture.companions import changed_names
from borg.capture.episode import Episode
from borg.capture.evidence import (
    STRONG,
    bearing,
    bears_on_error,
    has_file_name,
    is_in_another_test,
    is_named_exactly,
    names_file,
)
from borg.capture.packages import PYTHON_MANIFEST, installed_packages
from borg.capture.shell import file_name
from borg.capture.symptoms import shows

MAX_CALLS_UNEXPLAINED = 12  # Beyond this, a change must bear on the error, or set something up, to be believed.
# A comment or a print, but not "#include", "#!" or "#[derive]".
IDLE_LINE = r"\s*(?:# |// |print\(|console\.\w+\(|fmt\.Print|e?println!|dbg!|System\.out\.|log(?:ger|ging)?\.)"
# Words in a command of unknown effect which say that it only looks, or that it prepares something.
LOOKS = r"\b(?:status|check|info|show|list|health|logs?|diag\w*|doctor|inspect|ping|version|verify|noout)\b"
PREPARES = (
    r"(?i)build|bundle|compile|gen|migrat|set-?up|install|init|bootstrap|configure|start|serve|seed|clean|sync|login"
    r"|auth|trust|\bc?make\b|\bload|fixture|reset|prepare|download|proto"
)
LACKS_A_PART = rf"No such file|{symptoms.UNKNOWN_TO_COMPILER}"  # which another build may supply
INSTALLS_FIRST = r"\b(?:uv|tox|nox|hatch|pdm|pixi|pre-commit|make|just|docker|setup\.py)\b|\.sh\b"


def may_matter(change: Change, episode: Episode, made: list[Change]) -> bool:
    if change.kind == changes.UNSEEN or change.failed or is_out_of_reach(change, episode):
        return False
    if change.kind in changes.FILE_KINDS:
        if not _edit_may_matter(change, episode):
            return False
        return not (_is_idle_pin(change, episode, made) or _is_for_an_assertion(change, episode, made))
    is_alone = len(made) <= 2 and all(other.kind == changes.COMMAND for other in made)
    return command_may_matter(change, episode, is_alone)


def is_out_of_reach(change: Change, episode: Episode) -> bool:
    """The change is to something that the failing code never read."""
    if _is_in_test_that_did_not_run(change, episode):
        return bearing(change, episode) < STRONG
    removed = [word for part in change.parts if part.program == "rm" for word in part.operands]
    if removed and all(files.is_scratch(path) and not names_file(episode, path) for path in removed):
        return episode.is_at_run_time and not bears_on_error(change, episode)
    paths = [change.path] if change.path else removed
    return bool(paths) and all(_is_for_another_tool(path, change.scope, episode) for path in paths)


def _is_in_test_that_did_not_run(change: Change, episode: Episode) -> bool:
    """Other tests failed, or the tests could not even be imported."""
    is_too_late = change.is_in_tests and change.scope and shows(symptoms.BAD_IMPORT_AT_LOAD, episode.error)
    return bool(is_too_late and not _follows_import(change, episode)) or is_in_another_test(change, episode)


def _follows_import(edit: Change, episode: Episode) -> bool:
    """It stops using a name that the file no longer imports."""
    at_top = [other for other in episode.changes if other.path == edit.path and not other.scope]
    return any(changed_names(edit) & changed_names(other) for other in at_top if bearing(other, episode) == STRONG)


def _is_for_another_tool(path: str, scope: str, episode: Episode) -> bool:
    if names_file(episode, path) and not scope:
        return False
    if re.match(r"tox|testenv", scope) and file_name(path) == "tox.ini":
        return not re.search(INSTALLS_FIRST, episode.command)
    if files.is_lint_settings(path) or (files.is_settings(path) and re.search(files.LINT_SETTINGS, scope)):
        return episode.is_at_run_time and episode.goal not in (goals.LINT, goals.FORMAT)
    is_about_code = episode.is_at_run_time or episode.goal in (goals.TEST, goals.INSTALL, goals.TYPECHECK, goals.BUILD)
    return files.is_housekeeping(path) and is_about_code and not names_file(episode, path)


def _is_for_an_assertion(edit: Change, episode: Episode, made: list[Change]) -> bool:
    """An exception's fix must not carry the new expectation of an assertion that failed beside it or after it."""
    if episode.is_assertion or edit.kind != changes.EDIT or not evasions.rewrites_expectation(edit, True):
        return False
    # A line below the start of an assertion may as well compute its arguments.
    is_argument = not any(re.match(evasions.ASSERTION_LINE, line) for line in edit.lines("-"))
    if is_named_exactly(edit, episode) or (is_argument and bearing(edit, episode) == STRONG):
        return False
    others = [other for other in made if other.path and not evasions.rewrites_expectation(other, True)]
    return any(bearing(other, episode) == STRONG for other in others)


def _is_idle_pin(edit: Change, episode: Episode, made: list[Change]) -> bool:
    """A new version in a manifest changes nothing until it is installed, unless the failing command installs it."""
    if not re.search(PYTHON_MANIFEST, edit.path) or not installed_packages(edit) or episode.goal == goals.INSTALL:
        return False
    if any(line.startswith("[") for line in edit.lines("+")):  # A new section holds more than a version.
        return False
    if made == [edit] and bearing(edit, episode) == STRONG:  # No other cure was tried, so something installed it.
        return False
    may_install = re.search(INSTALLS_FIRST, f"{episode.command} {episode.correction}")
    later = [part for change in made if change.number > edit.number for part in change.parts]
    is_installed = any(goals.goal_of(part) == goals.INSTALL or re.search(INSTALLS_FIRST, part.plain) for part in later)
    return not (may_install or is_installed or names_file(episode, edit.path))


def _edit_may_matter(edit: Change, episode: Episode) -> bool:
    is_named = names_file(episode, edit.path)
    has_run = episode.wording and episode.goal == goals.TEST and not shows(symptoms.NATIVE_COMPILER, episode.error)
    in_tests = shows(symptoms.TEST_RUN, episode.error) or bool(has_run)
    if edit.kind == changes.EDIT and edit.text and not edit.text.strip("+- \t\n"):
        return episode.goal in (goals.LINT, goals.FORMAT)
    if episode.is_at_run_time and (diffs.only_changes_spaces(edit) or _only_adds_tests(edit)):
        return False
    if edit.lines("+") and not edit.lines("-") and all(re.match(IDLE_LINE, line) for line in edit.lines("+")):
        return not (in_tests or episode.is_scratch or episode.goal == goals.INSTALL)
    missing = symptoms.missing_program(episode.headline)
    if missing and missing == episode.command.partition(" ")[0] == file_name(missing):  # No file puts it on the PATH.
        return symptoms.mentions(edit.text, missing) and files.is_settings(edit.path)
    if files.is_manifest(edit.path) and edit.lines("+-") and all(" :: " in line for line in edit.lines("+-")):
        return episode.goal in (goals.INSTALL, goals.BUILD)  # Only a packager reads a Python project's classifiers.
    if files.is_code(edit.path) and shows(symptoms.UNRESOLVED, episode.error):
        return is_named
    if files.is_prose(edit.path):  # A document may be run as a test, but other tests do not read it.
        return is_named and (not in_tests or has_file_name(episode.error, edit.path))
    is_new_beside_project = (
        edit.kind == changes.EDIT and re.fullmatch(r"\.\./[^/]+", edit.path) and not edit.lines("- ")
    )
    is_scratch = files.is_scratch(edit.path) or (is_new_beside_project and files.is_code(edit.path))
    return is_named or episode.is_scratch or not is_scratch


def _only_adds_tests(edit: Change) -> bool:
    """An agent often writes a test for its fix, and that test cannot have cured the others."""
    added = [line for line in edit.lines("+") if not line.lstrip().startswith(("@", "#", "//"))]
    if edit.lines("-") or not added or not edit.is_in_tests:
        return False
    indent = min(len(line) - len(line.lstrip()) for line in added)
    outermost = [line for line in added if not line[indent].isspace() and re.search(r"\w", line)]
    return bool(outermost) and all(re.match(evasions.TEST_LINE, line) for line in outermost)


def without_idle_lines(change: Change) -> Change:
    """An agent thinks aloud in the comments of its throwaway scripts."""
    lines = [line for line in change.text.split("\n") if not re.match(IDLE_LINE, line[1:])]
    return change._replace(text="\n".join(lines)) if change.kind == changes.EDIT else change


def command_may_matter(change: Change, episode: Episode, is_alone: bool) -> bool:
    part = change.parts[-1]
    # `git fetch URL` between two attempts at `git fetch origin` is a way round the error.
    if part.program == "git" and " ".join(part.plain.split()[:2]) in episode.command:
        return change.text in episode.error
    missing = symptoms.missing_program(episode.headline)
    is_missing = part.path == missing and all(map(goals.is_setting, part.prefix))
    # The program was started another way in the end. So it never ran as typed, and no removal supplied it.
    if missing and episode.correction and (is_missing or part.program == "rm"):
        return False
    if roles.reformats(part):
        return episode.goal in (goals.LINT, goals.FORMAT)
    objects_to_source = shows(symptoms.NATIVE_COMPILER, episode.error) and not re.search(LACKS_A_PART, episode.error)
    if objects_to_source and goals.goal_of(part) == goals.BUILD and not goals.configures(part):
        return False  # To compile it another way is a closer look.
    if objects_to_source and part.program == "cp":  # Agents keep the old program, to compare the new one with it.
        return any(files.is_native_source(path) or files.is_settings(path) for path in part.operands[-1:])
    # To run the very program that the error names is most often a closer look at it.
    is_rerun = roles.role(part) == roles.RUN and not is_alone and bearing(change, episode) < STRONG
    if bears_on_error(change, episode) and not (is_rerun or re.search(LOOKS, part.plain)):
        return True
    if episode.calls > MAX_CALLS_UNEXPLAINED:
        return sets_up(change) and not (episode.wrote_code and shows(symptoms.ASSERTION, episode.error))
    if part.program in ("mkdir", "touch", "cp", "mv"):  # These cure only an error about something that is absent.
        is_absent = part.program != "mkdir" or shows(symptoms.MISSING, episode.error)
        return is_absent and _is_steady(episode) and not all(files.is_scratch(word) for word in part.operands[-1:])
    if part.program == "git":
        is_git_error = episode.command.startswith("git ")
        return is_git_error or bool(re.match(r"git (?:config|submodule|lfs|tag|fetch|apply)", change.text))
    if roles.role(part) != roles.RUN:
        return True
    if re.search(LOOKS, " ".join(word for word in part.words if word == part.path or not goals.is_file(word))):
        return False
    # An error that would not go by itself was cured by the one thing that was done, or by a server that was started.
    may_be_server = shows(symptoms.NO_SERVER, episode.error)
    return bool(re.search(PREPARES, part.plain)) or (is_alone and _is_steady(episode)) or may_be_server


def _is_steady(episode: Episode) -> bool:
    """Unlike a failing test or a timeout, it comes back each time until something changes."""
    if shows(symptoms.TRANSIENT, episode.headline):
        return False
    return symptoms.is_environmental(episode.error) or not shows(symptoms.TEST_RUN, episode.error)
