"""Which of the changes between a failure and its pass were the fix."""

import re
from typing import NamedTuple

from borg.capture import changes, diffs, files, roles, symptoms
from borg.capture.changes import Change, makes_or_enters_venv, sets_up
from borg.capture.companions import MAX_EDITS_FOR_ONE_PURPOSE, changed_names, with_companions
from borg.capture.corrections import correction_in, is_about_environment
from borg.capture.episode import Episode
from borg.capture.error_groups import IN_A_DEPENDENCY
from borg.capture.evidence import (
    STRONG,
    bearing,
    bears_on_error,
    is_in_named_test,
    is_named_exactly,
    names_file,
    points_into_project,
)
from borg.capture.extent import covers, launch
from borg.capture.packages import installed_packages
from borg.capture.relevance import command_may_matter, may_matter, without_idle_lines
from borg.capture.shell import file_name, parse
from borg.capture.symptoms import shows, telling_words

MAX_UNEXPLAINED_CHANGES = 4
EXPORTS = r"export (?!PATH=\S*$)"
ACTIVATES = r"(?:\.|source) \S+/activate"


class Explanation(NamedTuple):
    needed: list[Change]  # what the error or the failing command points to, or else all that could have helped
    also: list[Change]  # done as well, and perhaps not needed
    dead_ends: list[Change]  # after these the command failed just as before
    correction: str  # the form of the command that worked, if that was part of the fix
    is_batch: bool = False  # several different changes are needed, only because none could be ruled out
    is_unsure: bool = False  # there was a choice of changes, and the error does not name what was chosen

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
    made = diffs.still_in_effect([change for change in episode.changes if not _is_the_goal(change, episode)])
    tried = [change for change in made if change.kind == changes.COMMAND and _had_no_effect(change, episode, made)]
    possible = [change for change in made if change not in tried and may_matter(change, episode, made)]
    possible = [without_idle_lines(change) for change in possible] if episode.is_scratch else possible
    if not is_about_environment(episode, made):  # Agents activate their environment anew on every line.
        possible = [change for change in possible if not re.fullmatch(ACTIVATES, change.text)] or possible
    latest = {(c.kind, c.text, c.folder, c.path, c.scope): c for c in possible}.values()
    possible = [change for change in possible if change in latest]
    if episode.correction and not episode.is_scratch:
        possible = [change for change in possible if not _is_spent_input(change, episode)]
    # Where part of an edit was taken back, its text is unknown. That is no loss if the error points to what remains.
    shown = {change.path for change in possible if change.text and bearing(change, episode) == STRONG}
    possible = [change for change in possible if change.text or not change.may_redo or change.path not in shown]
    named = _with_last_changes(_named(possible, episode), possible, episode)
    needed = with_companions(named, possible, episode) if named and not episode.by_another_road else possible
    if not named:
        needed = _unclaimed_if_many(_set_up_if_enough(needed, episode), episode)
    if episode.correction and not named and symptoms.cannot_start(episode.headline):
        needed = [change for change in possible if _provides(change, episode.correction)]
    if not named and shows(symptoms.NO_SERVER, episode.error):
        needed = _without_stray_installs(needed)
    needed = _with_variables(needed, episode)
    also = [change for change in possible if change not in needed and _is_worth_mention(change, episode)]
    dead_ends = [change for change in tried if _was_meant_to_fix(change, episode, made)]
    correction = correction_in(episode, needed)
    is_batch = _is_batch(needed, correction, episode)
    is_unsure = is_batch or (bool(also) and not any(is_named_exactly(change, episode) for change in needed))
    return Explanation(needed, also, dead_ends, correction, is_batch, is_unsure)


def _with_variables(needed: list[Change], episode: Episode) -> list[Change]:
    """`rails db:drop` does something else without the `export RAILS_ENV=test` before it, though that cured nothing."""
    programs = [c for c in needed if c.kind == changes.COMMAND and roles.having(c.parts, roles.RUN)]
    last = max((change.number for change in programs), default=0)
    exports = {c.text: c for c in reversed(episode.changes) if c.number < last and re.match(EXPORTS, c.text)}
    told = {change.text for change in needed}
    missing = [change for text, change in exports.items() if text not in told]
    return sorted([*needed, *missing], key=lambda change: change.number) if missing else needed


def _is_batch(made: list[Change], correction: str, episode: Episode) -> bool:
    """They do different things in different places, and the error does not point plainly to them all."""
    if pointed_to := [change for change in made if bearing(change, episode) == STRONG]:
        return any(_is_bystander(change, pointed_to) for change in made if change not in pointed_to)
    different = {diffs.essence(change): change for change in made}
    # Beside other errors, each function of a file may have been edited for another of them.
    places = {(c.path or c.text, c.scope if episode.beside else "") for c in different.values() if not sets_up(c)}
    is_another_road = bool(correction and places) and not symptoms.cannot_start(episode.headline)
    return len(places) > 1 or is_another_road


def _is_bystander(edit: Change, pointed_to: list[Change]) -> bool:
    """It rewrites code of another function, and brings in or drops none of the names that the plain fix does."""
    is_rewrite = _edits_code(edit) and edit.lines("-") and edit.lines("+")
    return bool(is_rewrite) and not any(
        (edit.scope and (edit.path, edit.scope) == (other.path, other.scope))
        or changed_names(edit) & changed_names(other)
        for other in pointed_to
    )


