"""The one lookup: find the results for a query, answer with them, and log what was delivered."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from borg.capture.opt_out import Reason
from borg.capture.removals import advises_sweep
from borg.errors import StorageError
from borg.match import lookup as matching
from borg.match.judge import Verdict, explain
from borg.match.rank import Judged, Situation, dead_ends_of, rank
from borg.service.core import repository_lessons
from borg.service.core.home import BRIEF_LOCK_TIMEOUT
from borg.service.core.limits import MAX_RESULTS
from borg.service.core.query import Query
from borg.service.core.results import Link, Lookup, PlanCheck, Result, fit_to_size
from borg.service.core.wording import guidance_for
from borg.service.core.workspace import Workspace
from borg.store import lookups, queries, votes
from borg.store.database import Tier
from borg.store.lookups import LoggedLookup, LoggedResult, LookupStatus
from borg.store.traces import Stored
from borg.text import new_id, timestamp
from borg.trace.environment import RUNTIMES, write_environment
from borg.trace.fields import Outcome, extras, fix_of
from borg.trace.scrubbed import safe_id


class Found(NamedTuple):
    """The results for a query, best first, before anything is delivered."""

    query: Query
    results: list[Result]
    notices: list[str]
    judged: dict[str, Judged]  # The judge's view of each local result, by id. The team's results have none.

    def explanations(self) -> dict[str, list[str]]:
        """For each local result's id, why the judge decided as it did."""
        return {trace_id: explain(self.query.signature, item.candidate) for trace_id, item in self.judged.items()}


def find(workspace: Workspace, query: Query, limit: int = MAX_RESULTS) -> Found:
    """Search this home and the team. Nothing is logged."""
    if not query.signature.headline:
        return Found(query, [], [], {})
    situation = Situation(query.signature.key, workspace.caller.project_id, query.environment)
    similar, own_notices = _similar_in_meaning(workspace, query)
    others = [*similar, *repository_lessons.candidates(workspace, query.signature)]
    judged = matching.find(workspace.database, query.signature, situation, limit, others)
    local = [_as_result(workspace, item, judged) for item in judged]
    results, notices = workspace.team.add_results(query, local)
    if workspace.opt_out is Reason.UNKNOWN_PROJECT:
        own_notices = [*own_notices, "No project's own fixes were searched. Pass project_path to include them."]
    judged_by_id = {result.id: item for result, item in zip(local, judged, strict=True)}
    return Found(query, results[:limit], own_notices + notices, judged_by_id)


def exact_results(workspace: Workspace, found: Sequence[Stored], error_key: str) -> list[Result]:
    """Results for traces that were recognised by an exact key, and so need no judge."""
    ids = [stored.id for stored in found]
    if not ids:
        return []
    ratings, confirmations = votes.votes_for(workspace.database, ids), votes.confirmations_for(workspace.database, ids)
    judged = [
        Judged(
            stored,
            matching.as_candidate(stored.trace, stored.signatures()[0]),
            Verdict(match=True, related=False, confidence=1.0, differs=()),
            ratings[stored.id],
            votes.confirmers(confirmations[stored.id], stored.author),
        )
        for stored in found
    ]
    ranked = rank(judged, Situation(error_key, workspace.caller.project_id, {}))
    return [_as_result(workspace, item, [item]) for item in ranked]


def _similar_in_meaning(workspace: Workspace, query: Query) -> tuple[list[Stored], list[str]]:
    """More candidates for a description, and notices. A hook never waits for the model to load."""
    if "semantic" not in workspace.config or workspace.caller.is_watching or not query.signature.is_prose:
        return [], []
    from borg.service.core.semantic import candidates_for_description

    return candidates_for_description(workspace, query.text)


def answer(workspace: Workspace, found: Found, plan: str = "") -> Lookup:
    """The lookup that delivers these results."""
    matches = [result for result in found.results if result.match]
    lookup = Lookup("match" if matches else "related" if found.results else "no_match", new_id(), found.results)
    lookup = replace(lookup, notices=found.notices, withheld=workspace.withheld)
    lookup = replace(lookup, guidance=guidance_for(lookup))
    if matches:
        following = queries.successors(workspace.database, matches[0].id, workspace.caller.project_id)
        lookup = replace(lookup, comes_next=[link_to(workspace, stored, "tends to come next") for stored in following])
    if plan.strip():
        from borg.match.plan import check_plan

        lookup = replace(lookup, plan=PlanCheck(*check_plan(workspace.scrubber.text(plan), matches)))
    return fit_to_size(lookup)


