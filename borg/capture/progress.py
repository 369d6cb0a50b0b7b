"""What one command line means for an open episode: the error stayed, gave way to another, or is gone."""

import re

from borg.capture import changes, diffs, findings, goals, outcomes, roles, symptoms
from borg.capture.adherence import follows_hint
from borg.capture.changes import Change
from borg.capture.command_run import Run
from borg.capture.episode import FAILED, HELPED, Episode
from borg.capture.error_groups import ASSERTION_WORDING
from borg.capture.failures import Failure
from borg.capture.retries import Attempt, Retry, find_retry
from borg.capture.shell import parse
from borg.capture.timeline import Timeline

TELLING_HEADLINE = 15  # A shorter line, such as "FAIL", is in the output of many errors.
TELLING_START = 140  # A longer message goes on to quote data or a stack, which may differ each time.
CUT_MESSAGE = r"(?m)^(?:FAILED|ERROR) \S+ - (\w+: .{25,})\.\.\.$"  # in pytest's summary
MAX_ATTEMPTS = 4
MAX_VIEWS = 2
MAX_CALLS_TO_GUESS = 5
Votes = list[tuple[str, bool]]


def is_same_error(episode: Episode, failure: Failure) -> bool:
    if episode.rule:
        return episode.rule in failure.rules
    for error in (failure, *failure.several):
        if error.key == episode.key or error.key in episode.other_views:
            return True
        # Many assertions have one wording, so they are told apart by their text.
        if episode.wording and error.wording == episode.wording and not error.wording.startswith(ASSERTION_WORDING):
            return True
    if any(episode.headline.startswith(start) for start in re.findall(CUT_MESSAGE, failure.log)):
        return True
    if episode.lacks_message and symptoms.shows(symptoms.MESSAGE, failure.headline):
        return False  # The name of a failing test is in the log of every error that it ever has.
    is_telling = len(episode.headline) >= TELLING_HEADLINE and not re.match(outcomes.VERDICT, episode.headline)
    return is_telling and _message(episode) in failure.log


def _message(episode: Episode) -> str:
    """A headline that ends in a colon, such as "Could not resolve dependency:", only leads to what went wrong."""
    below = re.search(rf"{re.escape(episode.headline)}\n.+", episode.error) if episode.headline.endswith(":") else None
    return (below[0] if below else episode.headline)[:TELLING_START]


def advance(episode: Episode, run: Run, timeline: Timeline) -> Votes:
    """Returns the verdict on the episode's hint, if this run gave one."""
    _note_change_of_folder(episode, run)
    if episode.rule == findings.FORMATTING and _has_reformatted(run):
        episode.cleared_at, episode.calls, episode.resolved = timeline.now, run.call - episode.first_call + 1, True
        return _vote(episode, timeline, timeline.now, "", helped=True)
    retry, attempt = _find_retry(episode, run, timeline)
    error = run.error
    is_same = is_same_error(episode, error) if error else _is_still_printed(episode, run)
    if retry is None:
        if error and not episode.cleared and (is_same or _is_closer_look(episode, run)):
            _note_sighting(episode, run, error)
        return []
    moment = run.moments[run.position(retry.parts[0])]
    # Agents activate their environment anew on every line.
    made = timeline.between(episode.last_seen_at, moment, episode.thread)
    is_as_before = not episode.cleared and all(change.text in episode.context for change in made)
    is_unchanged = is_as_before and _is_another_view(episode, retry, error)
    if is_same or (error and _cannot_start(episode, retry, error)):
        return _stayed(episode, run, retry, timeline, moment)
    if error and is_unchanged and _has_failed(run, retry) and not episode.rule:
        _note_sighting(episode, run, error)
        return []
    comes_after_failure = error and run.position(retry.parts[0]) > run.position(error.parts[-1])
    is_unclear = run.outcome == outcomes.UNCLEAR and not _search_finds_no_error(episode, run, retry)
    if (is_unclear or comes_after_failure) and not run.has_printed_success(retry.parts):
        return []
    if not episode.cleared:
        is_behind_slip = error and _has_failed(run, retry) and any(map(timeline.has_written_slip, error.errors))
        is_hidden = is_behind_slip or run.filters_out(episode.headline, retry.parts[-1])
        if is_hidden or _fails_unseen(episode, run) or _is_printed_beside(episode, run, moment):
            return []
        _cleared(episode, run, retry, attempt, moment)
    if error and _has_failed(run, retry):
        episode.next_key = episode.next_key or error.key
        shows_neighbour = any(other.wording in episode.beside for other in error.errors)
        has_come_as_far = shows_neighbour and not run.may_hide_errors(episode.search)
        may_be_hidden = episode.may_have_stayed and not episode.rule and run.may_hide_errors(episode.search)
        is_doubtful = may_be_hidden and not _was_aimed_at(episode, timeline)
        episode.resolved = has_come_as_far or (_got_further(episode, error, retry) and not is_doubtful)
    else:
        episode.resolved, episode.verify = True, _shown(run, retry)
    if run.hidden or (episode.resolved and error and error.ignored):
        episode.ignored = True
    if not episode.resolved:
        return []
    episode.passed_at = run.step.time
    return _vote(episode, timeline, episode.cleared_at or 0, episode.correction, helped=True)


