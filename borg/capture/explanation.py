"""Which of the changes between a failure and its pass were the fix."""

import re
from typing import NamedTuple

from borg.capture import changes, diffs, files, goals, roles, symptoms
from borg.capture.changes import Change
from borg.capture.episode import Episode
from borg.capture.evidence import STRONG, bearing, bears_on_error, installed_packages, names_file, points_into_project
from borg.capture.extent import covers, launch
from borg.capture.shell import Part, file_name, parse
from borg.capture.symptoms import shows, telling_words

MAX_CALLS_UNEXPLAINED = 12  # Beyond this, a change must bear on the error, or set something up, to be believed.
MAX_EDITS_FOR_ONE_PURPOSE = 5
# A comment or a print, but not "#include", "#!" or "#[derive]".
IDLE_LINE = r"\s*(?:# |// |print\(|console\.\w+\(|fmt\.Print|e?println!|dbg!|System\.out\.|log(?:ger|ging)?\.)"
# Words in a command of unknown effect which say that it only looks, or that it prepares something.
LOOKS = r"\b(?:status|check|info|show|list|health|logs?|diag\w*|doctor|inspect|ping|version|verify|noout)\b"
PREPARES = (
    r"(?i)build|bundle|compile|gen|migrat|set-?up|install|init|bootstrap|configure|start|serve|seed|clean|sync|login"
    r"|auth|trust|\bc?make\b|\bload|fixture|reset|prepare|download|proto"
)
ACTIVATES = r"(?:\.|source) \S+/activate"
INSTALLED_BY_HAND = r"(?:setup\.py|\.txt)$"
INSTALLS_FIRST = r"\b(?:uv|tox|nox|hatch|make|just|docker|setup\.py)\b|\.sh\b"
RESTORES = r"git (?:restore|checkout)(?: --| HEAD)* (?!-)"


class Explanation(NamedTuple):
    needed: list[Change]  # what the error or the failing command points to, or else all that could have helped
    also: list[Change]  # done as well, and perhaps not needed
    dead_ends: list[Change]  # after these the command failed just as before
    correction: str  # the form of the command that worked, if that was part of the fix

    @property
    def edits(self) -> list[Change]:
        return [change for change in self.needed if change.kind in changes.FILE_KINDS]

    @property
    def code_edits(self) -> list[Change]:
        return list(filter(_edits_code, self.needed))

    @property
    def commands(self) -> list[Change]:
        return [change for change in self.needed if change.kind == changes.COMMAND]


def explain(episode: Episode) -> Explanation:
    made = _still_in_effect([change for change in episode.changes if not _is_the_goal(change, episode)])
    tried = [change for change in made if change.kind == changes.COMMAND and _had_no_effect(change, episode, made)]
    possible = [change for change in made if change not in tried and _may_matter(change, episode, made)]
    possible = [_without_idle_lines(change) for change in possible] if episode.is_scratch else possible
    if not _is_about_environment(episode, made):  # Agents activate their environment anew on every line.
        possible = [change for change in possible if not re.fullmatch(ACTIVATES, change.text)] or possible
    possible = list({(change.kind, change.text, change.path): change for change in possible}.values())
    if episode.correction and not episode.is_scratch:
        possible = [change for change in possible if not _is_spent_input(change, episode)]
    named = _named(possible, episode)
    needed = _with_companions(named, possible) if named and not episode.by_another_road else possible
    if not named:
        needed = _set_up_if_enough(needed, episode)
    if episode.correction and not named and symptoms.cannot_start(episode.headline):
        needed = [change for change in possible if _provides(change, episode.correction)]
    if not named and shows(symptoms.NO_SERVER, episode.error):
        needed = _without_stray_installs(needed)
    also = [change for change in possible if change not in needed and _is_worth_mention(change, episode)]
    if any(change.path and bearing(change, episode) == STRONG for change in needed):
        also = [change for change in also if not _edits_code(change)]
    dead_ends = [change for change in tried if _was_meant_to_fix(change, episode, made)]
    return Explanation(needed, also, dead_ends, _correction(episode, needed))