def _named(possible: list[Change], episode: Episode) -> list[Change]:
    named = [change for change in possible if bears_on_error(change, episode)]
    if named and not episode.wrote_code and not any(_is_singled_out(change, episode) for change in named):
        # Every edit was a repair, and the place where an error shows is too often not the one that cures it.
        return []
    # Beside better evidence, a word that an edit shares with the error is chance.
    pointed_to = [change for change in named if change.path and bearing(change, episode) == STRONG]
    in_named_files = [change for change in named if change.path and names_file(episode, change.path)]
    # An edit that is only in a file of the traceback was most often for another error, if there were others.
    has_other_purposes = len(in_named_files) > MAX_EDITS_FOR_ONE_PURPOSE or bool(episode.beside)
    if plain := pointed_to if pointed_to and has_other_purposes else pointed_to + in_named_files:
        by_chance = [c for c in named if pointed_to and installed_packages(c) and bearing(c, episode) < STRONG]
        named = [change for change in named if change in plain or not (change.path or change in by_chance)]
    # When a tool fails in its own code, and the package that the error names was changed, other edits were not why.
    replaces_package = any(installed_packages(change) and bearing(change, episode) == STRONG for change in named)
    if replaces_package and not points_into_project(episode):
        return [change for change in named if change in pointed_to or not _edits_code(change)]
    return named


def _is_singled_out(change: Change, episode: Episode) -> bool:
    """A failing test is often edited for another reason, while the cure is in the code that it calls.

    Nor does its assertion single out the script that ran it, or the package that it was made with.
    """
    if episode.is_assertion and not _edits_code(change):
        return change.kind == changes.COMMAND and change.text in episode.error
    if episode.is_assertion and is_in_named_test(change, episode):
        return is_named_exactly(change, episode)
    return bearing(change, episode) == STRONG


def _with_last_changes(named: list[Change], possible: list[Change], episode: Episode) -> list[Change]:
    """If the error was seen again after all that it points to, then what came later was needed as well."""
    last = [change for change in possible if change.number > episode.last_seen_at]
    is_incomplete = named and not episode.correction and set(last).isdisjoint(with_companions(named, possible, episode))
    return [*named, *last] if is_incomplete else named


def _set_up_if_enough(made: list[Change], episode: Episode) -> list[Change]:
    """Of many changes, those to the set-up explain a tool that stopped before it reached the project's code."""
    set_up = [change for change in made if not _edits_code(change)]
    is_before_code = symptoms.is_environmental(episode.headline) and not points_into_project(episode)
    is_sweep = len({change.path for change in made if _edits_code(change)}) > 2
    is_enough = (is_before_code and is_sweep) or episode.wording.startswith(IN_A_DEPENDENCY)
    return set_up if is_enough and any(change.path or sets_up(change) for change in set_up) else made


def _unclaimed_if_many(made: list[Change], episode: Episode) -> list[Change]:
    """Of too many changes, those that no other error points to. A failed assertion may merely follow from those."""
    unclaimed = [change for change in made if change.number not in episode.claimed]
    is_many = len({change.path or change.text for change in made}) > MAX_UNEXPLAINED_CHANGES
    return unclaimed if is_many and any(change.path for change in unclaimed) and not episode.is_assertion else made


def _edits_code(change: Change) -> bool:
    return change.kind in changes.FILE_KINDS and not files.is_settings(change.path)


def _is_spent_input(change: Change, episode: Episode) -> bool:
    """A temporary file, such as a message's text, with which the command failed again before it was corrected."""
    is_temporary = change.path.startswith("/") and files.is_scratch(change.path)
    return is_temporary and change.number <= episode.last_seen_at and change.path not in episode.error


def _is_the_goal(change: Change, episode: Episode) -> bool:
    """Running the failed command again, with what came before it on its line, is no change."""
    failed = [part for attempt in episode.attempts for part in attempt.parts]
    is_repeat = any(covers(old, new) and launch(old) == launch(new) for old in failed for new in change.parts)
    return change.kind == changes.COMMAND and (is_repeat or change.text in (*episode.failed_forms, *episode.context))


def _had_no_effect(change: Change, episode: Episode, made: list[Change]) -> bool:
    """An environment that later commands use is no dead end, though making it cleared nothing."""
    if change.failed:
        return True
    is_repeated = any(other.text == change.text and other.number > change.number and not other.failed for other in made)
    is_used_later = makes_or_enters_venv(change)
    return not (is_repeated or is_used_later) and any(start < change.number <= end for start, end in episode.no_effect)


def _was_meant_to_fix(change: Change, episode: Episode, made: list[Change]) -> bool:
    if any(other.text == change.text and other.number > change.number for other in made):
        return False
    return bears_on_error(change, episode) if change.failed else command_may_matter(change, episode, False)


def _without_stray_installs(made: list[Change]) -> list[Change]:
    """A package starts no server, so its install counts only if another step uses it."""
    others = [change for change in made if not installed_packages(change)]
    used = telling_words(" ".join(change.text for change in others))
    return [
        change
        for change in made
        if not others or change in others or used & telling_words(" ".join(installed_packages(change)))
    ]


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