def was_only_hidden(episode: Episode, later: list[Change]) -> bool:
    """The error went out of sight before the changes that came `later`, and yet one of those may be its cure."""
    if diffs.is_restored(episode.changes, later):
        return True
    if not episode.may_have_stayed or episode.may_have_been_supplied:
        return False
    from borg.capture.evidence import bears_on_error

    return not any(bears_on_error(change, episode) for change in episode.changes)


def _was_aimed_at(episode: Episode, timeline: Timeline) -> bool:
    """The error points plainly to a change that was made before it went out of sight."""
    from borg.capture.evidence import STRONG, bearing

    made = timeline.for_episode(episode, episode.cleared_at or 0)
    return any(bearing(change, episode) == STRONG for change in made)


def _fails_unseen(episode: Episode, run: Run) -> bool:
    """One of its tests still fails, and a filter has left only the test's name."""
    if run.error is None or set(run.error.tests).isdisjoint(episode.tests):
        return False
    return run.may_hide_errors(episode.search) and not symptoms.shows(symptoms.MESSAGE, run.error.log)


def _is_printed_beside(episode: Episode, run: Run, moment: int) -> bool:
    """The error is in the output of another command of the line, which may have been given this one's by mistake."""
    opening = episode.headline[: 2 * TELLING_HEADLINE]
    for other in run.others:
        is_other_job = not other.error or other.error.goal != episode.goal
        if is_other_job and len(opening) >= TELLING_HEADLINE and opening in other.line.output:
            return not re.search(outcomes.SUCCESS, run.line.output)
        if other.error and other.moments[other.failed_at] == moment and is_same_error(episode, other.error):
            return not run.line.output.strip()
    return False


def _search_finds_no_error(episode: Episode, run: Run, retry: Retry) -> bool:
    """A search for errors that would have shown this one shows none."""
    search = run.search_after(retry.parts[-1])
    is_finished = run.step.status in (0, 1, None) and not (run.step.truncated or run.step.background)
    shows_error = re.search(outcomes.DIAGNOSTIC, run.line.output) or re.search(outcomes.VERDICT, run.line.output)
    sought = [word for word in re.split(r"\\?\|", search) if "error" in word.lower()]
    is_in_sight = search == episode.search or (not run.is_cut and any(word in episode.error for word in sought))
    return is_finished and bool(sought) and is_in_sight and not shows_error


def _has_reformatted(run: Run) -> bool:
    """A formatter that has run has formatted, and agents often go straight on to commit."""
    return run.outcome == outcomes.PASSED and not run.hidden and any(map(roles.reformats, run.line.parts))


def _find_retry(episode: Episode, run: Run, timeline: Timeline) -> tuple[Retry | None, Attempt]:
    """The line's attempt at the episode's goal, and the earlier command that it repeats."""
    for attempt in episode.attempts:
        retry = find_retry(attempt, episode.error, run.line, episode.tests)
        if retry and _is_in_time(retry, run.call - episode.first_call) and _may_lint(episode, retry):
            if episode.by_another_road and episode.cleared:  # The install was repeated after all.
                episode.by_another_road, episode.cleared_at = False, None
            return retry, attempt
    if episode.cleared and episode.correction:
        corrected = Attempt(episode.correction, run.line.cwd, "")
        if retry := find_retry(corrected, episode.error, run.line):
            return retry, corrected
    # With this import come the rules of evidence, which a plain retry can do without.
    from borg.capture.stand_ins import stand_in

    return stand_in(episode, run, timeline), episode.attempts[0]