def _named(possible: list[Change], episode: Episode) -> list[Change]:
    named = [change for change in possible if bears_on_error(change, episode)]
    # Beside better evidence, a word that an edit shares with the error is chance.
    pointed_to = [change for change in named if change.path and bearing(change, episode) == STRONG]
    in_named_files = [change for change in named if change.path and names_file(episode, change.path)]
    is_sweep = bool(pointed_to) and len(in_named_files) > MAX_EDITS_FOR_ONE_PURPOSE
    if plain := pointed_to if is_sweep else pointed_to + in_named_files:
        named = [change for change in named if change in plain or not change.path]
    # When a tool fails in its own code, and the package that the error names was changed, other edits were not why.
    replaces_package = any(installed_packages(change) and bearing(change, episode) == STRONG for change in named)
    if replaces_package and not points_into_project(episode):
        return [change for change in named if not _edits_code(change)]
    return named


def _set_up_if_enough(made: list[Change], episode: Episode) -> list[Change]:
    """Of many changes, those to the set-up explain a tool that stopped before it reached the project's code."""
    set_up = [change for change in made if not _edits_code(change)]
    is_before_code = symptoms.is_environmental(episode.headline) and not points_into_project(episode)
    is_batch = len({change.path for change in made if _edits_code(change)}) > 2
    return set_up if is_before_code and is_batch and any(change.path or sets_up(change) for change in set_up) else made


def _edits_code(change: Change) -> bool:
    return change.kind in changes.FILE_KINDS and not files.is_settings(change.path)


def sets_up(change: Change) -> bool:
    """It installs packages, makes an environment or changes the shell's."""
    return change.kind == changes.COMMAND and any(map(_sets_up, change.parts))


def _sets_up(part: Part) -> bool:
    manages_packages = part.program in goals.PACKAGE_MANAGERS and roles.role(part) == roles.CHANGE
    return (manages_packages and not roles.reformats(part)) or roles.role(part) == roles.CONTEXT or _makes_venv(part)


def _makes_venv(part: Part) -> bool:
    return part.program in ("venv", "virtualenv") or part.operands[:1] in (("venv",), ("create",))


def _is_spent_input(change: Change, episode: Episode) -> bool:
    """A temporary file, such as a message's text, with which the command failed again before it was corrected."""
    is_temporary = change.path.startswith("/") and files.is_scratch(change.path)
    return is_temporary and change.number <= episode.last_seen_at and change.path not in episode.error


def _is_the_goal(change: Change, episode: Episode) -> bool:
    """Running the failed command again, with what came before it on its line, is no change."""
    failed = [part for attempt in episode.attempts for part in attempt.parts]
    is_repeat = any(covers(old, new) and launch(old) == launch(new) for old in failed for new in change.parts)
    return change.kind == changes.COMMAND and (is_repeat or change.text in (*episode.failed_forms, *episode.context))


def _still_in_effect(made: list[Change]) -> list[Change]:
    """Without the edits that were taken back, with a later edit or with git."""
    kept: list[Change] = []
    for change in made:
        if change.kind == changes.COMMAND and re.match(RESTORES, change.text):
            restored = {file_name(word) for part in change.parts for word in part.operands}
            if undone := [earlier for earlier in kept if file_name(earlier.path) in restored]:
                kept = [earlier for earlier in kept if earlier not in undone]
                continue
        kept.append(change)
    return diffs.folded(kept)


def _had_no_effect(change: Change, episode: Episode, made: list[Change]) -> bool:
    """An environment that later commands use is no dead end, though making it cleared nothing."""
    if change.failed:
        return True
    is_repeated = any(other.text == change.text and other.number > change.number and not other.failed for other in made)
    is_used_later = any(_makes_venv(part) or "activate" in part.text for part in change.parts)
    return not (is_repeated or is_used_later) and any(start < change.number <= end for start, end in episode.no_effect)