def log_delivery(workspace: Workspace, query: Query, lookup: Lookup) -> Lookup:
    """Log the lookup as it is delivered. If the store cannot be written, the lookup is returned with a notice."""
    caller = workspace.caller
    status = _logged_status(workspace, lookup)
    entry = LoggedLookup(
        id=lookup.lookup_id,
        created_at=timestamp(),
        door=caller.entry_point.value,
        rater=workspace.rater,
        project_id=caller.project_id,
        error_key=query.signature.key,
        headline=workspace.scrubber.text(query.signature.headline if caller.log_query_text else ""),
        status=status.value,
        environment=write_environment(_versions_to_log(workspace, query) if lookup.status == "match" else {}),
        agent=caller.agent,
    )
    results = [
        LoggedResult(result.id, result.source_tier, result.works, result.confidence) for result in lookup.results
    ]
    try:
        with workspace.database.lock_timeout(BRIEF_LOCK_TIMEOUT):
            lookups.log_lookup(workspace.database, entry, results)
    except StorageError as error:
        notice = f"This lookup was not logged, so rate it by trace id: {error}"
        return fit_to_size(replace(lookup, notices=[*lookup.notices, notice]))
    return lookup


def link_to(workspace: Workspace, stored: Stored, kind: str) -> Link:
    return Link(stored.id, kind, workspace.headline(stored))


def provenance(stored: Stored, confirmations: int) -> str:
    """A few words on where a trace comes from, and so how far it can be trusted."""
    if stored.tier is Tier.SYNTHETIC:
        executed_at = extras(stored.trace).get("verified_at", "") if stored.trace["source"] == "golden_seed" else ""
        parts = ["seed", f"executed {executed_at[:10]}" if executed_at else "not executed"]
    elif repository_lessons.is_from_repository(stored):
        parts = [repository_lessons.PROVENANCE]
    else:
        by_whom = f" by {stored.author}" if stored.author else ""
        parts = [f"{stored.origin} {stored.trace['created_at'][:10]}{by_whom}"]
        if confirmations or stored.author:
            parts.append(f"confirmed by {confirmations}")
        if stored.trace["outcome"] == Outcome.PARTIAL:
            parts.append("a partial fix")
    if advises_sweep(fix_of(stored.trace)):
        parts.append("caution: it mentions a broad removal, so check the folder")
    if stored.stale:
        parts.append(f"stale: keeps failing on {stored.stale} and later")
    return ", ".join(parts)


def _as_result(workspace: Workspace, item: Judged, everything: Sequence[Judged]) -> Result:
    stored, verdict = item.stored, item.verdict
    result = Result(
        id=stored.id,
        source_tier=stored.tier.value,
        match=verdict.match,
        confidence=round(verdict.confidence, 3),
        helpfulness=round(votes.helpfulness(item.votes), 4),
        error=item.candidate.signature.headline,
        differs=list(verdict.differs),
        failed=item.failed,
        provenance=provenance(stored, item.confirmations),
        author=stored.author,
        confirmed_by=item.confirmations,
        stale=stored.stale,
    )
    if verdict.match:
        dead_ends = dead_ends_of(item, everything)
        if item is everything[0]:  # Many readers take only the first result, so it also lists the fixes that failed.
            dead_ends += [other.candidate.fix for other in everything[1:] if other.failed]
        result = replace(
            result,
            root_cause=item.candidate.root_cause,
            fix=item.candidate.fix,
            dead_ends=list(dict.fromkeys(filter(None, dead_ends))),
            verify=stored.trace.get("verify", ""),
        )
    if any(workspace.must_rescrub(other.stored) for other in everything):
        result = replace(result, id=safe_id(stored.id, workspace.scrubber)).map_text(workspace.scrubber.text)
    return result


def _logged_status(workspace: Workspace, lookup: Lookup) -> LookupStatus:
    if workspace.withheld:
        return LookupStatus.WITHHELD
    if any(result.works for result in lookup.results):
        return LookupStatus.MATCH
    return LookupStatus.RELATED if lookup.results else LookupStatus.NO_MATCH


def _versions_to_log(workspace: Workspace, query: Query) -> dict[str, str]:
    """Versions tell when a fix goes stale. A package's name counts as text of the query, and a runtime's does not."""
    if workspace.caller.log_query_text:
        return query.environment
    return {name: version for name, version in query.environment.items() if name in RUNTIMES}
