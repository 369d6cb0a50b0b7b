"""How plainly an error points to a change."""

import builtins
import re

from borg.capture import changes, files, goals, scopes, subjects, symptoms
from borg.capture.changes import Change, before_and_after
from borg.capture.episode import Episode
from borg.capture.error_groups import TEST_HEADING
from borg.capture.packages import changes_named_package
from borg.capture.shell import file_name
from borg.capture.symptoms import shows, telling_words

NONE, WEAK, STRONG = 0, 1, 2
MIN_QUOTED_CODE = 12
MAX_LISTED_LINES = 10
# A name that is quoted, or that is not a plain word: "field_name", "rootDir", "collections.Mapping".
IDENTIFIER = r"""['"`‘]([A-Za-z_@-][\w@./-]{2,})['"`’]|\b([A-Za-z]*(?:_\w|[a-z][A-Z])\w+)"""
OPTION = r"""\b([a-z]+(?:[A-Z_][a-z]+)+)["']? ?[:=]"""  # requireConfigFile: false, asyncio_mode = auto
DIALECT = r"-std=\S+|(?<![\w-])-[DI]\S+|_STANDARD \d+|#\s*define \w+_SOURCE|\bAC_(?:USE|GNU|CHECK|DEFINE)\w*"
NO_METADATA = r"DistributionNotFound|PackageNotFoundError"  # A project reads its own version from its install.
ELSEWHERE = r"^/|-packages/|node_modules/|^internal/"


def bearing(change: Change, episode: Episode) -> int:
    """STRONG if the error names the package, line, function or identifier that changed; WEAK for a file or word."""
    if is_named_exactly(change, episode) or _is_in_cited_scope(change, episode):
        return STRONG
    return WEAK if _shares_file_or_words(change, episode) else NONE


def bears_on_error(change: Change, episode: Episode) -> bool:
    return bearing(change, episode) > NONE


def is_named_exactly(change: Change, episode: Episode) -> bool:
    """The error names the very command, package, line or identifier, and not just a function around it."""
    if change.kind == changes.COMMAND and change.text in episode.error:
        return True
    if changes_named_package(change, episode):
        return True
    if re.search(NO_METADATA, episode.headline) and any("." in (goals.packages(part) or ()) for part in change.parts):
        return True
    if replaces_cited_line(change, episode) or supplies_missing_file(change, episode):
        return True
    if subjects.is_about(episode.headline, change) or _includes_header(change, episode):
        return True
    if _sets_advised_option(change, episode):
        return True
    if file_name(change.path) == "package.json" and _edits_failing_script(change.lines("-"), episode):
        return True
    before, after = ("\n".join(change.lines(mark)) for mark in "-+")
    if change.kind != changes.EDIT:
        after = change.text
    return any(_is_changed(name, before, after) for name in _identifiers(episode))


def supplies_missing_file(change: Change, episode: Episode) -> bool:
    is_missed = shows(symptoms.MISSING, episode.headline) and has_file_name(episode.headline, change.path)
    return is_missed and change.kind == changes.EDIT and files.is_settings(change.path)


def _includes_header(change: Change, episode: Episode) -> bool:
    """The compiler misses a name in the very file that now includes one more header, and nothing else explains it."""
    before, after = (sum("#include" in line for line in change.lines(mark)) for mark in "-+")
    is_missed = after > before and shows(symptoms.UNKNOWN_TO_COMPILER, episode.headline)
    return is_missed and has_file_name(episode.headline, change.path) and not changes_dialect(episode)


def changes_dialect(episode: Episode) -> bool:
    """A C or C++ compiler now reads the same code otherwise: by another standard, or with other macros or headers."""
    steps = before_and_after(episode.changes, episode.command, episode.correction)
    return any(set(re.findall(DIALECT, after)) - set(re.findall(DIALECT, before)) for before, after in steps)


def _sets_advised_option(change: Change, episode: Episode) -> bool:
    """Tools say below their message which setting would help."""
    if not files.is_settings(change.path) or files.is_manifest(change.path):
        return False
    before, after = (set(re.findall(OPTION, "\n".join(change.lines(mark)))) for mark in "-+")
    sentences = "\n".join(re.findall(r"(?m)^[A-Z][a-z]+ .*", episode.error))  # and not the code that it quotes
    return any(_count(name, sentences) for name in after - before)


def _is_in_cited_scope(change: Change, episode: Episode) -> bool:
    """The edit is in a function that the error passed through, or in a test that it names."""
    if scopes.has_sections(change.path):
        return False
    is_in_stack = not set(scopes.checksums(change.path, change.scope)).isdisjoint(episode.code)
    return is_in_stack or _names_test(episode, scopes.test_in(change.scope))


def _names_test(episode: Episode, test: str) -> bool:
    return bool(test) and bool(
        re.search(rf"(?<!\w){re.escape(test)}(?!\w|\.py\b)", "\n".join([episode.error, *episode.tests]))
    )


def is_in_named_test(change: Change, episode: Episode) -> bool:
    return bool(scopes.test_in(change.scope)) and _is_in_cited_scope(change, episode)


