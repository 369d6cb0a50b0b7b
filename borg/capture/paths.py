"""Wrongly guessed paths, and the paths that were meant."""

import posixpath
import re
from collections.abc import Sequence

from borg.capture.shell import Part

COMPLAINT = "No such file"  # as every viewer words it
NOT_THERE = r"(?i)no such file|(?:file|path|directory) (?:or directory )?(?:does not exist|not found)|can't open file"
PATH_ARGUMENTS = ("file_path", "path", "absolute_path", "filePath", "dir_path", "target_file", "notebook_path")
# Every folder may have its own, so the name alone does not make two paths the same file.
COMMON_NAMES = (
    r"(?i)(?:index|main|mod|lib|__init__|readme|package|tsconfig|types|utils|config|skill|src|tests?|cmakelists"
    r"|makefile|conftest)\b"
)
SIMILAR = 0.85


def normalised(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/")) if path else ""


def missing_in_command(parts: Sequence[Part], log: str) -> tuple[str, str]:
    """A path on the command line that the log says is not there, and the line that says so."""
    named = [word for part in parts for word in (part.path, *part.operands) if _is_path(word)]
    for line in log.split("\n")[:400]:
        if re.search(NOT_THERE, line):
            for word in named:
                if re.search(rf"""(?:^|[\s'"`/]){re.escape(word)}(?:$|[\s'"`:])""", line):
                    return normalised(word), line.strip()
    return "", ""


def missing_in_tool(arguments: dict[str, str], error: str) -> str:
    is_missing = re.search(NOT_THERE, error) and "spawn" not in error  # which would be about the tool's own program
    return "".join(in_arguments(arguments)[:1]) if is_missing else ""


def from_the_root(parts: Sequence[Part], log: str, folder: str) -> str:
    """A path that was not found because it starts at the project's root while the shell is in `folder`."""
    top = folder.partition("/")[0]
    named = [word for part in parts if not part.folder for word in part.operands if top and _starts_with(word, top)]
    complaints = [line for line in log.split("\n")[:400] if re.search(f"{NOT_THERE}|did not match any file", line)]
    return next((word for word in named if any(word in line for line in complaints)), "")


def _starts_with(path: str, folder: str) -> bool:
    return normalised(path).partition("/")[0] == folder


def in_arguments(arguments: dict[str, str]) -> list[str]:
    return [normalised(arguments[name]) for name in PATH_ARGUMENTS if arguments.get(name)]


def in_command(parts: Sequence[Part]) -> list[str]:
    return [normalised(word) for part in parts for word in (part.path, *part.operands) if _is_path(word)]


def is_same_file_elsewhere(wrong: str, right: str) -> bool:
    """The name was right but for its extension, or the name was right and the folder was not."""
    (wrong_folder, wrong_name), (right_folder, right_name) = posixpath.split(wrong), posixpath.split(right)
    if wrong_folder == right_folder:
        return wrong_name != right_name and _stem(wrong_name) == _stem(right_name) != right_name
    if wrong_name != right_name or posixpath.isabs(wrong) != posixpath.isabs(right):
        return False
    if wrong.startswith(".") and not wrong_folder:  # Each folder may have its own `.babelrc`, or none.
        return False
    is_within = right.endswith(f"/{wrong}") or wrong.endswith(f"/{right}")
    return (is_within and bool(wrong_folder and right_folder)) or not re.match(COMMON_NAMES, wrong_name)


def has_similar_name(wrong: str, right: str) -> bool:
    from difflib import SequenceMatcher

    (wrong_folder, wrong_name), (right_folder, right_name) = posixpath.split(wrong), posixpath.split(right)
    if wrong_folder != right_folder or wrong_name == right_name:
        return False
    return SequenceMatcher(None, wrong_name[:100], right_name[:100]).ratio() >= SIMILAR


def _is_path(word: str) -> bool:
    return bool(re.fullmatch(r"(?!@)[\w@./~+-]{3,200}", word) and re.search(r"/|\.\w+$", word))


def _stem(name: str) -> str:
    return posixpath.splitext(name)[0]