def _may_lint(episode: Episode, retry: Retry) -> bool:
    """`mocha` may stand for the tests of `npm test`, but not for a linter that ran before them."""
    runs_only_tests = all(goals.goal_of(p) == goals.TEST and p.program not in goals.TASK_RUNNERS for p in retry.parts)
    return not (episode.rule and runs_only_tests and episode.programs.isdisjoint(p.program for p in retry.parts))


def _is_in_time(retry: Retry, calls: int) -> bool:
    """A command that was typed before the failure was seen corrects nothing, unless it was meant for that case."""
    if retry.corrected and not calls:
        return retry.parts[0].joint == "||"
    return not retry.is_guess or calls <= MAX_CALLS_TO_GUESS


def _is_another_view(episode: Episode, retry: Retry, error: Failure | None) -> bool:
    """A check that ran and failed prints the same failure differently under another option or another name."""
    if not retry.corrected:
        return True
    before = {word for part in parse(episode.command) for word in part.words}
    has_new_variable = any("=" in word for part in retry.parts for word in set(part.prefix) - before)
    is_other_install = any("/" in part.path and part.path not in before for part in retry.parts)
    has_run = bool(episode.tests or episode.passed_tests) or symptoms.shows(symptoms.TYPE_CHECK, episode.error)
    passes_more = error is not None and error.passed_tests > episode.passed_tests
    return has_run and not (has_new_variable or is_other_install or retry.moved or passes_more)


def _has_failed(run: Run, retry: Retry) -> bool:
    """False if the retry passed and a later part of its line failed."""
    return run.position(retry.parts[-1]) >= run.failed_at and not run.has_printed_success(retry.parts)


def _cannot_start(episode: Episode, retry: Retry, error: Failure) -> bool:
    """A form of the command that cannot even start has cleared nothing."""
    is_blamed = any(part is failed for part in retry.parts for failed in error.parts)
    return is_blamed and retry.corrected and not episode.cleared and symptoms.cannot_start(error.headline)


def _is_still_printed(episode: Episode, run: Run) -> bool:
    """With no exit status to go by, an error that no pattern knows is recognised by having been seen before."""
    has_status = run.step.status is not None and all(part.joint != "|" for part in run.line.parts)
    if has_status or len(episode.headline) < TELLING_HEADLINE:
        return False
    _, found, rest = run.step.output.rpartition(episode.headline)
    return bool(found) and not re.search(outcomes.SUCCESS, rest)


def _is_closer_look(episode: Episode, run: Run) -> bool:
    """Some of the failing tests were run again, with nothing changed, to see their errors."""
    tests = set(run.error.tests) if run.error else set()
    is_unchanged = run.moments[run.failed_at] == episode.last_seen_at
    # On one line they are another package's tests of the same name, since the failure had not been seen yet.
    return is_unchanged and run.call > episode.first_call and bool(tests) and tests == set(episode.tests)


def _note_sighting(episode: Episode, run: Run, error: Failure) -> None:
    episode.times += 1
    episode.calls = run.call - episode.first_call + 1
    if run.hidden or error.ignored:
        return
    # Where a run had several errors, a look that shows one other is most likely at one of those.
    is_new_view = not (episode.rule or episode.beside or error.several or is_same_error(episode, error))
    had_message, has_message = (symptoms.shows(symptoms.MESSAGE, text) for text in (episode.error, error.headline))
    if is_new_view and has_message and not had_message:
        episode.describe_as(error)
    elif is_new_view and len(episode.other_views) < MAX_VIEWS:
        episode.other_views[error.key] = error.error
    attempt = Attempt(error.command, run.line.cwd, error.parts[0].folder)
    if attempt not in episode.attempts and len(episode.attempts) < MAX_ATTEMPTS:
        episode.attempts.append(attempt)