def is_in_another_test(change: Change, episode: Episode) -> bool:
    """The edit is inside one test, and the error is that of others, which failed as they ran."""
    are_named = re.search(TEST_HEADING, episode.error, re.MULTILINE) or any("::" in name for name in episode.tests)
    has_run = are_named and not episode.has_stopped_tests and episode.is_at_run_time
    is_in_test = change.is_in_tests and bool(scopes.test_in(change.scope))
    if not (has_run and is_in_test):
        return False
    # A failing test that was given another name is still the failing one.
    removed = [line for other in episode.changes if other.path == change.path for line in other.lines("-")]
    is_renamed = any(_names_test(episode, scopes.test_in(name)) for name in scopes.defined_names(removed))
    return not is_renamed and not _is_in_cited_scope(change, episode)


def _identifiers(episode: Episode) -> set[str]:
    """Those of the headline, of a list that it leads to, and of lines that say the same, as a linker's do."""
    lead = re.search(r"""\w+ \w+ \w+ (?=['"`‘])""", episode.headline)
    alike = [line for line in episode.error.split("\n") if lead and lead[0] in line]
    if episode.headline.endswith(":"):
        alike += episode.error.partition(episode.headline)[2].split("\n")[:MAX_LISTED_LINES]
    messages = (re.sub(r"^\S+: (?:error \w+: )?|\(/.*\)", "", line) for line in (episode.headline, *alike))
    found = {name for message in messages for pair in re.findall(IDENTIFIER, message) for name in pair if name}
    found |= {name.rpartition(".")[2] for name in found if re.fullmatch(r"(?:\w+\.){2,}\w{6,}", name)}  # a.b.name
    found |= {symptoms.missing_program(episode.headline)} - {""}
    # Any `except ImportError` or `str(…)` would fit, and so would any command on `node_modules`.
    kinds = [episode.headline.partition(":")[0], *re.findall(r"'(\w+)' object", episode.headline)]
    return found - symptoms.COMMON_WORDS - {"node_modules", *(name for name in kinds if hasattr(builtins, name))}


def _is_changed(name: str, before: str, after: str) -> bool:
    """A plain word must come or go. For a call, or a name such as "Num_Lock", it is enough that its line changed."""
    old, new = _count(name, before), _count(name, after)
    if old != new or (old and f"{name}(" in before):
        return True
    if "_" not in name:
        return False
    is_guarded = f"HAVE_{name.upper()}" in after  # by Autoconf's macro for it
    code = re.sub(r"(?m)^\s*assert .*", "", before)  # Assertions repeat such names freely.
    return is_guarded or _count(name, code) > 0


def replaces_cited_line(change: Change, episode: Episode) -> bool:
    removed = [line.strip() for line in change.lines("-")] if names_file(episode, change.path) else []
    return any(
        files.checksum(line) in episode.code or (len(line) >= MIN_QUOTED_CODE and line in episode.error)
        for line in removed
    )


def _edits_failing_script(removed: list[str], episode: Episode) -> bool:
    """The script is the one that was asked for, or one that the runner echoed before the error."""
    tasks = {goals.task(part) for attempt in episode.attempts for part in attempt.parts}
    scripts = re.findall(r'"([^"]+)": *"(.*)"', "\n".join(removed))
    return any(name in tasks or f"> {command}" in episode.error for name, command in scripts)


def _count(name: str, text: str) -> int:
    return len(re.findall(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))


def names_file(episode: Episode, path: str) -> bool:
    texts = (episode.error, episode.command, episode.messages, *episode.other_views.values())
    return any(has_file_name(text, path) for text in texts)


def has_file_name(text: str, path: str) -> bool:
    name = re.sub(r"(?<=\.config)\.\w+$", "", file_name(path))  # A tool accepts several endings for its settings.
    return bool(name) and bool(re.search(rf"(?<![\w-]){re.escape(name)}(?!\w)", text))


def _shares_file_or_words(change: Change, episode: Episode) -> bool:
    if change.kind in changes.FILE_KINDS and names_file(episode, change.path):
        return True
    if change.kind in changes.FILE_KINDS and episode.beside:  # Edits for several errors hold words enough to fit any.
        return False
    said = " ".join(change.lines("+-")) or " ".join(word for part in change.parts for word in part.arguments)
    if "timeout" in said.lower() and re.search(r"(?i)timed? ?out", episode.headline):
        return True
    places = telling_words(" ".join([episode.command, *(attempt.cwd for attempt in episode.attempts)]))
    # Of the log's other errors only the quoted names count, or their many words would fit any change.
    quoted = re.findall(r"""['"`]([\w.]{4,})['"`]""", episode.messages)
    is_quoted = any(symptoms.mentions(" ".join(change.lines("-")) or said, name) for name in quoted)
    message = re.sub(r"^/\S+: ", "", episode.headline)  # without the path of the program, such as /usr/bin/ld
    return is_quoted or bool(telling_words(said) & telling_words(message) - places)


def points_into_project(episode: Episode) -> bool:
    """The error has a place in the project's own code, and not only in its tools and dependencies."""
    places = re.findall(files.PLACE, episode.error)
    return any(files.is_code(path) and not re.search(ELSEWHERE, path) for path, _ in places)
