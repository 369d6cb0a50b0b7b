"""Gathers a project's lessons, from its traces, its episodes and its repository, with what each has cost."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from borg.capture.episode import FAILED, HELPED
from borg.capture.removals import advises_sweep
from borg.project import all_ids
from borg.service.briefing import generalising
from borg.service.core.workspace import Workspace
from borg.store import episodes, traces, votes
from borg.store import lessons as stored_lessons
from borg.store.database import Database, Tier
from borg.store.episodes import EpisodeRecord
from borg.store.lessons import Choice
from borg.store.traces import Stored
from borg.store.votes import Vote
from borg.text import clip, derived_id, digest
from borg.trace.fields import Document, LessonKind, Origin, Outcome, Scope, Status, created_utc, extras, fix_of
from borg.trace.scrubbed import scrub_trace

RULE_KEY = "rule:"
MAX_TRACES = 500
# One long episode is mostly other work, and must not outrank what costs a few calls in every conversation.
MAX_CALLS_COUNTED = 6
# What a failure costs at least, and is taken to have cost where no hook counted: the call, and the one that works.
LEAST_CALLS = 2
MAX_QUOTED_ERROR = 100
MAX_FINDINGS_COMPARED = 12


@dataclass(frozen=True)
class Lesson:
    id: str  # Its trace's, if it has one.
    full_identity: str  # Equal for every copy of the lesson.
    kind: str
    statement: str  # One line.
    error: str
    command: str = ""  # What failed.
    folder: str = ""
    conversations: int = 0  # That met it here.
    calls: int = 0  # That it has cost, here or by its file's account.
    last_met: str = ""
    file: str = ""  # In the repository, if it has one.
    id_of_file: str = ""  # If this home has the lesson too, the id that a hint gives for the repository's copy.
    is_own: bool = True  # It was learned in this home and this project.
    choice: Choice = Choice.NONE
    retired: str = ""  # Why it no longer holds.
    is_withdrawn: bool = False  # The store no longer serves its trace, so not even a pin brings it back.
    keys: Sequence[str] = ()
    trace: Document = field(default_factory=dict, repr=False)  # Empty for a lint rule whose fix was never seen.

    @cached_property
    def identity(self) -> str:
        """As episodes and the owner's choices have it."""
        return digest(self.full_identity)

    @cached_property
    def rule(self) -> str:
        """The id of the linter's rule, if the lesson is about one."""
        ids = [key.removeprefix(RULE_KEY) for key in self.keys if key.startswith(RULE_KEY)]
        return ids[0] if ids and self.kind == LessonKind.RULE else ""

    @cached_property
    def is_bare_rule(self) -> bool:
        """It only names a rule and its message, unlike one that a command fixes or that someone has reworded."""
        return bool(self.rule) and f"` enforces {self.rule}: " in self.statement

    @cached_property
    def is_program_missing(self) -> bool:
        return any(key.startswith("missing:") for key in self.keys)

    @cached_property
    def advised_commands(self) -> list[str]:
        """What it says to run."""
        return [] if self.is_bare_rule else _commands_advised_in(self.statement)

    @cached_property
    def details(self) -> Document:
        """The `borg.lesson` object of its trace."""
        return dict(extras(self.trace).get("lesson", {}))


def gather(workspace: Workspace, from_repository: Sequence[Stored]) -> list[Lesson]:
    """Costliest first. Where the repository has a lesson too, its wording stands, because it has been reviewed."""
    database, project_id = workspace.database, workspace.caller.project_id
    choices = stored_lessons.choices(database, project_id)
    found = _learned_here(workspace, [chosen.trace_id for chosen in choices.values()])
    for lesson in _rated(database, of_repository(from_repository)):
        if own := found.get(lesson.identity):
            lesson = replace(lesson, id=own.id, id_of_file=lesson.id)
            lesson = replace(lesson, conversations=own.conversations, calls=max(own.calls, lesson.calls))
            lesson = replace(lesson, last_met=own.last_met, retired=lesson.retired or own.retired)
        found[lesson.identity] = lesson
    for identity in choices.keys() & found.keys():
        found[identity] = replace(found[identity], choice=choices[identity].choice)
    return by_cost(list(found.values()))


def of_repository(served: Sequence[Stored]) -> list[Lesson]:
    """Of two files with one lesson, as two branches may add, the newer stands."""
    found = {}
    for stored in sorted(served, key=lambda stored: created_utc(stored.trace)):
        lesson = _of_trace(stored, dict(stored.trace), stored.headline)
        calls = stored.trace.get("tool_calls") or LEAST_CALLS
        found[lesson.identity] = replace(lesson, file=stored.pack, is_own=False, calls=calls)
    return by_cost(list(found.values()))


