"""The packages that a change installs or pins, and whether an error is about them."""

import re

from borg.capture import changes, files, goals, symptoms
from borg.capture.changes import Change
from borg.capture.episode import Episode
from borg.capture.symptoms import shows

PYTHON_MANIFEST = r"(?:setup\.py|setup\.cfg|pyproject\.toml|\.txt|\.in)$"
# werkzeug<3    "jest": "^29.0.0"    serde = { version = "1" }    example.org/uuid v1.6.0
PIN = r"""([A-Za-z@][\w.@/-]*)(?:\[\w+\])?"? ?(?:(?:[<>=~!]+|:) ?(?:\{ version = )?"?[=^~<>]*| v)\d"""
UPPER_BOUND = r"""<|[=~!]=|["'][\^~\d]"""


def changes_named_package(change: Change, episode: Episode) -> bool:
    """It adds, removes or replaces a package that the error names, or the program that failed."""
    if not (names := _replaced_packages(change, episode)):
        return False
    # A runner that reports a failing test has done its own job.
    has_run_tests = shows(symptoms.TEST_RUN, episode.error) and not episode.has_stopped_tests
    programs = set() if has_run_tests else episode.programs
    return any(name in programs or names_package(episode, name) for name in names)


def installed_packages(change: Change) -> list[str]:
    """The packages that the change installs by name, or pins in a manifest."""
    if change.kind == changes.COMMAND:
        return [goals.package_name(word) for part in change.parts for word in goals.declared_packages(part)]
    if not files.is_manifest(change.path):
        return []
    if change.kind == changes.EDIT and change.path.endswith((".txt", ".in")):  # Each line is one requirement.
        before, after = ({line.strip() for line in change.lines(mark)} for mark in "-+")
        return sorted({goals.package_name(line) for line in before ^ after if re.match(r"[A-Za-z]", line)})
    text = "\n".join(change.lines("+")) or " ".join(word for part in change.parts for word in part.operands)
    pins = re.findall(PIN, text)
    names = [name.removeprefix("s/").rpartition("/")[2] if change.parts else name for name in pins]
    return list(dict.fromkeys(goals.package_name(name) for name in names if name not in ("version", "edition")))


def uninstalls(change: Change) -> bool:
    return any(map(goals.removes_packages, change.parts))


def names_package(episode: Episode, name: str) -> bool:
    """The error names the package, or misses a module that it plainly provides: "yaml" for "pyyaml"."""
    if len(name) > 2 and any(
        symptoms.mentions(error, name) for error in (episode.error, *episode.other_views.values())
    ):
        return True
    if f"-packages/{name}/" in episode.error or name == symptoms.missing_program(episode.headline):
        return True
    if not shows(symptoms.MISSING, episode.headline):
        return False
    quoted = re.findall(r"""['"`]([\w@/-]{3,})[\w./]*['"`]""", episode.headline)
    quoted += re.findall(r"Package ([\w-]{3,})", episode.headline)
    quoted += re.findall(r"([\w-]{3,})\.h(?:pp)?: No such file", episode.headline)
    missed = [*quoted, symptoms.missing_program(episode.headline)]
    return any(len(word) > 2 and word.lower().replace("_", "-") in name for word in missed)


def _replaced_packages(change: Change, episode: Episode) -> list[str]:
    """Without those that a manifest only lists, or gives a higher minimum, as agents do once a port is done.

    An environment that already has such a package stays as it is. An error about its interface may show that it is old.
    """
    names = installed_packages(change)
    may_be_too_old = episode.goal == goals.INSTALL or shows(symptoms.CHANGED_INTERFACE, episode.headline)
    if may_be_too_old or change.kind != changes.EDIT or not re.search(PYTHON_MANIFEST, change.path):
        return names

    def is_only_noted(name: str) -> bool:
        before, after = ([line for line in change.lines(mark) if symptoms.mentions(line, name)] for mark in "-+")
        is_supplied = not before and shows(symptoms.MISSING, episode.headline)
        return bool(after) and not is_supplied and not re.search(UPPER_BOUND, " ".join([*before, *after]))

    return [name for name in names if not is_only_noted(name)]
