"""Recognises the ways to opt out: `#private` in a prompt, and `.borgignore`. `borg.service.privacy` acts on them."""

import os
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from borg.text import decode

if TYPE_CHECKING:
    from pathspec import RegexPattern

IGNORE_FILE = ".borgignore"
MAX_RECENT_FOLDERS = 3
MAX_DEPTH = 64
MAX_NAME_WORDS = 6
MAX_WILDCARDS = 8  # in one rule. Each one multiplies the time that a failing match can take.
# Git knows classes such as [[:digit:]], and pathspec does not. Any other is taken for all of ASCII.
CHARACTER_CLASSES = {"digit": "0-9", "alpha": "a-zA-Z", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z"}
# A path may be bare, quoted, or have punctuation of its own, so a text is split into words in each of these ways.
PATH_SHAPES = (r"[\w./\\@+-]+", r"""[^\s'"`:,;=<>|&]+""", r"""(?<=['"`])[^'"`\n]{1,300}(?=['"`])""")


def asks_privacy(prompt: str) -> bool:
    return bool(re.search(r"(?i)(?<![\w./#&])#private(?![\w-])", prompt))


class Ignored:
    """The `.borgignore` files that apply in a folder, read as git reads `.gitignore`.

    They are looked for in every folder above a path, and for a linked work tree also in the main one, since a file
    that was never committed is not copied there.
    """

    def __init__(self, folder: str) -> None:
        self._folders: list[str] = []
        self._main_roots: dict[str, str] = {}  # by the root of the linked work tree
        self._rules: dict[str, list[tuple[str, RegexPattern]]] = {}
        self._answers: dict[tuple[str, bool], bool] = {}
        self._real_paths: dict[str, str] = {}
        self._name_words = 1  # the most that a pattern has
        self.visit(folder)

    def visit(self, folder: str) -> None:
        """A relative path may be meant from the first folder, or from any that the agent has lately worked in."""
        if os.path.isabs(folder) and folder not in self._folders:
            self._folders = [*self._folders[:1], *self._folders[1:][-MAX_RECENT_FOLDERS:], folder]
            self._main_roots.update(_main_root_of(folder))

    @property
    def everything(self) -> bool:
        """One of the folders has opted out whole. No real file has this name, so only a catch-all matches it."""
        return self.covers("\x01")

    @property
    def has_rules(self) -> bool:
        """A `.borgignore` applies to one of the folders, or to a path that was asked about."""
        return self.everything or any(self._rules.values())

    def covers(self, path: str) -> bool:
        path = os.path.expanduser(path.replace("\0", "")) if path.startswith("~/") else path.replace("\0", "")
        for full in {os.path.normpath(os.path.join(folder, path)) for folder in self._folders or [""]}:
            if os.path.isabs(full) and any(map(self._matches_or_is_inside, self._other_names(full))):
                return True
        return False

    def named_in(self, text: str) -> bool:
        """Whether a command or its output mentions a file that is covered."""
        everything = self.everything  # This also loads the rules of the folders.
        words = {word.rstrip(".") for shape in PATH_SHAPES for word in re.findall(shape, text)}
        if not any(self._rules.values()):
            words = {word for word in words if "/" in word or "\\" in word}  # Only these can lead to other rules.
        elif self._name_words > 1:
            words.update(_phrases(text.replace("\\ ", " "), self._name_words))
        return everything or any(self.covers(word.replace("\\", "/")) for word in words if word)

    def _other_names(self, path: str) -> set[str]:
        """The path, where its symbolic links lead, and the same place in the main work tree."""
        names = {path, self._real_path(path)}
        for name in list(names):
            for root, main_root in self._main_roots.items():
                if f"{name}{os.sep}".startswith(root + os.sep):
                    names.add(main_root + name.removeprefix(root))
        return names

    def _real_path(self, path: str) -> str:
        """A log's paths share their folders and seldom exist here, so each folder is resolved once."""
        folder, name = os.path.split(path)
        if not name or path.count(os.sep) > MAX_DEPTH:
            return _real_path(path)
        if path not in self._real_paths:
            is_there = os.path.lexists(path)
            self._real_paths[path] = _real_path(path) if is_there else os.path.join(self._real_path(folder), name)
        return self._real_paths[path]

    def _matches_or_is_inside(self, path: str) -> bool:
        """From the top down, because no later rule can bring back a file in an ignored folder."""
        parts = path.split(os.sep)[:MAX_DEPTH]
        if not any(self._rules_in(os.sep.join(parts[:depth]) + os.sep) for depth in range(1, len(parts))):
            return False
        inside = any(self._matches(parts[:end], is_folder=True) for end in range(2, len(parts)))
        return inside or self._matches(parts, is_folder=os.path.isdir(path))

    def _matches(self, parts: list[str], is_folder: bool) -> bool:
        """The last rule for this path in the nearest `.borgignore` decides."""
        key = os.sep.join(parts), is_folder
        if key not in self._answers:
            verdicts = (
                bool(pattern.include)
                for depth in range(len(parts) - 1, 0, -1)
                for line, pattern in reversed(self._rules_in(os.sep.join(parts[:depth]) + os.sep))
                if _is_about(line, pattern, parts[depth:], is_folder)
            )
            self._answers[key] = next(verdicts, False)
        return self._answers[key]

    def _rules_in(self, folder: str) -> "list[tuple[str, RegexPattern]]":
        if folder not in self._rules:
            self._rules[folder] = self._load(folder + IGNORE_FILE) if os.path.lexists(folder + IGNORE_FILE) else []
        return self._rules[folder]

    def _load(self, path: str) -> "list[tuple[str, RegexPattern]]":
        # Few projects have such a file, and every hook would pay for the import.
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        try:
            lines = decode(Path(path).read_bytes()).splitlines() if os.path.isfile(path) else ["*"]
            patterns = [_folded(pattern) for line in lines for pattern in _patterns(line)]
            self._name_words = min(max([self._name_words, *(len(p.split()) for p in patterns)]), MAX_NAME_WORDS)
            with warnings.catch_warnings(action="ignore"):  # Python warns of "[[" and "--" in a character class.
                return [(pattern, GitIgnoreSpecPattern(pattern)) for pattern in patterns]
        except (OSError, ValueError, re.error):
            return [("*", GitIgnoreSpecPattern("*"))]  # Rules that cannot be read might cover anything.


def _is_about(line: str, pattern: "RegexPattern", parts: list[str], is_folder: bool) -> bool:
    """Whether a rule matches the path itself.

    pathspec also matches whatever is in a matching folder, so that `!docs` would bring back an ignored docs/pay.csv.
    """
    segments = line.removeprefix("!").removeprefix("**/").rstrip("/ ").split("/")
    if len(segments) == 1:
        parts = parts[-1:]
    elif "**" not in line:
        if len(parts) != len([segment for segment in segments if segment]):
            return False
    elif not pattern.include and segments[-1] != "**" and pattern.match_file(_folded("/".join(parts[:-1])) + "/"):
        return False
    return bool(pattern.match_file(_folded("/".join(parts)) + "/" * is_folder))


def _patterns(line: str) -> list[str]:
    """The line, and what its writer meant by a spelling that git would pass over: "./data", "data\\raw", an indent."""
    if not line.strip() or line.lstrip().startswith("#"):
        return []
    if len(re.findall(r"\*+", line)) > MAX_WILDCARDS:
        raise ValueError("too many wildcards")
    line = re.sub(r"\[:(\w+):\]", lambda name: CHARACTER_CLASSES.get(name[1], " -~"), line)
    meant = re.sub(r"\\(?=[\w*.]|\s*$)", "/", line.strip())
    meant = re.sub(r"^(!?)\./", r"\1/", meant)
    is_valid = not re.search(r"(?<!\\)\\$", line)
    return list(dict.fromkeys([line, meant] if is_valid else [meant]))


def _phrases(text: str, most_words: int) -> Iterator[str]:
    """Each run of a few words, for a file name with spaces that is not in quotes."""
    for stretch in re.split(r"""[\n'"`:,;=<>|]""", text):
        words = stretch.split()
        for length in range(2, most_words + 1):
            yield from (" ".join(words[at : at + length]).rstrip(".") for at in range(len(words) - length + 1))


def _main_root_of(folder: str) -> dict[str, str]:
    """For a folder in a linked work tree, present or removed, that tree's root and the main one."""
    from borg.project import project_root, removed  # A prompt's hook imports this module, and has no need of these.
    from borg.project.repository import repository_at

    root = project_root(folder)
    if os.path.exists(root):
        repository = repository_at(root) if os.path.isfile(root / ".git") else None
    else:
        repository, root = removed.repository_of(root), removed.removed_part(root)
    return {str(root): str(repository.main_root)} if repository and repository.main_root != root else {}


def _real_path(path: str) -> str:
    try:
        return os.path.realpath(path)
    except (OSError, ValueError):
        return path


def _folded(text: str) -> str:
    """On macOS and Windows, `Secret.csv` and `secret.csv` are usually one file."""
    return text.lower() if sys.platform in ("darwin", "win32") else text
