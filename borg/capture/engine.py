"""Follows one conversation's steps, from hooks or a transcript, and keeps an episode for each error."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from borg.capture import changes, failures, files, findings, goals, mistakes, outcomes, paths, roles, symptoms
from borg.capture.activity import Activity, stash_after
from borg.capture.changes import Change, Clean
from borg.capture.episode import Episode, without_text
from borg.capture.events import Command, Edit, Step, ToolCall
from borg.capture.failures import Failure
from borg.capture.privacy import Ignored
from borg.capture.progress import Run, advance, is_same_error
from borg.capture.retries import Attempt, Line
from borg.capture.shell import Part, folder_of, parse
from borg.capture.timeline import HIDDEN, ChangeReader, Timeline, with_git_edits
from borg.project import project_root
from borg.text import digest, strip_ansi

if TYPE_CHECKING:
    from borg.capture.worktree import WorkTree

MAX_OPEN = 16
MAX_CALLS = 50  # A pass that comes later than this owes as much to other work.
MAX_RULES = 6
MAX_FINDINGS = 8
MAX_LINE = 6000
MAX_LOG = 40_000
UNIQUE_CALL_ID = 20  # "toolu_01BS5h5XLpSEv2fwwKd6C7zX" is unique everywhere; "call_1" is not.


@dataclass
class Progress:
    """What one step brought about."""

    closed: list[Episode] = field(default_factory=list)
    opened: list[Episode] = field(default_factory=list)
    votes: list[tuple[str, bool]] = field(default_factory=list)  # a hint that was applied, and whether it helped
    failure: Failure | None = None
    location: str = ""  # the absolute folder in which the step ran
    passed: list[Part] = field(default_factory=list)  # checks


class Engine:
    def __init__(self, state: dict[str, Any], cwd: str, clean: Clean, *, is_live: bool = False) -> None:
        """`state` is JSON that `save` brings up to date. `cwd` is where the agent works, and `clean` scrubs.

        `is_live` says that the steps are happening now, so the work tree may be asked what has changed.
        """
        if not _is_readable(state):
            state.update(open=[], changes=[], recipe=[])
        self._state, self._clean, self._is_live = state, clean, is_live
        self._root = str(project_root(cwd)) if cwd else ""
        self._ignored = Ignored(cwd)
        self._ignored.visit(self._root)
        self._activity = Activity(state, self._root)
        self._timeline = Timeline(state)
        self._reader = ChangeReader(state, self._activity, self._root, clean)
        self.open = [Episode.from_json(fields) for fields in state.get("open", [])]

    @property
    def is_failing(self) -> bool:
        """A command's error is waiting to be cleared."""
        return any(not (episode.cleared or episode.is_search) for episode in self.open)

    def waiting_for(self, failure: Failure) -> list[Episode]:
        """The open episodes of the failure's errors."""
        return [episode for episode in self.open if not episode.cleared and is_same_error(episode, failure)]

    def save(self) -> None:
        self._state["is_failing"] = self.is_failing
        self._state["open"] = [(without_text(e) if e.ignored else e).to_json() for e in self.open]
        self._state["reads_matter"] = any(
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
            from borg.capture import recipes  # With it come all the rules for lessons, which a new failure never needs.

            recipes.extend(self._state, finished)
        progress.closed += finished
        return progress

    def _edit(self, edit: Edit, thread: str) -> None:
        if self._ignored.covers(edit.path):
            self._timeline.add([HIDDEN], thread)
            return
        change = self._reader.of_edit(edit)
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
        elif failure := failures.of_tool(call, arguments, self._relative(call.error)):
            progress.failure, progress.location = failure._replace(ignored=hidden), call.cwd
            self._note_failure(call, thread, progress, Attempt("", "", ""), self._timeline.now)

    def _command(self, step: Command, thread: str, progress: Progress) -> None:
        raw_parts = parse(step.command)
        outcome = outcomes.outcome(step, raw_parts)
        may_miss_path = outcome != outcomes.FAILED and mistakes.may_miss_path(step)
        is_passed_check = outcome == outcomes.PASSED and roles.having(raw_parts, roles.CHECK)
        if not (self.open or outcome == outcomes.FAILED or may_miss_path or is_passed_check):
            return
        for part in raw_parts:
            self._ignored.visit(folder_of(part, step.cwd))
        text = self._relative(changes.without_contents(step.command, raw_parts))[:MAX_LINE]
        line = Line.of(text, self._clean(step.cwd), outcomes.readable(step.output))
        hidden = self._ignored.named_in(step.command[:MAX_LINE])
        failure = self._failure(step, line, outcome) if outcome == outcomes.FAILED or may_miss_path else None
        run = Run(step, line, outcome, failure, self._activity.calls, hidden)
        run.moments = self._record_changes(run, raw_parts, thread)
        location = self._location(run, raw_parts)
        for episode in self.open:
            is_own_thread = not thread or episode.thread in ("", thread)
            if is_own_thread and not (episode.tool or episode.is_search or episode.path_from_root or episode.ignored):
                progress.votes += advance(episode, run, self._timeline)
                episode.location = location if episode.resolved else episode.location
        if not hidden:
            self._correct_mistakes(thread, mistakes.Success.of_run(run))
        progress.location = location
        progress.passed = roles.having(line.parts, roles.CHECK) if outcome == outcomes.PASSED else []
        if failure:
            progress.failure = self._with_source_lines(failure, location)
            attempt = Attempt(failure.command, line.cwd, failure.parts[0].folder)
            self._note_failure(step, thread, progress, attempt, run.moments[run.failed_at])
            self._note_line(run, failure, progress)
            self._note_stash(run, progress)

    def _note_line(self, run: Run, failure: Failure, progress: Progress) -> None:
        """Keep what later lines are compared with: the rest of this one, and the work tree as it is now."""
        context = [part.shown for part in roles.having(run.line.parts[: run.failed_at], roles.CONTEXT)]
        for episode in progress.opened:
            if not episode.ignored:
                episode.context, episode.search = context, run.search_after(failure.parts[-1])
        if "tree" not in self._state and not failure.is_search and (tree := self._work_tree(progress.location)):
            self._state["tree"] = tree.compare(None)[1]

    def _failure(self, step: Command, line: Line, outcome: str) -> Failure | None:
        output = outcomes.without_counts(strip_ansi(step.output), line.parts)
        if outcome == outcomes.FAILED:
            failure = failures.of_command(line.parts, self._relative(output))
        else:
            failure = failures.of_search(line.parts, output, self._relative)
        if failure is None:
            return None
        shown = failure.error if failure.is_search else f"{output[-MAX_LOG:]}\n{failure.error}"
        return failure._replace(
            path_from_root=paths.from_the_root(line.parts, failure.log, self._relative_folder(step.cwd)),
            ignored=self._ignored.named_in(f"{step.command[:MAX_LINE]}\n{shown}"),
        )

    def _record_changes(self, run: Run, raw_parts: list[Part], thread: str) -> list[int]:
        """Add the line's changes to the timeline. Returns the moment before each of its parts."""
        parts, moments = run.line.parts, []
        if not self.open and not run.failure:
            return [self._timeline.now] * len(parts)
        by_part = self._reader.of_parts(parts, raw_parts, run.step.cwd)
        by_part = [run.what_took_effect(position, made) for position, made in enumerate(by_part)]
        is_a_look = len(roles.having(parts, roles.VIEW, roles.QUERY)) == len(parts)
        if self._state.get("tree") and not is_a_look and (tree := self._work_tree(self._location(run, raw_parts))):
            before, by_part = with_git_edits(by_part, self._unreported(self._reader.from_git(tree, raw_parts)))
            self._timeline.add(before, thread)
        for made in by_part:
            moments.append(self._timeline.now)
            self._timeline.add([HIDDEN] if run.hidden and made else made, thread)
        return moments

    def _unreported(self, edits: list[Edit]) -> list[Change]:
        found = [HIDDEN if self._ignored.covers(edit.path) else self._reader.of_edit(edit) for edit in edits]
        return [change for change in found if not self._timeline.is_known(change)]

    def _correct_mistakes(self, thread: str, success: mistakes.Success) -> None:
        for episode in self.open:
            if episode.thread == thread and not episode.cleared:
                mistakes.correct(episode, success, self._activity.calls, self._timeline.now)

    def _note_failure(
        self, step: Command | ToolCall, thread: str, progress: Progress, attempt: Attempt, moment: int
    ) -> None:
        """Open an episode for each error of the failure that has none yet."""
        failure = progress.failure
        assert failure is not None
        waiting = [episode for episode in self.open if not episode.cleared]
        for rule in failure.rules[:MAX_RULES] or [""]:
            known = next((e for e in waiting if e.rule == rule and is_same_error(e, failure)), None)
            if known is None:
                episode = self._begin(step, failure, rule, attempt, moment)
                episode.thread, episode.location = thread, progress.location
                episode.folder = self._relative_folder(progress.location)
                episode.is_attempted_fix = any(_is_aimed_at(failure, other) for other in waiting)
                self.open.append(episode)
                progress.opened.append(episode)
            elif known.tool or known.is_search:
                known.times += 1

    def _begin(self, step: Command | ToolCall, failure: Failure, rule: str, attempt: Attempt, moment: int) -> Episode:
        from borg.trace.environment import environment_in

        activity = self._activity
        found = [finding for finding in failure.findings if finding.rule == rule][:MAX_FINDINGS]
        episode = Episode(
            key=f"rule:{rule}" if rule else failure.key,
            headline=findings.described(found[0]) if found else failure.headline,
            error=findings.described(found[0]) if found else failure.error,
            command=failure.command,
            goal=failure.goal,
            first_call=activity.calls,
            attempts=[attempt],
            time=step.time if re.fullmatch(r"[\d:.TZ+ -]{10,35}", step.time) else "",
            marks=[digest(step.call, failure.command, rule)] if len(step.call) >= UNIQUE_CALL_ID else [],
            has_unique_call=len(step.call) >= UNIQUE_CALL_ID,
            occurrence=activity.count_error(rule or failure.key),
            error_key=failure.key,
            all_findings=failure.error if rule else "",
            environment=environment_in(f"{attempt.cwd}/\n{failure.log}"),
            rule=rule,
            findings=found,
            messages="" if rule else failure.messages,
            tests=[] if rule else list(failure.tests),
            passed_tests=failure.passed_tests,
            missing_path=failure.missing_path,
            path_from_root=failure.path_from_root,
            tool=failure.tool,
            arguments=list(failure.arguments),
            is_search=failure.is_search,
            unsandboxed=isinstance(step, Command) and step.unsandboxed,
            is_scratch=any(map(self._reader.is_scratch, failure.parts)),
            own_files=activity.own_files,
            wrote_code=activity.wrote_code,
            changed_dependencies=activity.changed_dependencies,
            before_any_edit=not (activity.has_edited or activity.changed_dependencies),
            started_at=moment,
            last_seen_at=moment,
            fingerprint=failure.fingerprint,
        )
        return without_text(episode) if failure.ignored else episode

    def _note_stash(self, run: Run, progress: Progress) -> None:
        """A failure that is seen both with the conversation's changes and without them is not theirs."""
        is_stashed = self._activity.is_stashed
        for part in run.line.parts[: run.failed_at]:
            is_stashed = stash_after(part, is_stashed)
        if not is_stashed or run.failure is None:
            return
        for episode in self.open:
            # Behind `| tail` only the counts may be left, and they must then be the same.
            has_same_counts = not run.failure.tests and 0 < run.failure.passed_tests == episode.passed_tests
            shared_tests = [name for name in episode.tests if name in run.failure.tests or has_same_counts]
            is_same = shared_tests if episode.tests else is_same_error(episode, run.failure)
            if is_same and episode not in progress.opened and episode.goal in (*goals.CHECKS, goals.BUILD):
                episode.failed_when_stashed, episode.tests = True, shared_tests
                episode.findings = [f for f in run.failure.findings if f.rule == episode.rule][:MAX_FINDINGS]

    def _with_source_lines(self, failure: Failure, location: str) -> Failure:
        """Not every linter shows the line that it objects to, and the edit that fixed it is found by that line."""
        tree = self._work_tree(location) if failure.rules and not failure.ignored else None
        if tree is None:
            return failure
        found = list(failure.findings)
        for n, finding in enumerate(found[: MAX_RULES * MAX_FINDINGS]):
            base = tree.root if os.path.exists(os.path.join(tree.root, finding.path)) else location
            if source := tree.source_line(os.path.join(base, finding.path), finding.line):
                found[n] = finding._replace(quoted=self._clean(source))
        return failure._replace(findings=found)

    def _take(self, is_done: Callable[[Episode], bool]) -> list[Episode]:
        done = [episode for episode in self.open if is_done(episode)]
        self.open = [episode for episode in self.open if not any(episode is other for other in done)]
        return [self._completed(episode) for episode in done]

    def _completed(self, episode: Episode) -> Episode:
        end = self._timeline.now if episode.cleared_at is None else episode.cleared_at
        episode.changes = episode.changes or self._timeline.between(episode.started_at, end, episode.thread)
        is_hidden = any(change.path == HIDDEN.path for change in episode.changes)
        return without_text(episode) if is_hidden or episode.ignored else episode

    def _is_over(self, episode: Episode) -> bool:
        """It is too old to explain, or it was resolved earlier and could not be saved then."""
        age = self._activity.calls - episode.first_call
        limit = mistakes.MAX_CALLS if episode.tool or episode.is_search else MAX_CALLS
        is_crowded_out = any(episode is other for other in self.open[:-MAX_OPEN])
        return episode.resolved or age >= limit or episode.started_at < self._timeline.oldest_moment or is_crowded_out

    def _is_repairing(self) -> bool:
        return any(not (episode.tool or episode.is_search or episode.is_scratch) for episode in self.open)

    def _work_tree(self, folder: str) -> "WorkTree | None":
        if not self._is_live or not os.path.isdir(folder):
            return None
        from borg.capture.worktree import WorkTree

        return WorkTree(str(project_root(folder)))

    def _location(self, run: Run, raw_parts: list[Part]) -> str:
        """The absolute folder of the part that failed, or else of the last part."""
        position = run.failed_at if run.failure and len(raw_parts) == len(run.line.parts) else len(raw_parts) - 1
        folder = folder_of(raw_parts[position], run.step.cwd) if raw_parts else run.step.cwd
        return run.step.cwd if "$" in folder else folder

    def _relative(self, text: str) -> str:
        return self._clean(files.relative(text, self._root))

    def _relative_folder(self, location: str) -> str:
        if not os.path.isabs(location):
            return ""
        root = str(project_root(location)) if files.is_in_repository(location) else self._root
        folder = files.relative(location, root)
        return "" if os.path.isabs(folder) else self._clean(folder)

    def _clean_argument(self, name: str, value: str) -> str:
        return self._relative(f"{name}={value}").partition("=")[2]


def _is_readable(state: dict[str, Any]) -> bool:
    try:
        return all(Episode.from_json(fields) for fields in state.get("open", []))
    except TypeError:  # It was written by another release.
        return False


def _is_aimed_at(failure: Failure, episode: Episode) -> bool:
    named = " ".join(word for part in failure.parts for word in goals.packages(part) or ())
    return bool(symptoms.telling_words(named) & symptoms.words(episode.headline))