def _was_meant_to_fix(change: Change, episode: Episode, made: list[Change]) -> bool:
    if any(other.text == change.text and other.number > change.number for other in made):
        return False
    return bears_on_error(change, episode) if change.failed else _command_may_matter(change, episode, False)


def _may_matter(change: Change, episode: Episode, made: list[Change]) -> bool:
    if change.kind == changes.UNSEEN or change.failed:
        return False
    if change.kind in changes.FILE_KINDS:
        return _edit_may_matter(change, episode) and not _is_idle_pin(change, episode, made)
    is_alone = len(made) <= 2 and all(other.kind == changes.COMMAND for other in made)
    return _command_may_matter(change, episode, is_alone)


def _is_idle_pin(edit: Change, episode: Episode, made: list[Change]) -> bool:
    """A new version in a manifest changes nothing until it is installed, unless the failing command installs it."""
    if not re.search(INSTALLED_BY_HAND, edit.path) or not installed_packages(edit) or episode.goal == goals.INSTALL:
        return False
    may_install = re.search(INSTALLS_FIRST, f"{episode.command} {episode.correction}")
    is_installed = any(sets_up(change) and change.number > edit.number for change in made)
    return not (may_install or is_installed or names_file(episode, edit.path))


def _edit_may_matter(edit: Change, episode: Episode) -> bool:
    is_named, in_tests = names_file(episode, edit.path), shows(symptoms.TEST_RUN, episode.error)
    if edit.kind == changes.EDIT and edit.text and not edit.text.strip("+- \t\n"):
        return episode.goal in (goals.LINT, goals.FORMAT)
    if edit.lines("+") and not edit.lines("-") and all(re.match(IDLE_LINE, line) for line in edit.lines("+")):
        return not (in_tests or episode.is_scratch)
    if file_name(edit.path) == ".gitignore" or edit.path.startswith("docs/"):
        return is_named or not (in_tests or files.is_prose(edit.path) or episode.goal == goals.INSTALL)
    is_aside = files.is_prose(edit.path) or files.is_scratch(edit.path)
    return is_named or not is_aside or (episode.is_scratch and not files.is_prose(edit.path))


def _without_idle_lines(change: Change) -> Change:
    """An agent thinks aloud in the comments of its throwaway scripts."""
    lines = [line for line in change.text.split("\n") if not re.match(IDLE_LINE, line[1:])]
    return change._replace(text="\n".join(lines)) if change.kind == changes.EDIT else change


def _command_may_matter(change: Change, episode: Episode, is_alone: bool) -> bool:
    part = change.parts[-1]
    # `git fetch URL` between two attempts at `git fetch origin` is a way round the error.
    if part.program == "git" and " ".join(part.plain.split()[:2]) in episode.command:
        return change.text in episode.error
    if roles.reformats(part):
        return episode.goal in (goals.LINT, goals.FORMAT)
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
    if roles.role(part) != roles.RUN or re.search(PREPARES, part.plain):
        return True
    # An error that would not go by itself was cured by the one thing that was done, or by a server that was started.
    may_be_server = shows(symptoms.NO_SERVER, episode.error)
    return ((is_alone and _is_steady(episode)) or may_be_server) and not re.search(LOOKS, change.text)


def _is_steady(episode: Episode) -> bool:
    """Unlike a failing test or a timeout, it comes back each time until something changes."""
    if shows(symptoms.TRANSIENT, episode.headline):
        return False
    return symptoms.is_environmental(episode.error) or not shows(symptoms.TEST_RUN, episode.error)