def _stayed(episode: Episode, run: Run, retry: Retry, timeline: Timeline, moment: int) -> Votes:
    """If the error had cleared and is back, then what took its place only hid it."""
    shown = _shown(run, retry) if retry.corrected and not run.hidden else ""
    votes = _vote(episode, timeline, moment, shown, helped=False)
    fingerprint = run.error.fingerprint if run.error else episode.fingerprint
    is_same_line = run.error and run.error.command == episode.command and len(run.line.parts) <= 2
    got_further = (
        run.error
        and moment > episode.last_seen_at
        and (
            all(error.key != episode.key and error.key not in episode.other_views for error in run.error.errors)
            or run.error.passed_tests > episode.passed_tests
            or (is_same_line and fingerprint != episode.fingerprint)
        )
    )
    if not got_further:
        episode.no_effect.append([episode.last_seen_at, moment])
    if shown and shown not in episode.failed_forms and not (got_further or _is_another_view(episode, retry, run.error)):
        episode.failed_forms = [*episode.failed_forms, shown][-MAX_ATTEMPTS:]
    episode.times += 1
    episode.calls = run.call - episode.first_call + 1
    episode.last_seen_at, episode.fingerprint = moment, fingerprint
    episode.cleared_at, episode.next_key, episode.correction = None, "", ""
    episode.by_another_road = episode.needed_approval = False
    return votes


def _cleared(episode: Episode, run: Run, retry: Retry, attempt: Attempt, moment: int) -> None:
    episode.cleared_at, episode.calls = moment, run.call - episode.first_call + 1
    episode.may_have_stayed = run.may_hide_errors(episode.search) and bool(episode.beside or episode.rule)
    episode.needed_approval = run.step.unsandboxed and not episode.unsandboxed
    if attempt in episode.attempts:
        episode.command = attempt.command
    if retry.corrected or episode.moved_by:
        shown = _shown(run, retry)
        episode.correction = f"{episode.moved_by} && {shown}" if episode.moved_by else shown
        episode.is_guess = retry.is_guess and not _has_same_count(episode, run)


def _has_same_count(episode: Episode, run: Run) -> bool:
    from borg.capture.stand_ins import same_tests

    return episode.cleared_at != episode.last_seen_at and same_tests(episode, run) is not None


def _got_further(episode: Episode, error: Failure, retry: Retry) -> bool:
    """Another error may merely hide the old one. It does not if the run has plainly come past it."""
    if episode.rule:
        return bool(error.rules) and not any(finding.rule.startswith("typecheck") for finding in error.findings)
    has_run = symptoms.shows(symptoms.TEST_RUN, error.log) or bool(error.rules)
    had_run = symptoms.shows(symptoms.TEST_RUN, episode.error) or episode.passed_tests > 0
    could_not_start = symptoms.cannot_start(episode.error) or not had_run
    if episode.correction and has_run and (could_not_start or "[setup failed]" in episode.error):
        return episode.cleared_at == episode.last_seen_at or error.passed_tests > episode.passed_tests
    return error.passed_tests > episode.passed_tests and not retry.is_guess


def _vote(episode: Episode, timeline: Timeline, moment: int, correction: str, *, helped: bool) -> Votes:
    """A hint is judged once, by the first run after it was followed."""
    if not episode.hint_id or episode.hint_outcome:
        return []
    made = timeline.between(episode.last_seen_at, moment, episode.thread)
    if not follows_hint(episode.hint_fix, made, episode.command, correction, unsandboxed=episode.needed_approval):
        return []
    episode.hint_outcome = HELPED if helped else FAILED
    return [(episode.hint_id, helped)]


def _note_change_of_folder(episode: Episode, run: Run) -> None:
    """A line that is only `cd web` moves the agent's shell, so the retry that follows is in the new folder."""
    parts = run.line.parts
    is_alone = len(parts) == 1 and not run.others
    only_moves = is_alone and parts[0].program == "cd" and parts[0].operands and run.outcome == outcomes.PASSED
    if only_moves and not episode.cleared and symptoms.shows(symptoms.WRONG_FOLDER, episode.headline):
        episode.moved_by = parts[0].text
    elif episode.moved_by and not episode.cleared:
        episode.attempts[0] = episode.attempts[0]._replace(cwd=run.line.cwd, folder="")


def _shown(run: Run, retry: Retry) -> str:
    """The retried commands with the `cd` that they needed, and without filters such as `| tail`."""
    folder = retry.parts[0].folder
    moves = [f"cd {folder}"] if folder and (retry.moved or not re.match(r"/|\.$", folder)) else []
    return " && ".join([*moves, *(part.shown for part in retry.parts)])[: changes.MAX_COMMAND * 2]