def by_cost(lessons: list[Lesson]) -> list[Lesson]:
    newest_first = sorted(lessons, key=lambda lesson: (lesson.last_met, lesson.identity), reverse=True)
    return sorted(newest_first, key=lambda lesson: (lesson.choice != Choice.PINNED, -lesson.calls))


def _learned_here(workspace: Workspace, chosen_ids: list[str]) -> dict[str, Lesson]:
    database, project_id = workspace.database, workspace.caller.project_id
    records = episodes.in_project(database, project_id)
    episodes_of = _index(records)
    askers = defaultdict(set)
    for trace_id, rater in stored_lessons.askers(database, project_id):
        askers[trace_id].add(rater)
    met_ids = [*chosen_ids, *(name for record in records for name in (record.trace_id, record.hint_id)), *askers]
    candidates = _traces_for(database, project_id, met_ids)
    confirmations = votes.confirmations_for(database, [stored.id for stored in candidates])

    lessons = []
    owner = database.setting("owner")  # One rater for every use of the command line, so it tells of no conversation.
    for stored in candidates:
        trace = scrub_trace(stored.trace, workspace.scrubber) if workspace.must_rescrub(stored) else stored.trace
        lesson = _of_trace(stored, dict(trace), workspace.headline(stored))
        names = (stored.id, lesson.identity, RULE_KEY + lesson.rule)
        met = list({record.id: record for name in names for record in episodes_of.get(name, ())}.values())
        # Without hooks there are no episodes, and `borg prune` deletes old ones. Confirmations and lookups tell then.
        raters = askers[stored.id] - {owner}
        is_own = stored.origin != Origin.IMPORTED and _is_from(stored, project_id)
        if is_own:
            raters |= {entry["rater"] for entry in confirmations[stored.id]}
        lessons.append(_with_cost(replace(lesson, is_own=is_own), met, len(raters) + is_own))
    known_rules = {RULE_KEY + lesson.rule for lesson in lessons}
    rules = [key for key in episodes_of if key.startswith(RULE_KEY) and key not in known_rules]
    lessons += filter(None, (_of_rule_without_trace(workspace, key, episodes_of[key]) for key in rules))
    lessons = [_generalised(workspace, lesson, episodes_of.get(RULE_KEY + lesson.rule, [])) for lesson in lessons]
    # Of several traces with one identity, one that still holds stands for all.
    ordered = sorted(_rated(database, lessons), key=lambda lesson: (not lesson.retired, lesson.is_own, lesson.calls))
    return {lesson.identity: lesson for lesson in ordered}


def _index(records: list[EpisodeRecord]) -> dict[str, list[EpisodeRecord]]:
    """By each name that ties an episode to a lesson. A hint does, unless the agent cleared the error another way."""
    found = defaultdict(list)
    for record in records:
        is_hint_wrong = record.hint_outcome == FAILED or (record.trace_id and record.hint_outcome != HELPED)
        names = {record.identity, record.trace_id, record.error_key, "" if is_hint_wrong else record.hint_id}
        for name in names - {""}:
            found[name].append(record)
    return found


def _generalised(workspace: Workspace, lesson: Lesson, of_rule: list[EpisodeRecord]) -> Lesson:
    statement = lesson.statement
    findings = {record.conversation: record.error for record in of_rule[-MAX_FINDINGS_COMPARED:] if record.error}
    if findings and lesson.is_bare_rule:
        general = generalising.of_rule(lesson.command, lesson.rule, list(findings.values()))
        statement = one_line(workspace.scrubber.text(general))
    elif lesson.kind == LessonKind.DETOUR:
        statement = generalising.of_detour(statement, is_program_missing=lesson.is_program_missing)
    elif lesson.kind == LessonKind.HABIT:
        statement = generalising.of_habit(statement)
    return replace(lesson, statement=statement)


def _traces_for(database: Database, project_id: str, met_ids: list[str]) -> list[Stored]:
    """The project's own, and those from elsewhere that were met here. Never a seed."""
    found = {stored.id: stored for stored in stored_lessons.newest_traces(database, project_id, MAX_TRACES)}
    others = [trace_id for trace_id, _ in Counter(met_ids).most_common() if trace_id and trace_id not in found]
    for stored in traces.by_ids(database, others[:MAX_TRACES]).values():
        is_served_here = _is_from(stored, project_id) or extras(stored.trace).get("scope") != Scope.PROJECT
        if stored.tier is Tier.REAL and stored.status != Status.HELD and is_served_here:
            found[stored.id] = stored
    return list(found.values())


