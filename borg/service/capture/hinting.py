"""Chooses what is worth telling an agent unasked when a call has failed."""

import re
from collections.abc import Callable
from dataclasses import replace

from borg.capture import adaptation, files, keys, seed_fit, symptoms
from borg.capture.failures import Failure
from borg.capture.hints import Hint
from borg.capture.removals import advises_sweep
from borg.capture.shell import file_name
from borg.match.remedies import same_fix
from borg.project import all_ids, folder_in_project, project_root
from borg.service.core import lookup as lookups
from borg.service.core import repository_lessons
from borg.service.core.lookup import Found
from borg.service.core.results import Result
from borg.service.core.workspace import Workspace
from borg.service.session import Session
from borg.store import conversations, episodes
from borg.trace.fields import LessonKind, TraceLike, extras

MAX_HINTS = 3
MAX_LOOKUPS = 6
MIN_QUOTED = 60  # of an error's headline, in a recipe
MIN_HELPFULNESS = 0.4  # Two conversations followed the hint in vain, and none was helped.
# These kinds can be told together. Any other hint is the whole answer.
LISTED_KINDS = (LessonKind.RULE, LessonKind.KNOWN_FAILURE)


def hints_for(
    session: Session, failures: list[Failure], folder: str, was_given: Callable[[str], bool]
) -> list[tuple[Failure, Hint]]:
    """What to say about the different errors of one call, with the error that each hint is about."""
    found: list[tuple[Failure, Hint]] = []

    def is_told(trace_id: str) -> bool:
        return was_given(trace_id) or any(hint.trace_id == trace_id for _, hint in found)

    for failure in failures[:MAX_LOOKUPS]:
        if any(hint.kind == LessonKind.RECIPE and failure.headline[:MIN_QUOTED] in hint.fix for _, hint in found):
            continue  # A recipe goes on to the errors after its first.
        hints = _hints_for_one(session, failure, folder, is_told, room=MAX_HINTS - len(found))
        about = failure.headline if len(failures) > 1 else ""
        found += [(failure, hint._replace(about=about)) for hint in hints]
        if len(found) >= MAX_HINTS:
            break
    return found


def _hints_for_one(
    session: Session, failure: Failure, folder: str, was_given: Callable[[str], bool], room: int
) -> list[Hint]:
    chooser = _Chooser(failure, folder, room)
    # A wrong path is not worth a search of the store, or a line in the log of lookups.
    if failure.is_search and not chooser.by_keys(session.open(folder, seeds=False)):
        return []
    lookup = session.hint(failure.log, chooser.choose, folder=folder, error_key=failure.key, was_given=was_given)
    if lookup is None:
        return []
    comes_next = "".join(link.error for link in lookup.comes_next[:1])
    hints = [chooser.hint(result, comes_next) for result in lookup.results]
    if len(hints) == 1 and hints[0].kind in (LessonKind.FIX, LessonKind.DETOUR) and not hints[0].is_seed:
        from borg.service.capture.answer_recipes import steps_after  # Most failures get no hint, and need not load it.

        later_steps = steps_after(session.open(folder, seeds=False), lookup.results[0], _still_works)
        hints = [hints[0]._replace(later_steps=later_steps)]
    if any(hint.kind == LessonKind.KNOWN_FAILURE for hint in hints):  # It may have come by import or from the team.
        conversations.note_known_failures(session.home.path)
    return hints


def _still_works(result: Result) -> bool:
    has_fix = result.works and bool(result.fix) and not advises_sweep(result.fix)
    return has_fix and result.helpfulness >= MIN_HELPFULNESS


def _noting_other_cause(chosen: Result, matches: list[Result]) -> Result:
    """A lookup lists every match, but a hint gives one, so it has to say when another has its own cause and fix."""
    others = [other for other in matches if other.root_cause not in ("", chosen.root_cause)]
    others = [other for other in others if not same_fix(other.fix, chosen.fix)]
    if chosen.differs or not others:
        return chosen
    return replace(chosen, differs=[f"trace {others[0].id} fits too, with another fix, for: {others[0].root_cause}"])