def _with_companions(named: list[Change], possible: list[Change]) -> list[Change]:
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

    def belongs(change: Change) -> bool:
        if change.kind in changes.FILE_KINDS:
            is_option = not files.is_manifest(change.path) and any(name in change.text for name in packages)
            is_input = files.is_manifest(change.path) if has_bare_install else has_build_step
            return _goes_with(change, named, possible) or is_option or (is_input and files.is_settings(change.path))
        is_environment = any(_makes_venv(part) or "activate" in part.text for part in change.parts)
        is_removal = any(map(goals.removes_packages, change.parts)) and bool(packages)
        is_same_verb = tuple(change.text.split()[:2]) in verbs
        return (
            (is_environment and has_commands)
            or is_removal
            or is_same_verb
            or (has_pin and _installs_from_manifest(change))
        )

    return [change for change in possible if change in named or belongs(change)]


def _goes_with(edit: Change, named: list[Change], possible: list[Change]) -> bool:
    """A few edits of one file are one fix. Of many, those are that bring in or drop the same names, as imports do."""
    in_same_file = [change for change in named if change.path == edit.path]
    if sum(change.path == edit.path for change in possible) <= MAX_EDITS_FOR_ONE_PURPOSE:
        return bool(in_same_file)
    return any(_changed_names(edit) & _changed_names(change) for change in in_same_file)


def _changed_names(edit: Change) -> set[str]:
    before, after = (set(re.findall(r"[A-Za-z_]\w{3,}", " ".join(edit.lines(mark)))) for mark in "-+")
    return (before ^ after) - symptoms.COMMON_WORDS


def _without_stray_installs(made: list[Change]) -> list[Change]:
    """A package starts no server, so its install counts only if another step uses it."""
    others = [change for change in made if not installed_packages(change)]
    used = telling_words(" ".join(change.text for change in others))
    return [
        change
        for change in made
        if not others or change in others or used & telling_words(" ".join(installed_packages(change)))
    ]


def _installs_from_manifest(change: Change) -> bool:
    named = [goals.packages(part) for part in change.parts]
    return any(names is not None and (not names or any(map(goals.is_local, names))) for names in named)


def _provides(change: Change, correction: str) -> bool:
    """The corrected command needs the change: it runs from the environment, or is the script, that the change made."""
    is_named = bool(telling_words(f"{change.text} {change.path}") & telling_words(parse(correction)[0].path))
    return sets_up(change) or (is_named and change.kind == changes.COMMAND)


def _is_worth_mention(change: Change, episode: Episode) -> bool:
    """While an agent writes code, its other edits and builds are the work in hand."""
    if episode.wrote_code and not (sets_up(change) or files.is_settings(change.path)):
        return False
    is_tidying = file_name(change.path) == ".gitignore"
    return not (is_tidying or (change.kind == changes.EDIT and not change.text and not files.is_secret(change.path)))


def _correction(episode: Episode, needed: list[Change]) -> str:
    """Beside a real change, an added option or another name for the check is only how the agent chose to look at it."""
    if not episode.correction or not needed or episode.goal == goals.INSTALL:
        return episode.correction
    old, new = parse(episode.command)[-1], parse(episode.correction)[-1]
    added = set(new.words) - set(old.words)
    is_other_runner = old.program != new.program and {old.program, new.program}.isdisjoint(goals.TASK_RUNNERS)
    # `.venv/bin/pytest` and `pytest` are one program unless something was missing or a new environment was made.
    is_other_install = (
        old.program == new.program and launch(old) != launch(new) and _is_about_environment(episode, needed)
    )
    may_need_variable = old.program == new.program or symptoms.is_environmental(episode.headline)
    has_variable = may_need_variable and any(map(goals.is_setting, added))
    options = added & set(new.arguments) if old.program == new.program else set()
    is_named = any(symptoms.mentions(episode.error, word) for word in options)
    matters = is_other_runner or is_other_install or has_variable or is_named or bool(new.folder)
    return episode.correction if matters or symptoms.cannot_start(episode.headline) else ""


def _is_about_environment(episode: Episode, made: list[Change]) -> bool:
    is_made = any(_makes_venv(part) for change in made for part in change.parts)
    return is_made or any(shows(kind, episode.headline) for kind in (symptoms.MISSING, symptoms.BLOCKED))
