"""Follows one conversation's steps, from hooks or a transcript, and keeps an episode for each error."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from borg.capture import failures, goals, logs, mistakes, outcomes, roles, symptoms
from borg.capture.activity import Activity, stash_after
from borg.capture.changes import Change, Clean, placed
from borg.capture.command_run import Run
from borg.capture.episode import Episode, without_text
from borg.capture.events import Command, Edit, Step, ToolCall
from borg.capture.extent import is_narrowed
from borg.capture.failures import Failure
from borg.capture.files import is_in_repository
from borg.capture.line_reader import MAX_LINE, MAX_LOG, LineReader
from borg.capture.opening import MAX_FINDINGS, Opener
from borg.capture.privacy import Ignored
from borg.capture.progress import advance, is_same_error, was_only_hidden
from borg.capture.retries import Attempt
from borg.capture.shell import Part, parse
from borg.capture.timeline import HIDDEN, ChangeReader, Timeline, with_git_edits
from borg.project import project_root
from borg.text import timestamp

if TYPE_CHECKING:
    from borg.capture.worktree import WorkTree

MAX_OPEN = 40
MAX_CALLS = 50  # A pass that comes later than this owes as much to other work.
MAX_RULES = 6
RECENT_CALLS = 3


@dataclass(eq=False, repr=False)
class Progress:
    """What one step brought about."""

    closed: list[Episode] = field(default_factory=list)
    opened: list[Episode] = field(default_factory=list)
    votes: list[tuple[str, bool]] = field(default_factory=list)  # a hint that was applied, and whether it helped
    failures: list[Failure] = field(default_factory=list)  # one for each different error that is still there
    location: str = ""  # the absolute folder in which the step ran
    passed: list[Part] = field(default_factory=list)  # checks
    checked: list[Part] = field(default_factory=list)  # checks and builds that showed no failure, if only by a filter


class Engine:
    def __init__(self, state: dict[str, Any], cwd: str, clean: Clean, *, is_live: bool = False) -> None:
        """`state` is JSON that `save` brings up to date. `cwd` is where the agent works, and `clean` scrubs.

        `is_live` says that the steps are happening now, so the work tree may be asked what has changed.
        """
        if not _is_readable(state):
            state.update(open=[], changes=[], recipe=[])
        self._state, self._is_live = state, is_live
        self._root = str(project_root(cwd)) if cwd else ""
        self._ignored = Ignored(cwd)
        self._ignored.visit(self._root)
        self._activity = Activity(state, self._root)
        self._timeline = Timeline(state)
        self._reader = ChangeReader(state, self._activity, self._root, clean)
        self._opener = Opener(self._activity, self._timeline, self._reader)
        self._lines = LineReader(self._root, clean, self._ignored, self._work_tree)
        self.open = [Episode.from_json(fields) for fields in state.get("open", [])]

    @property
    def is_failing(self) -> bool:
        """A command's error is waiting to be cleared."""
        return any(not (episode.cleared or episode.is_search) for episode in self.open)

    @property
    def is_guarded(self) -> bool:
        """The conversation has met a secret or a `.borgignore`, so an error that it retypes may hold private text."""
        return bool(self._state.get("is_guarded")) or self._ignored.has_rules

    @property
    def is_setting_up(self) -> bool:
        return self._activity.is_setting_up

    def count_out_of_sight(self) -> int:
        """Of a set-up's errors, those that were not seen again after a change, though no pass was recognised."""
        unseen = [
            episode for episode in self.open if episode.is_setting_up and episode.last_call < self._activity.calls
        ]
        return sum(not episode.cleared and episode.last_seen_at < self._timeline.now for episode in unseen)

    def is_at_rest(self, progress: Progress) -> bool:
        """The step ran a check or ended an episode with nothing failing, and no error is plainly still in hand."""
        if progress.failures or not (progress.checked or any(episode.verify for episode in progress.closed)):
            return False
        is_wide = any(not is_narrowed(part) for part in progress.checked)
        return not any(
            self._activity.calls - episode.last_call < RECENT_CALLS and not (is_wide and episode.may_have_been_fixed)
            for episode in self.unfinished()
            if not (episode.cleared or episode.is_search)
        )

    def waiting_for(self, failure: Failure) -> list[Episode]:
        """The open episodes of the failure's errors."""
        return [episode for episode in self.open if not episode.cleared and is_same_error(episode, failure)]

    def save(self) -> None:
        self._state.update(is_failing=self.is_failing, is_guarded=self.is_guarded)
        self._state["open"] = [(without_text(e) if e.ignored else e).to_json() for e in self.open]
        self._state["reads_matter"] = bool(logs.writers(self.open, self._timeline.now)) or any(
            episode.resolved or mistakes.may_be_corrected_by_a_read(episode) for episode in self.open
        )
        self._timeline.save(min((episode.started_at for episode in self.open), default=self._timeline.now))
        if not self.open:
            self._state.pop("tree", None)

    def unfinished(self) -> list[Episode]:
        """The open episodes as they stand. They stay open, since a session that has ended can be resumed."""
        return [self._completed(Episode.from_json(episode.to_json())) for episode in self.open]

    def finish(self) -> list[Episode]:
        closed, self.open = [self._completed(episode) for episode in self.open], []
        return closed

    def look_for_edits(self, cwd: str) -> None:
        """Take in what was edited since the last step, for callers that are told of no edits."""
        if self.open and (tree := self._work_tree(cwd)):
            self._timeline.add(self._unreported(self._reader.from_git(tree, [])), "")
            self._timeline.note_look_at_git()

    def feed(self, step: Step, thread: str = "") -> Progress:
        """`thread` names the subagent that took the step."""
        self._activity.count(step)
        progress = Progress(closed=self._take(self._is_over))
        self._activity.note_edits(step, is_repair=self._is_repairing())
        if isinstance(step, Command):
            self._command(step, thread, progress)
        elif isinstance(step, ToolCall):
            self._tool_call(step, thread, progress)
        elif isinstance(step, Edit) and self.open:
            self._edit(step, thread)
        self._activity.note_results(step)
        finished = self._take(lambda episode: episode.resolved or episode.failed_when_stashed)
        if finished:
            # With these come all the rules for lessons, which a new failure never needs.
            from borg.capture import credit, recipes

            credit.share_out(finished, self.open)
            finished = credit.joined(finished)
            recipes.extend(self._state, finished)
        progress.closed += finished
        return progress

    def _edit(self, edit: Edit, thread: str) -> None:
        if self._ignored.covers(edit.path):
            self._timeline.add([HIDDEN], thread)
            return
        tree = self._work_tree(self._root)
        change = self._reader.of_edit(tree.with_headings(edit) if tree else edit)
        self._timeline.add([change], thread)
        self._correct_mistakes(thread, mistakes.Success(paths=[change.path] if edit.action == "update" else []))

    def _tool_call(self, call: ToolCall, thread: str, progress: Progress) -> None:
        if not call.error and not self.open:
            return
        hidden = self._ignored.named_in(" ".join([*call.arguments.values(), call.error[:MAX_LINE]]))
        # Each value is scrubbed beside its name, which may be what marks it as a secret.
        arguments = {name: self._clean_argument(name, value) for name, value in call.arguments.items()}
        if not call.error:
            if not hidden:
                self._correct_mistakes(thread, mistakes.Success.of_tool(call.name, arguments))
            return
        error = self._lines.beside([f"{name}={value[:MAX_LINE]}" for name, value in call.arguments.items()], call.error)
        if "[REDACTED" in error:
            self._state["is_guarded"] = True
        if failure := failures.of_tool(call, arguments, error):
            failure, progress.location = failure._replace(ignored=hidden), call.cwd
            self._note_failure(call, failure, thread, progress, Attempt("", "", ""), self._timeline.now)

    def _command(self, step: Command, thread: str, progress: Progress) -> None:
        raw_parts = parse(step.command)
        outcome = outcomes.outcome(step, raw_parts)
        may_have_failed = outcome == outcomes.FAILED or outcomes.may_hold_failure(step, raw_parts)
        is_passed_check = outcome == outcomes.PASSED and roles.having(raw_parts, roles.CHECK)
        if not (self.open or may_have_failed or mistakes.may_miss_path(step) or is_passed_check):
            return
        if run := self._look_at_log(step, raw_parts):
            self._note_failed_run(run, [], thread, progress)
            return
        parts, runs = self._lines.runs(step, raw_parts, self._activity.calls)
        if any(run.held_secret for run in runs):
            self._state["is_guarded"] = True
        location = next((run.location for run in runs if run.failure), runs[-1].location)
        moments = self._record_changes(step, runs, parts, raw_parts, location, thread)
        self._timeline.scrub_variables([step.command[:MAX_LINE], *(e.command for e in self.open)], self._lines.beside)
        for run in runs:
            run.moments = [moments[position] for position in run.positions]
            run.others = [other for other in runs if other is not run]
        waiting = [(episode, episode.last_seen_at) for episode in self.open if not episode.cleared]
        for run in runs:
            self._advance(run, thread, progress)
            if run.failure:
                self._note_failed_run(run, parts[: run.positions[run.failed_at]], thread, progress)
        _excuse_changes(waiting)
        # What a later command of the line has already cleared needs no hint.
        progress.failures = [failure for failure in progress.failures if self.waiting_for(failure)]
        progress.location = location
        is_followed = any(not failure.is_search for failure in progress.failures)
        if is_followed and not self._state.get("tree") and (tree := self._project_tree(location)):
            self._state["tree"] = tree.compare(None)[1]

    def _look_at_log(self, step: Command, raw_parts: list[Part]) -> Run | None:
        writers = logs.writers(self.open, self._timeline.now)
        if writers and self._ignored.named_in(step.output[-MAX_LOG:]):  # A narrower look could leave out that name.
            for episode in writers:
                episode.log = ""
        return logs.run_shown_by(step, raw_parts, writers, self._lines, self._activity.calls)

    def _advance(self, run: Run, thread: str, progress: Progress) -> None:
        for episode in self.open:
            is_own_thread = not thread or episode.thread in ("", thread)
            is_mistake = episode.tool or episode.is_search or episode.path_from_root
            if is_own_thread and not (is_mistake or episode.ignored or episode.resolved):
                progress.votes += advance(episode, run, self._timeline)
                episode.location = run.location if episode.resolved else episode.location
        if not run.hidden:
            self._correct_mistakes(thread, mistakes.Success.of_run(run))
        if not (run.error or run.step.background):
            working = roles.having(run.line.parts, roles.CHECK, roles.RUN)
            progress.checked += [part for part in working if goals.goal_of(part) in (*goals.CHECKS, goals.BUILD)]
        if run.outcome == outcomes.PASSED:
            progress.passed += roles.having(run.line.parts, roles.CHECK)

    def _note_failed_run(self, run: Run, earlier_parts: list[Part], thread: str, progress: Progress) -> None:
        failure = run.failure
        assert failure is not None
        attempt = Attempt(failure.command, run.line.cwd, failure.parts[0].folder)
        progress.location = run.location
        opened = []
        for error in failure.errors:
            for episode in self._note_failure(run.step, error, thread, progress, attempt, run.moments[run.failed_at]):
                opened.append(episode)
                if not episode.ignored:
                    episode.context = [part.shown for part in roles.having(earlier_parts, roles.CONTEXT)]
                    episode.search = run.search_after(failure.parts[-1])
                    episode.log = run.log_of(failure.parts[-1])
                    episode.beside = [other.wording for other in failure.several if other.wording != error.wording]
        is_stashed = self._activity.is_stashed
        for part in earlier_parts:
            is_stashed = stash_after(part, is_stashed)
        if is_stashed:
            self._note_failure_when_stashed(failure, opened)

    def _record_changes(
        self, step: Command, runs: list[Run], parts: list[Part], raw_parts: list[Part], location: str, thread: str
    ) -> list[int]:
        """Add the line's changes to the timeline. Returns the moment before each of its parts."""
        if not self.open and not any(run.failure for run in runs):
            return [self._timeline.now] * len(parts)
        written = self._reader.of_parts(parts, raw_parts, step.cwd)
        by_part: list[list[Change]] = [[] for _ in parts]
        for run in runs:
            for n, position in enumerate(run.positions):
                by_part[position] = run.what_took_effect(n, written[position])
        is_a_look = len(roles.having(parts, roles.VIEW, roles.QUERY)) == len(parts)
        tree = self._project_tree(location) if self._state.get("tree") and not is_a_look else None
        if tree:
            failed_at = min((run.positions[run.failed_at] for run in runs if run.error), default=len(parts))
            edits = self._unreported(self._reader.from_git(tree, raw_parts))
            before, by_part = with_git_edits(by_part, edits, failed_at)
            self._timeline.add(before, thread)
        moments = []
        for made in by_part:
            moments.append(self._timeline.now)
            self._timeline.add([HIDDEN] if runs[0].hidden and made else made, thread)
        if tree:
            self._timeline.note_look_at_git()
        return moments

    def _unreported(self, edits: list[Edit]) -> list[Change]:
        found = [HIDDEN if self._ignored.covers(edit.path) else self._reader.of_edit(edit) for edit in edits]
        return self._timeline.unreported(found)

    def _correct_mistakes(self, thread: str, success: mistakes.Success) -> None:
        for episode in self.open:
            if episode.thread == thread and not episode.cleared:
                mistakes.correct(episode, success, self._activity.calls, self._timeline.now)

    def _note_failure(
        self, step: Command | ToolCall, failure: Failure, thread: str, progress: Progress, attempt: Attempt, moment: int
    ) -> list[Episode]:
        """Returns the episodes that it opens: one for the error, or for each lint rule, unless there already is one."""
        if all(failure.key != other.key for other in progress.failures):
            progress.failures.append(failure)
        waiting = [episode for episode in self.open if not episode.cleared]
        opened = []
        for rule in failure.rules[:MAX_RULES] or [""]:
            known = next((e for e in waiting if e.rule == rule and is_same_error(e, failure)), None)
            if known is None:
                episode = self._opener.episode(step, failure, rule, attempt, moment, self.open)
                episode.thread, episode.location = thread, progress.location
                episode.time = episode.time or (timestamp() if self._is_live else "")
                episode.root = self._lines.project_of(progress.location)
                episode.folder = self._lines.relative_folder(progress.location)
                episode.is_attempted_fix = any(_is_aimed_at(failure, other) for other in waiting)
                opened.append(episode)
            elif known.tool or known.is_search:
                known.times += 1
        self.open += opened
        progress.opened += opened
        return opened

    def _note_failure_when_stashed(self, failure: Failure, opened: list[Episode]) -> None:
        """A failure that is seen both with the conversation's changes and without them is not theirs."""
        for episode in self.open:
            # Behind `| tail` only the counts may be left, and they must then be the same.
            has_same_counts = not failure.tests and 0 < failure.passed_tests == episode.passed_tests
            shared_tests = [name for name in episode.tests if name in failure.tests or has_same_counts]
            is_same = shared_tests if episode.tests else is_same_error(episode, failure)
            if is_same and episode not in opened and episode.goal in (*goals.CHECKS, goals.BUILD):
                episode.failed_when_stashed, episode.tests = True, shared_tests
                episode.findings = [f for f in failure.findings if f.rule == episode.rule][:MAX_FINDINGS]

    def _take(self, is_done: Callable[[Episode], bool]) -> list[Episode]:
        done = [episode for episode in self.open if is_done(episode)]
        self.open = [episode for episode in self.open if episode not in done]
        return [self._completed(episode) for episode in done]

    def _completed(self, episode: Episode) -> Episode:
        end = self._timeline.now if episode.cleared_at is None else episode.cleared_at
        episode.changes = episode.changes or self._timeline.for_episode(episode, end)
        later = self._timeline.between(end, self._timeline.now, episode.thread)
        if episode.resolved and later and was_only_hidden(episode, later):
            episode.changes = self._timeline.for_episode(episode, self._timeline.now)
        episode.changes = [placed(change, episode.root, episode.folder) for change in episode.changes]
        is_hidden = any(change.path == HIDDEN.path for change in episode.changes)
        return without_text(episode) if is_hidden or episode.ignored else episode

    def _is_over(self, episode: Episode) -> bool:
        """It is too old to explain, or it was resolved earlier and could not be saved then."""
        age = self._activity.calls - episode.first_call
        limit = mistakes.MAX_CALLS if episode.tool or episode.is_search else MAX_CALLS
        is_crowded_out = episode in self.open[:-MAX_OPEN]
        return episode.resolved or age >= limit or episode.started_at < self._timeline.oldest_moment or is_crowded_out

    def _is_repairing(self) -> bool:
        """An edit would now be meant to fix an error that is not the conversation's own."""
        return any(not (e.tool or e.is_search or e.is_scratch or e.wrote_code) for e in self.open)

    def _project_tree(self, location: str) -> "WorkTree | None":
        """A line may fail or end in /tmp, and the edits that matter are still the project's."""
        return self._work_tree(location if os.path.isdir(location) and is_in_repository(location) else self._root)

    def _work_tree(self, folder: str) -> "WorkTree | None":
        if not self._is_live or not os.path.isdir(folder):
            return None
        from borg.capture.worktree import WorkTree

        return WorkTree(str(project_root(folder)))

    def _clean_argument(self, name: str, value: str) -> str:
        return self._lines.relative(f"{name}={value}").partition("=")[2]


def _excuse_changes(waiting: list[tuple[Episode, int]]) -> None:
    """Changes that cleared one error are no dead end of another. Each episode comes with its sighting before them."""
    if not any(episode.cleared for episode, _ in waiting):
        return
    for episode, seen_before in waiting:
        if episode.last_seen_at > seen_before:
            episode.cleared_others.append([seen_before, episode.last_seen_at])
            episode.no_effect = [span for span in episode.no_effect if span[0] < seen_before]


def _is_readable(state: dict[str, Any]) -> bool:
    try:
        return all(Episode.from_json(fields) for fields in state.get("open", []))
    except TypeError:  # It was written by another release.
        return False


def _is_aimed_at(failure: Failure, episode: Episode) -> bool:
    named = " ".join(word for part in failure.parts for word in goals.packages(part) or ())
    return bool(symptoms.telling_words(named) & symptoms.words(episode.headline))