class _Chooser:
    def __init__(self, failure: Failure, folder: str, room: int) -> None:
        self._failure, self._folder, self._room = failure, folder, room
        self._keys = keys.of_failure(failure)
        self._traces: dict[str, TraceLike] = {}  # The team's results have none.
        self._project_ids: tuple[str, ...] = ()

    def by_keys(self, workspace: Workspace) -> list[Result]:
        stored = episodes.lessons_with_keys(workspace.database, workspace.caller.project_id, self._keys)
        stored += repository_lessons.with_keys(workspace, self._keys)
        self._traces |= {found.id: found.trace for found in stored}
        return lookups.exact_results(workspace, stored, self._failure.key)

    def choose(self, workspace: Workspace, found: Found) -> list[Result]:
        self._project_ids = all_ids(workspace.caller.project_id)
        self._traces |= {trace_id: item.stored.trace for trace_id, item in found.judged.items()}
        matched = {result.id for result in found.results if result.match}
        results = {result.id: result for result in (*self.by_keys(workspace), *found.results) if result.match}
        usable = [result for result in results.values() if self._is_usable(result, result.id in matched)]
        real = [result for result in usable if result.source_tier == "real"]
        whole = [result for result in real if self._kind(result) not in LISTED_KINDS]
        if whole:
            return [_noting_other_cause(max(whole, key=self._merit), whole)]
        return self._one_of_each(real)[: self._room] or usable[:1]

    def hint(self, result: Result, comes_next: str) -> Hint:
        lesson, project = self._lesson(result), extras(self._traces.get(result.id, {})).get("project", {})
        is_elsewhere = bool(project and lesson) and project["id"] not in self._project_ids
        folder = lesson.get("folder", "")
        is_other_folder = bool(lesson) and not is_elsewhere and folder != folder_in_project(self._folder)
        rules = [rule for rule in self._failure.rules if keys.of_rule(rule) in lesson.get("keys", ())]
        return Hint(
            trace_id=result.id,
            fix=adaptation.for_this_command(result.fix, self._failure),
            kind=self._kind(result),
            rule="".join(rules[:1]),
            dead_ends=result.dead_ends,
            verify=result.verify,
            caveat="".join(result.differs[:1]),
            is_seed=result.source_tier != "real",
            author=result.author,
            confirmed_by=result.confirmed_by,
            folder=(folder or "the project's root") if is_other_folder else "",
            is_from_another_project=is_elsewhere,
            is_from_repository=result.provenance.startswith(repository_lessons.PROVENANCE),
            comes_next="" if self._kind(result) == LessonKind.RECIPE else comes_next,
        )

    def _is_usable(self, result: Result, is_matched: bool) -> bool:
        """`is_matched`: the judge, comparing messages, took it for the same error."""
        if not _still_works(result):
            return False
        if result.source_tier != "real":
            return not self._failure.is_search and not self._objection_to_seed(result)
        if self._kind(result) in (LessonKind.FIX, LessonKind.RECIPE) and self._is_another_kind_of_error(result):
            return False
        if keys.fails_another_way(self._lesson(result), result.error, self._failure):
            return False
        return keys.applies(self._lesson(result), self._failure, is_matched=is_matched)

    def _is_another_kind_of_error(self, result: Result) -> bool:
        """Two logs of one project share their files and their runner's lines, which can make them look alike."""
        if symptoms.shows(symptoms.SLIP, self._failure.headline) and not symptoms.shows(symptoms.SLIP, result.error):
            return True
        raised = re.match(r"(?:\w+\.)*(\w+(?:Error|Exception)): ", result.error)
        has_one_error = len(self._traces.get(result.id, {}).get("errors_encountered", [])) == 1
        return has_one_error and raised is not None and raised[1] not in self._failure.log

    def _objection_to_seed(self, result: Result) -> str:
        trace = self._traces.get(result.id, {})
        seed = seed_fit.Seed(
            technology=trace.get("technology", ""),
            task=trace.get("task_description", ""),
            headline=result.error,
            errors="\n".join(trace.get("errors_encountered", [result.error])),
            advice=f"{result.root_cause}\n{result.fix}",
            confidence=result.confidence,
        )
        return seed_fit.objection_to(seed, self._failure, str(project_root(self._folder)))

    def _merit(self, result: Result) -> tuple[bool, bool, float, bool, int]:
        """A recipe holds its first error's fix. Among equals the order of the lookup stands."""
        is_from_here = extras(self._traces.get(result.id, {})).get("project", {}).get("id") in self._project_ids
        is_recipe, is_in_same_file = self._kind(result) == LessonKind.RECIPE, self._is_in_same_file(result)
        return is_in_same_file, is_recipe, result.helpfulness, is_from_here, min(result.confirmed_by, 3)

    def _is_in_same_file(self, result: Result) -> bool:
        """A compiler says the same of many places, and each has its own fix."""
        stored, present = (re.match(files.PLACE, line) for line in (result.error, self._failure.headline))
        return bool(stored and present and file_name(stored[1]) == file_name(present[1]))

    def _one_of_each(self, results: list[Result]) -> list[Result]:
        """Known failures first: a finding that is not the agent's own needs no example."""
        ordered = sorted(results, key=lambda result: self._kind(result) != LessonKind.KNOWN_FAILURE)
        first: dict[str, Result] = {}
        for result in ordered:
            first.setdefault(min(set(self._lesson(result).get("keys", ())) & set(self._keys), default=""), result)
        return list(first.values())

    def _lesson(self, result: Result) -> TraceLike:
        return extras(self._traces.get(result.id, {})).get("lesson", {})

    def _kind(self, result: Result) -> str:
        return str(self._lesson(result).get("kind", LessonKind.FIX))
