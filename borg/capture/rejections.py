"""Why an episode teaches nothing: one named rule a row. The tests hold examples that each must and must not match."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from borg.capture import changes, diffs, evasions, files, scopes, symptoms
from borg.capture.activity import stash_after
from borg.capture.changes import Change, before_and_after, sets_up
from borg.capture.episode import Episode
from borg.capture.evidence import (
    NONE,
    STRONG,
    bearing,
    bears_on_error,
    changes_dialect,
    is_in_named_test,
    is_named_exactly,
    replaces_cited_line,
    supplies_missing_file,
)
from borg.capture.explanation import MAX_UNEXPLAINED_CHANGES, Explanation
from borg.capture.packages import installed_packages
from borg.capture.relevance import MAX_CALLS_UNEXPLAINED, is_out_of_reach
from borg.capture.removals import advises_sweep, may_destroy
from borg.capture.shell import file_name
from borg.capture.symptoms import shows
from borg.capture.wording import short
from borg.trace.fields import LessonKind

MAX_DIFFERENT_EDITS = 20
MAX_CHANGED_LINES = 40
LINES_IN_A_HINT = 40
MAX_SCRIPT_LINES = 14
# A plain `git reset` and `git restore --staged` leave the files as they are.
UNDOES = r"git (?:restore\b(?! --staged(?! --worktree))|reset\b.* --(?:hard|merge|keep)|(?:revert|checkout|switch)\b)"


@dataclass(frozen=True)
class Facts:
    episode: Episode
    kind: LessonKind
    fix: Explanation
    example: Change | None = None  # for a lint rule

    @cached_property
    def changes(self) -> list[Change]:
        """All that could have hidden the error, whether or not it is shown as part of the fix."""
        commands = [change for change in self.episode.changes if change.kind == changes.COMMAND]
        edits = [change for change in diffs.still_in_effect(self.episode.changes) if change.kind != changes.COMMAND]
        made = [change for change in (*commands, *edits) if not is_out_of_reach(change, self.episode)]
        return [change for change in made if not self._is_in_unrelated_test(change)]

    def _is_in_unrelated_test(self, change: Change) -> bool:
        """An exception names what was changed for it, and has nothing in common with this edit inside a test."""
        episode = self.episode
        is_exception = episode.is_at_run_time and not episode.is_assertion
        if not (is_exception and scopes.test_in(change.scope)) or change in self.fix.needed:
            return False
        return not bears_on_error(change, episode) and any(is_named_exactly(edit, episode) for edit in self.fix.edits)


class Rejection(NamedTuple):
    reason: str  # as `borg learn` reports it
    kinds: tuple[LessonKind, ...]
    applies: Callable[[Facts], bool]
    agent_may_know: bool = False  # there was a fix, and only these rules cannot tell what it was
    may_misjudge_batch: bool = False  # among many changes, the one that it objects to may be for another error


def rejection_of(facts: Facts) -> Rejection | None:
    return next((rule for rule in REJECTIONS if facts.kind in rule.kinds and rule.applies(facts)), None)


def _opted_out(facts: Facts) -> bool:
    return facts.episode.ignored


def _never_passed(facts: Facts) -> bool:
    return not (facts.episode.resolved or facts.episode.was_left_at_refused_pattern)


def _removed_test(facts: Facts) -> bool:
    if facts.episode.is_assertion and any(map(evasions.guards_assertion, facts.changes)):
        return True
    return not symptoms.missing_program(facts.episode.headline) and any(map(evasions.removes_tests, facts.changes))


def _silenced(facts: Facts) -> bool:
    episode, fix = facts.episode, facts.fix
    if facts.kind == LessonKind.RULE:
        is_reset = any(evasions.sets_rule(change, episode.rule) for change in episode.changes)
        return is_reset or (facts.example is None and any(map(evasions.silences, episode.changes)))
    if re.search(evasions.SILENCERS, fix.correction) and not re.search(evasions.SILENCERS, episode.command):
        return True
    if _hid_fatal_warning(facts):
        return True
    if fix.edits and not episode.is_at_run_time and all(evasions.casts_away(e, episode.headline) for e in fix.edits):
        return True
    # A linter that missed its settings has found nothing yet, so the rules that they turn off silence nothing.
    made = [c for c in (fix.needed if fix.also else facts.changes) if not supplies_missing_file(c, episode)]
    return any(
        evasions.silences(change, at_run_time=episode.is_at_run_time)
        or evasions.loosens_settings(change, episode.error)
        for change in made
    )


def _hid_fatal_warning(facts: Facts) -> bool:
    """The code that a compiler warned of was left as it is, and the build was made less strict."""
    episode, fix = facts.episode, facts.fix
    if not shows(symptoms.FATAL_WARNING, episode.headline):
        return False
    if any(bearing(edit, episode) == STRONG for edit in fix.code_edits):
        return False
    steps = before_and_after(facts.changes, episode.command, episode.correction)
    if any(evasions.weakens_warnings(before, after) for before, after in steps):
        return True
    is_patched = any(part.program in ("patch", "git") for command in fix.commands for part in command.parts)
    may_be_cured = fix.code_edits or is_patched or any(map(sets_up, fix.commands)) or changes_dialect(episode)
    return bool(fix.needed or fix.correction) and not may_be_cured


def _overrode_safeguard(facts: Facts) -> bool:
    steps = before_and_after(facts.fix.needed, facts.episode.command, facts.fix.correction)
    return any(evasions.overrides_safeguard(before, after) for before, after in steps)


def _is_unsafe_to_tell(facts: Facts) -> bool:
    """A removal names no place, or is too long to be told whole, and what is cut off may be what it spares."""
    told = [change.shown for change in (*facts.fix.needed, *facts.fix.also) if change.kind == changes.COMMAND]
    return any(advises_sweep(f"`{text}`") or (may_destroy(text) and short(text) != text) for text in told)


def _names_process_id(facts: Facts) -> bool:
    """Next time that number belongs to another process."""
    parts = [part for command in facts.fix.commands for part in command.parts]
    return any(part.program in ("kill", "taskkill") and any(map(str.isdigit, part.operands)) for part in parts)


def _rewrote_expectation(facts: Facts) -> bool:
    episode, fix = facts.episode, facts.fix
    is_assertion = episode.is_assertion
    if episode.is_at_run_time and not episode.has_stopped_tests and any(map(evasions.expects_error, fix.edits)):
        return True
    if is_assertion and any(
        evasions.may_rewrite_expectation(edit, episode.error, is_in_failing_test=is_in_named_test(edit, episode))
        for edit in fix.edits
    ):
        return True
    if "doctest" in f"{episode.command} {episode.error}".lower() and any(map(evasions.rewrites_doctest, fix.edits)):
        return True
    return any(evasions.rewrites_expectation(change, is_assertion) for change in facts.changes)


def _lacks_message(facts: Facts) -> bool:
    """The same test may fail next time for any other reason."""
    return facts.episode.lacks_message and bool(facts.fix.needed)


def _undid_work(facts: Facts) -> bool:
    episode = facts.episode
    if episode.command.startswith("git "):
        return False
    is_stashed = False
    for part in (part for change in episode.changes for part in change.parts):
        is_stashed = stash_after(part, is_stashed)
    return is_stashed or any(_undoes_earlier_work(change, episode.changes) for change in episode.changes)


def _undoes_earlier_work(command: Change, made: list[Change]) -> bool:
    """To take back an attempt at the repair is no such thing."""
    attempts = {file_name(change.path) for change in made if change.path and change.number < command.number}
    is_undoing = command.kind == changes.COMMAND and re.match(UNDOES, command.text)
    return bool(is_undoing) and attempts.isdisjoint(map(file_name, command.text.split()))


def _has_no_example(facts: Facts) -> bool:
    return facts.example is None


def _is_scratch(facts: Facts) -> bool:
    """A throwaway script teaches only what it needed installed, or a few lines that some other code asked of it."""
    episode, fix = facts.episode, facts.fix
    if episode.missing_path:
        is_written_later = any(file_name(edit.path) == file_name(episode.missing_path) for edit in fix.edits)
        return is_written_later or any(map(files.is_scratch, (episode.missing_path, *episode.missing_path.split("/"))))
    if not episode.is_scratch or episode.is_import_probe:
        return False
    if (fix.commands and all(map(sets_up, fix.needed))) or (fix.correction and not fix.needed):
        return False
    added = [line for edit in fix.edits for line in edit.lines("+")]
    is_own_bug = not _is_raised_elsewhere(episode) or shows(symptoms.ASSERTION, episode.error)
    is_own_bug |= "cannot import name" in episode.headline
    return is_own_bug or not all(_is_script_file(edit, episode) for edit in fix.edits) or len(added) > MAX_SCRIPT_LINES


def _is_raised_elsewhere(episode: Episode) -> bool:
    """The innermost frame of the traceback is not in the script."""
    frames = episode.frames
    return bool(frames) and file_name(frames[-1]) not in episode.command and not frames[-1].startswith("<std")


def _is_script_file(edit: Change, episode: Episode) -> bool:
    return file_name(edit.path) in episode.command or any(map(files.is_scratch, edit.path.split("/")))


def _is_unseen(facts: Facts) -> bool:
    episode, fix = facts.episode, facts.fix
    is_pointed_to = any(bearing(change, episode) == STRONG for change in fix.needed)
    others = [] if is_pointed_to or episode.wrote_code else diffs.still_in_effect(episode.changes)
    latest = [edit for edit in (*fix.edits, *others) if edit.number > episode.last_seen_at]
    unshown = [edit.path for edit in latest if edit.kind == changes.EDIT and not edit.text]
    if any(not (files.is_secret(path) or files.is_prose(path) or files.is_scratch(path)) for path in unshown):
        return True
    is_explained = fix.edits or any(map(sets_up, fix.commands)) or symptoms.cannot_start(episode.headline)
    return not is_explained and any(change.kind == changes.UNSEEN for change in episode.changes)


def _is_flaky(facts: Facts) -> bool:
    """Nothing was changed, or nothing that could explain why a test or a connection now works."""
    episode, fix = facts.episode, facts.fix
    if episode.needed_approval and shows(symptoms.BLOCKED, episode.error):
        return False
    if not fix.needed:
        is_option = bool(fix.correction) and fix.correction.split()[0] == episode.command.split()[0]
        return not fix.correction or (is_option and shows(symptoms.TRANSIENT, episode.headline))
    if any(bears_on_error(change, episode) for change in fix.needed):
        return False
    if shows(symptoms.TRANSIENT, episode.headline):
        return True
    return shows(symptoms.ASSERTION, episode.error) and not fix.edits and not any(map(sets_up, fix.commands))


def _is_slip(facts: Facts) -> bool:
    episode, edits = facts.episode, facts.fix.code_edits
    if episode.is_fresh_slip and not any(map(sets_up, facts.fix.commands)):
        return True
    if episode.right_path:
        wrong, right = (file_name(path).rpartition(".") for path in (episode.missing_path, episode.right_path))
        return wrong[2] == right[2] and symptoms.is_typo(wrong[0], right[0])
    if facts.kind == LessonKind.DETOUR and short(facts.fix.correction) == short(episode.command):
        return True  # Only a long quoted argument changed, such as a query.
    if episode.is_attempted_fix and not facts.fix.needed:
        return bool(re.search(r"No matching distribution|\bE404\b", episode.error))  # A dead end of the other error.
    if not edits or (facts.fix.commands and any(map(sets_up, facts.fix.commands))):
        return False
    # Old code on a new interpreter fails with the same errors as a slip, and then nobody has touched it yet.
    is_untouched = not (episode.wrote_code or episode.is_scratch)
    if episode.changed_dependencies and is_untouched:
        return episode.headline.startswith("IndentationError")  # No upgrade brings that one.
    if all(_mends_typo(edit, episode.headline) for edit in edits):
        return True
    if "bad interpreter" in episode.headline or _follows_changed_interface(facts):
        return False
    if episode.is_setting_up and is_untouched and shows(symptoms.NATIVE_COMPILER, episode.error):
        return False
    return shows(symptoms.SLIP, episode.headline)


def _mends_typo(edit: Change, headline: str) -> bool:
    """One misspelt word, which the error quotes. Renamed interfaces can differ by a final "s" or an underscore."""
    old, new = (set(re.findall(r"\w+", " ".join(edit.lines(mark)))) for mark in "-+")
    if len(old - new) != 1 or len(new - old) != 1:
        return False
    (wrong,), (right,) = old - new, new - old
    return wrong in headline and wrong != f"{right}s" and len(wrong) > 3 and symptoms.is_typo(wrong, right)


def _follows_changed_interface(facts: Facts) -> bool:
    return shows(symptoms.CHANGED_INTERFACE, facts.episode.headline) and not _defines_missing_name(facts)


def _is_work_in_progress(facts: Facts) -> bool:
    """The code went from red to green as the conversation was writing it."""
    episode, edits = facts.episode, facts.fix.code_edits
    is_assertion = shows(symptoms.ASSERTION, episode.error)
    if episode.is_scratch:
        return False
    names_own_file = _names_own_file(f"{episode.error} {episode.command}", episode)
    if not edits:
        return is_assertion and bool(facts.fix.edits) and names_own_file
    if _follows_changed_interface(facts) or "bad interpreter" in episode.headline:
        return False
    is_conflict = any("<<<<<<<" in edit.text for edit in edits)
    if is_conflict or shows(symptoms.STUB, episode.error) or _defines_missing_name(facts):
        return True
    if episode.is_setting_up and _was_overlooked_in_port(facts):
        return False
    if any(files.tag(edit.path) in episode.own_files for edit in edits) or names_own_file:
        return True
    # After an upgrade, untouched code fails because of the upgrade.
    if episode.changed_dependencies:
        return is_assertion and episode.wrote_code
    return is_assertion or episode.wrote_code


def _was_overlooked_in_port(facts: Facts) -> bool:
    """An agent ports what it can by reading, and the first run then finds more of the same in the same files."""
    episode, fix = facts.episode, facts.fix
    if any(installed_packages(command) and is_named_exactly(command, episode) for command in fix.commands):
        return True
    is_from_library = re.search(r"-packages/|node_modules/", episode.error) and not episode.is_assertion
    new_files = [e for e in fix.code_edits if not (e.lines("- ") or e.scope or files.tag(e.path) in episode.own_files)]
    leaves_own_lines = all(edit.is_in_committed_code or edit in new_files for edit in fix.code_edits)
    return leaves_own_lines and (bool(is_from_library) or not _names_own_file(episode.error, episode))


def _defines_missing_name(facts: Facts) -> bool:
    """The fix is the feature itself: it defines the name, or adds the module, that the error missed."""
    headline = facts.episode.headline
    if shows(symptoms.NATIVE_COMPILER, headline) and not shows(symptoms.UNKNOWN_TO_COMPILER, headline):
        return False  # A compiler's other messages quote names that are there.
    missed = set(re.findall(r"\w+", headline))
    # If a library passes the argument, then its interface has changed.
    frames = facts.episode.frames
    is_from_library = "-packages/" in frames[-1] if frames else facts.episode.changed_dependencies
    parameters = [] if is_from_library else re.findall(r"unexpected keyword argument '(\w+)'", headline)
    for edit in facts.fix.code_edits:
        before, after = (scopes.defined_names(edit.lines(mark)) for mark in "-+")
        adds_parameter = any(re.search(rf"(?m)^\+.*def .*\b{name}\b", edit.text) for name in parameters)
        is_module = file_name(edit.path).partition(".")[0] in missed and shows(symptoms.MISSING, headline)
        if (after - before) & missed or adds_parameter or (is_module and edit.lines("+") and not edit.lines("- ")):
            return True
    return False


def _names_own_file(text: str, episode: Episode) -> bool:
    paths = re.findall(r"[\w./-]+\.\w+", text)
    return any(files.tag(path) in episode.own_files for path in paths if files.is_code(path))


def _has_too_many_changes(facts: Facts) -> bool:
    episode, fix, needed = facts.episode, facts.fix, facts.fix.needed
    if any(replaces_cited_line(change, episode) for change in needed):
        return False  # That edit is shown first.
    different = {diffs.swap(edit): edit for edit in fix.edits}.values()
    evidence = max((bearing(change, episode) for change in needed), default=NONE)
    if evidence == STRONG and (not fix.is_batch or any(is_named_exactly(change, episode) for change in needed)):
        return len(different) > MAX_DIFFERENT_EDITS
    # What follows is a guess. The change that mattered may be any that it leaves out, or that a hint has no room for.
    leaves_out_repairs = (
        evidence < STRONG and not episode.wrote_code and any(files.is_code(change.path) for change in fix.also)
    )
    is_cut = sum(map(diffs.shown_lines, different)) > LINES_IN_A_HINT
    if leaves_out_repairs or is_cut or (episode.by_another_road and fix.is_batch):
        return True
    if evidence > NONE:
        return False
    unexplained = [change for change in needed if not sets_up(change)]
    # The same replacement in many files is one change.
    count = min(len({change.path or change.text for change in unexplained}), len(set(map(diffs.swap, unexplained))))
    is_long = episode.calls > MAX_CALLS_UNEXPLAINED and bool(fix.code_edits)
    return is_long or count > MAX_UNEXPLAINED_CHANGES


def _is_too_long(facts: Facts) -> bool:
    edits = facts.fix.edits
    return bool(edits) and all(len(edit.lines("+-")) > MAX_CHANGED_LINES for edit in edits)


FIXES = (LessonKind.FIX, LessonKind.DETOUR)
SOLVED = (*FIXES, LessonKind.HABIT, LessonKind.RULE)
# The first rule that applies gives the reason.
REJECTIONS = (
    Rejection("opted out", tuple(LessonKind), _opted_out),
    Rejection("never passed", SOLVED, _never_passed),
    Rejection("a test was removed or skipped", FIXES, _removed_test, may_misjudge_batch=True),
    Rejection("a check was silenced", (*FIXES, LessonKind.RULE), _silenced, may_misjudge_batch=True),
    Rejection("a safeguard was overridden", FIXES, _overrode_safeguard),
    Rejection("a removal could do harm elsewhere", FIXES, _is_unsafe_to_tell),
    Rejection("a process was ended by its id", FIXES, _names_process_id),
    Rejection("the work was undone", FIXES, _undid_work, may_misjudge_batch=True),
    Rejection("no short example of the rule", (LessonKind.RULE,), _has_no_example),
    Rejection("the expected output was rewritten", FIXES, _rewrote_expectation, may_misjudge_batch=True),
    Rejection("a scratch script", (*FIXES, LessonKind.HABIT), _is_scratch, may_misjudge_batch=True),
    Rejection("a slip that the error explains", (*FIXES, LessonKind.HABIT), _is_slip),
    Rejection("work in progress", FIXES, _is_work_in_progress, may_misjudge_batch=True),
    Rejection("the error's message was not seen", FIXES, _lacks_message),
    Rejection("the change was not seen", FIXES, _is_unseen, agent_may_know=True),
    Rejection("passed with no change", FIXES, _is_flaky),
    Rejection("too many changes to tell which mattered", FIXES, _has_too_many_changes, agent_may_know=True),
    Rejection("the fix is too long to show", FIXES, _is_too_long, agent_may_know=True),
)