def _is_from(stored: Stored, project_id: str) -> bool:
    project = extras(stored.trace).get("project")
    return bool(project and project["id"] in all_ids(project_id))


def _of_trace(stored: Stored, trace: Document, headline: str) -> Lesson:
    details = trace.get("borg", {}).get("lesson", {})
    statement = details.get("statement", "")
    if not statement or _is_outdated(statement, fix_of(trace)):
        statement = f'For "{clip(headline, MAX_QUOTED_ERROR)}": {fix_of(trace)}'
    return Lesson(
        id=stored.id,
        full_identity=details.get("identity") or derived_id("recorded", stored.error_key, stored.fix_key),
        kind=details.get("kind", LessonKind.FIX.value),
        statement=one_line(statement),
        error=headline,
        command=one_line(details.get("command", "")),
        folder=one_line(details.get("folder", "")),
        last_met=created_utc(stored.trace),
        retired=_why_not_served(stored),
        is_withdrawn=stored.status != Status.ACTIVE or stored.trace["outcome"] == Outcome.FAILURE,
        keys=[one_line(key) for key in details.get("keys", ())],
        trace=trace,
    )


def _commands_advised_in(statement: str) -> list[str]:
    found = re.findall(r"\b[Rr]un `([^`]+)`|`([^`]+)` (?:works|fixes)", statement)
    return ["".join(groups).removesuffix(" FILE...") for groups in found]


def _is_outdated(statement: str, fix: str) -> bool:
    """Someone has edited the fix, which no longer has a command that the statement advises."""
    advised = set(re.findall(r"[\w-]+", " ".join(_commands_advised_in(statement)))) - {generalising.ANY_NUMBER}
    return not advised <= set(re.findall(r"[\w-]+", fix))


def _why_not_served(stored: Stored) -> str:
    if stored.status != Status.ACTIVE:
        return f"its trace is {stored.status}"
    if stored.stale:
        return f"it keeps failing on {stored.stale}"
    if advises_sweep(fix_of(stored.trace)):
        return "its fix deletes broadly and does not say where"
    return "it has no fix that worked" if stored.trace["outcome"] == Outcome.FAILURE or not fix_of(stored.trace) else ""


def _of_rule_without_trace(workspace: Workspace, key: str, met: list[EpisodeRecord]) -> Lesson | None:
    """That the linter enforces a rule is known even if nobody was seen to fix a finding of it."""
    quotable = [record for record in met if record.kind == LessonKind.RULE and record.error and record.command]
    if not quotable:
        return None
    scrub, latest = workspace.scrubber.text, quotable[-1]
    rule, command, error = (scrub(text) for text in (key.removeprefix(RULE_KEY), latest.command, latest.error))
    lesson = Lesson(
        id=derived_id("lesson", key),
        full_identity=key,
        kind=LessonKind.RULE.value,
        statement=generalising.of_rule(command, rule, [error]),
        error=error,
        command=command,
        keys=[RULE_KEY + rule],
    )
    return _with_cost(lesson, met, 0)


def _with_cost(lesson: Lesson, met: list[EpisodeRecord], times: int) -> Lesson:
    """`times` is how many conversations met it, by other records than its episodes."""
    spent: Counter[str] = Counter()
    for record in met:
        spent[record.conversation] += record.calls
    if lesson.kind == LessonKind.RECIPE:  # Its errors have the episodes, and it has their sum.
        calls = max(lesson.trace.get("tool_calls", 0), LEAST_CALLS) * max(times, 1)
    else:
        calls = sum(min(max(count, LEAST_CALLS), MAX_CALLS_COUNTED) for count in spent.values())
        calls += LEAST_CALLS * max(times - len(spent), 0)
    last_met = max([lesson.last_met, *(record.created_at for record in met)])
    return replace(lesson, conversations=max(len(spent), times), calls=calls, last_met=last_met)


def _rated(database: Database, lessons: list[Lesson]) -> list[Lesson]:
    ratings = votes.votes_for(database, [lesson.id for lesson in lessons])
    return [replace(lesson, retired=lesson.retired or _why_doubted(ratings[lesson.id])) for lesson in lessons]


def _why_doubted(cast: list[Vote]) -> str:
    """The latest rating that was given in this home stands, however many earlier hints have worked."""
    explicit = [vote for vote in cast if vote.weight >= 1 and not vote.imported]
    if explicit and not explicit[-1].helpful:
        return "it was rated down"
    return "it has failed more often than it has helped" if votes.helpfulness(cast) < 0.5 else ""


def one_line(text: str) -> str:
    """Stored text never starts a line of a briefing, where it could pass for Borg's own."""
    return " ".join(text.split())
