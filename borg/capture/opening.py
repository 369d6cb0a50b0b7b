"""Opens the episode of a new error, with all that must be known later about the failure and the conversation."""

import re

from borg.capture import files, findings, goals, symptoms
from borg.capture.activity import Activity
from borg.capture.episode import Episode, without_text
from borg.capture.events import Command, ToolCall
from borg.capture.failures import Failure
from borg.capture.retries import Attempt
from borg.capture.shell import file_name
from borg.capture.timeline import ChangeReader, Timeline
from borg.text import digest

MAX_FINDINGS = 8
UNIQUE_CALL_ID = 20  # "toolu_01BS5h5XLpSEv2fwwKd6C7zX" is unique everywhere; "call_1" is not.


class Opener:
    def __init__(self, activity: Activity, timeline: Timeline, reader: ChangeReader) -> None:
        self._activity, self._timeline, self._reader = activity, timeline, reader

    def episode(
        self,
        step: Command | ToolCall,
        failure: Failure,
        rule: str,
        attempt: Attempt,
        moment: int,
        others: list[Episode],
    ) -> Episode:
        """`rule` is one of a linter's, or "". `others` are the episodes that are already open."""
        from borg.trace.environment import environment_in

        activity = self._activity
        is_in_scratch_file = files.is_scratch(failure.headline.partition(":")[0])
        if symptoms.shows(symptoms.NATIVE_COMPILER, failure.error) and not is_in_scratch_file:
            activity.note_broken_build()
        found = [finding for finding in failure.findings if finding.rule == rule][:MAX_FINDINGS]
        # The first error of a command has the mark that earlier releases gave to the command's whole failure.
        is_first = all(other.command != failure.command or other.first_call < activity.calls for other in others)
        place = "" if is_first else failure.key
        episode = Episode(
            key=f"rule:{rule}" if rule else failure.key,
            headline=findings.described(found[0]) if found else failure.headline,
            error=findings.described(found[0]) if found else failure.error,
            command=failure.command,
            goal=failure.goal,
            first_call=activity.calls,
            attempts=[attempt],
            time=step.time if re.fullmatch(r"[\d:.TZ+ -]{10,35}", step.time) else "",
            marks=[digest(step.call, failure.command, rule or place)] if len(step.call) >= UNIQUE_CALL_ID else [],
            has_unique_call=len(step.call) >= UNIQUE_CALL_ID,
            occurrence=activity.count_error(rule or failure.key),
            error_key=failure.key,
            all_findings=failure.error if rule else "",
            environment=environment_in(f"{attempt.cwd}/\n{failure.log}"),
            rule=rule,
            findings=found,
            messages="" if rule else failure.messages,
            wording=failure.wording,
            code=list(failure.code),
            tests=[] if rule else list(failure.tests),
            passed_tests=failure.passed_tests,
            all_tests=failure.all_tests,
            missing_path=failure.missing_path,
            path_from_root=failure.path_from_root,
            tool=failure.tool,
            arguments=list(failure.arguments),
            is_search=failure.is_search,
            unsandboxed=isinstance(step, Command) and step.unsandboxed,
            is_scratch=any(map(self._reader.is_scratch, failure.parts)) and not _has_run_other_files(failure),
            is_fresh_slip=self._timeline.has_written_slip(failure),
            own_files=activity.own_files,
            wrote_code=activity.wrote_code,
            changed_dependencies=activity.changed_dependencies,
            has_installed=activity.has_installed,
            is_setting_up=activity.is_setting_up,
            before_any_edit=not (activity.has_edited or activity.changed_dependencies),
            started_at=moment,
            last_seen_at=moment,
            fingerprint=failure.fingerprint,
        )
        return without_text(episode) if failure.ignored else episode


def _has_run_other_files(failure: Failure) -> bool:
    """A script that only starts the project's tests fails with their errors."""
    own_names = {"__main__", *(file_name(goals.script(part)).partition(".")[0] for part in failure.parts)}
    modules = [found[0] for test in failure.tests if (found := re.search(r"^\S+\.py\b|\([\w.]+\)$", test))]
    return any(own_names.isdisjoint(re.findall(r"[\w-]+", module)) for module in modules)
