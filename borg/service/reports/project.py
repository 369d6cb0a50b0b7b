"""What keeps costing calls in one project, what Borg said about it, and what it could not learn.

It counts calls that were spent. What a hint saved cannot be known without an experiment, so it is never claimed.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from borg.project import all_ids, project_root
from borg.project.checkout import Checkout
from borg.project.instructions import Line, instruction_lines
from borg.service.briefing.briefing import Briefing, prepare
from borg.service.briefing.lessons import RULE_KEY
from borg.service.briefing.selection import Standing
from borg.service.core.caller import EntryPoint
from borg.service.core.search_filters import read_moment
from borg.service.core.workspace import Workspace
from borg.service.reports.instruction_sources import line_with_command, line_with_path
from borg.service.session import Session
from borg.store import briefings, episodes
from borg.store import lessons as stored_lessons
from borg.store.briefings import Delivery
from borg.store.episodes import EpisodeRecord
from borg.store.lookups import LookupStatus
from borg.text import clip
from borg.trace.fields import extras

MAX_ERRORS = 10
MAX_QUOTED_LINE = 200
_UNASKED = (EntryPoint.HOOK, EntryPoint.RUN)


@dataclass(frozen=True)
class Source:
    """The line of an instruction file that gives the failing command."""

    file: str
    line: int
    text: str


@dataclass(frozen=True)
class Hints:
    given: int
    helped: int  # The agent did as the hint said, and the error cleared.
    failed: int  # It did, and the error stayed. Of the other hints Borg saw no use.


@dataclass(frozen=True)
class CostlyError:
    error: str
    command: str
    conversations: int
    calls: int  # From each failure until it cleared or was last retried. Two errors can share a call.
    last_met: str
    hints: Hints
    briefed: int  # Conversations that were told of it at their start,
    met_though_briefed: int  # and those of them that met it all the same.
    lesson_id: str
    lesson: str
    not_learned: str  # The commonest reason, if it has no lesson.
    source: Source | None


@dataclass(frozen=True)
class ProjectReport:
    project_id: str
    project: str  # Its name.
    since: str  # A timestamp, or "" for all that is kept.
    until: str
    conversations: int  # That met a failure.
    failures: int
    errors: list[CostlyError]  # Met by two conversations or more, costliest first.
    more_errors: int  # Beyond the limit.
    briefings: int  # Conversations that were given one.
    hints: Hints
    lookups: int  # That an agent or a person asked for,
    lookups_answered: int  # and those of them that got a fix.
    not_learned: dict[str, int]  # Failures that gave no lesson, by reason, commonest first.


def report(workspace: Workspace, since: str = "", until: str = "", limit: int = MAX_ERRORS) -> ProjectReport:
    """For the caller's project. `since` and `until` are dates, or spans back from now such as 7d.

    Without a folder, as on the dashboard, no instruction file is named.
    """
    database, project_id = workspace.database, workspace.caller.project_id
    start, end = since and read_moment("since", since), until and read_moment("until", until)
    records = [r for r in episodes.in_project(database, project_id, start) if not end or r.created_at < end]
    answers = [a for a in stored_lessons.answers(database, project_id, start) if not end or a.created_at < end]
    asked = [answer for answer in answers if answer.door not in _UNASKED and answer.status != LookupStatus.WITHHELD]
    delivered = briefings.deliveries(workspace.home, _seconds(start), all_ids(project_id))
    deliveries = [delivery for delivery in delivered if not end or delivery.seconds < _seconds(end)]
    briefing = Briefing() if workspace.withheld else prepare(workspace)
    groups = _recurring(records)
    lines = _instructions(workspace, records)
    return ProjectReport(
        project_id=str(project_id),
        project=_name(workspace),
        since=start,
        until=end,
        conversations=len({record.conversation for record in records}),
        failures=len(records),
        errors=[_costly_error(workspace, group, briefing, deliveries, lines) for group in groups[:limit]],
        more_errors=len(groups[limit:]),
        briefings=len({delivery.conversation for delivery in deliveries}),
        hints=_hints(records),
        lookups=len(asked),
        lookups_answered=sum(answer.status == LookupStatus.MATCH for answer in asked),
        not_learned=dict(Counter(record.rejection for record in records if record.rejection).most_common()),
    )


def report_after_learning(session: Session, folders: Sequence[str]) -> ProjectReport:
    """For the first of the folders that still exists and whose project has had a failure.

    Runs from another machine have no such folder. Then it is for the project with the most failures.
    """
    workspace = session.open(seeds=False)
    counts = stored_lessons.failures_by_project(workspace.database)
    for folder in filter(os.path.isdir, folders):
        if not counts.keys().isdisjoint(all_ids(workspace.project_id(folder))):
            return report(session.open(folder, seeds=False))
    busiest = max(counts, key=counts.__getitem__, default="")
    return report(workspace._replace(caller=workspace.caller._replace(folder=None, project_id=busiest)))


def _recurring(records: list[EpisodeRecord]) -> list[list[EpisodeRecord]]:
    """Episodes are one error if they have one key, or gave one lesson."""
    lesson_of = {record.error_key: record.identity for record in records if record.trace_id and record.identity}
    groups = defaultdict(list)
    for record in records:
        groups[lesson_of.get(record.error_key, record.error_key)].append(record)
    repeated = [group for group in groups.values() if len({record.conversation for record in group}) > 1]
    return sorted(repeated, key=lambda group: -sum(record.calls for record in group))


def _costly_error(
    workspace: Workspace, group: list[EpisodeRecord], briefing: Briefing, deliveries: list[Delivery], lines: list[Line]
) -> CostlyError:
    scrub = workspace.scrubber.text
    standing = _lesson_of(group, briefing)
    lesson_ids = {record.trace_id for record in group} | {standing.lesson.id if standing else ""}
    briefed = {delivery.conversation for delivery in deliveries if lesson_ids.intersection(delivery.lesson_ids)}
    conversations = {record.conversation for record in group}
    commands = [command for command, _ in Counter(record.command for record in group).most_common()]
    wrong_paths = (
        [key.removeprefix("path:") for key in standing.lesson.keys if key.startswith("path:")] if standing else []
    )
    line = line_with_path(lines, wrong_paths) if wrong_paths else line_with_command(lines, commands)
    has_trace = any(record.trace_id for record in group)
    return CostlyError(
        error=scrub(_commonest([_without_place(record) for record in group])),
        command=scrub(commands[0]),
        conversations=len(conversations),
        calls=sum(record.calls for record in group),
        last_met=group[-1].created_at,
        hints=_hints(group),
        briefed=len(briefed),
        met_though_briefed=len(briefed & conversations),
        lesson_id=standing.lesson.id if standing else "",
        lesson=standing.lesson.statement if standing else "",
        not_learned="" if standing or has_trace else _commonest([record.rejection for record in group]),
        source=Source(line.file, line.number, clip(scrub(line.text), MAX_QUOTED_LINE)) if line else None,
    )


def _without_place(record: EpisodeRecord) -> str:
    """A lint rule is broken in another file every time."""
    return re.sub(r"^\S+: ", "", record.error) if record.error_key.startswith(RULE_KEY) else record.error


def _lesson_of(group: list[EpisodeRecord], briefing: Briefing) -> Standing | None:
    names = {name for record in group for name in (record.trace_id, record.identity, record.error_key)}
    for standing in briefing.standings:
        lesson = standing.lesson
        if not lesson.retired and names & {lesson.id, lesson.identity, *lesson.keys}:
            return standing
    return None


def _hints(records: list[EpisodeRecord]) -> Hints:
    outcomes = Counter(record.hint_outcome for record in records if record.hint_id)
    return Hints(outcomes.total(), outcomes["helped"], outcomes["failed"])


def _instructions(workspace: Workspace, records: list[EpisodeRecord]) -> list[Line]:
    if not workspace.caller.folder:
        return []
    checkout = Checkout(project_root(workspace.caller.folder))
    return [line for line in instruction_lines(checkout, {record.folder for record in records}) if not line.is_borgs]


def _name(workspace: Workspace) -> str:
    if project := workspace.project(workspace.caller.folder):
        return project["name"]
    newest = stored_lessons.newest_traces(workspace.database, workspace.caller.project_id, 1)
    named = extras(newest[0].trace).get("project") if newest else None
    return workspace.scrubber.text(named.get("name", "") if named else "") or "an unnamed project"


def _commonest(texts: list[str]) -> str:
    return next((text for text, _ in Counter(texts).most_common() if text), "")


def _seconds(moment: str) -> float:
    return datetime.fromisoformat(moment).timestamp() if moment else 0
