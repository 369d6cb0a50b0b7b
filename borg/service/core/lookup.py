"""Look an error up: scrub, signature, candidates, judge, rank, answer."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from borg.errors import InvalidInput, StorageError
from borg.match.judge import explain
from borg.match.lookup import find
from borg.match.plan import check_plan
from borg.match.rank import Judged, Situation
from borg.match.remedies import same_remedy
from borg.service.core.limits import MAX_LOG_CHARS, MAX_RESULTS, check_text
from borg.service.core.prepare import EXCERPT_CHARS
from borg.service.core.results import Link, Lookup, PlanCheck, Result, fitted
from borg.service.core.workspace import Workspace
from borg.service.experiment.holdout import is_withheld
from borg.sharing import has_team
from borg.signature import Signature, excerpt, extract
from borg.store.database import Tier, marks
from borg.store.lookups import Asked, Shown, log_lookup
from borg.store.traces import Stored, select, successors
from borg.store.votes import helpfulness
from borg.text import new_id, timestamp
from borg.trace.environment import RUNTIMES, environment_in, local_system, write_environment
from borg.trace.fields import errors_of, extras, fix_of

_WARM_UP_LOOKUPS = 30

ProjectPath = str | os.PathLike[str] | None


class Query(NamedTuple):
    signature: Signature
    situation: Situation
    text: str = ""  # Scrubbed.
    folder: ProjectPath = None


class Observation(NamedTuple):
    """An answer with what it was made from, which only doors may see."""

    lookup: Lookup
    query: Query
    found: list[Judged]
    withheld: Sequence[Judged] = ()  # What an experiment's control arm would have been shown.

    def explanations(self) -> dict[str, list[str]]:
        """For each result's id, why the judge decided as it did."""
        return {item.stored.id: explain(self.query.signature, item.candidate) for item in self.found}


def observe(
    workspace: Workspace,
    task: str,
    context: str = "",
    project_path: ProjectPath = None,
    limit: int = MAX_RESULTS,
    plan: str = "",
) -> Observation:
    if limit < 1:
        raise InvalidInput(f"limit must be from 1 to {MAX_RESULTS}")
    check_text("plan", plan)
    return answer(workspace, read_query(workspace, task, context, project_path), min(limit, MAX_RESULTS), plan)


def read_query(workspace: Workspace, task: str, context: str = "", project_path: ProjectPath = None) -> Query:
    check_text("task", task, MAX_LOG_CHARS)
    check_text("context", context, MAX_LOG_CHARS)
    text = f"{task}\n{context}" if context and context != task else task
    check_text("the input", text, MAX_LOG_CHARS)
    scrubber = workspace.scrubber
    if len(text) > EXCERPT_CHARS:
        # A cut could separate a key or a <private> block from the line that marks it, so those go first.
        text = excerpt(scrubber.blocks(text), EXCERPT_CHARS)
    text = scrubber.text(text)
    signature = extract(text)
    project_id = workspace.project_id(project_path)
    return Query(signature, Situation(signature.key, project_id, environment_of(workspace, text)), text, project_path)


def environment_of(workspace: Workspace, log: str) -> dict[str, str]:
    """A server's own system says nothing of its caller's."""
    return ({} if workspace.author else {"os": local_system()}) | environment_in(log)


def answer(workspace: Workspace, query: Query, limit: int = MAX_RESULTS, plan: str = "") -> Observation:
    found = find(workspace.seeded_database, query.signature, query.situation, limit) if query.signature.headline else []
    results = [_result(item, found) for item in found]
    notices: list[str] = []
    if query.signature.headline and has_team(workspace.home, workspace.author):
        from borg.service.team.lookup import with_team

        found, results, notices = with_team(workspace, query, found, results, limit)
    withheld = is_withheld(workspace, query.situation.project_id)
    shown = [] if withheld else found
    lookup = lookup_of([]) if withheld else replace(lookup_of(results), notices=notices)
    matches = [item for item in shown if item.verdict.match]
    if matches:
        following = successors(workspace.database, matches[0].stored.id, query.situation.project_id)
        lookup = replace(lookup, comes_next=[link_to(stored, "tends to come next") for stored in following])
    if plan.strip() and not withheld:
        lookup = replace(lookup, plan=PlanCheck(*check_plan(workspace.scrubber.text(plan), matches)))
    lookup = fitted(lookup)
    try:
        _log(workspace, query, lookup, "withheld" if withheld else lookup.status)
    except StorageError as error:  # A full disk is no reason to keep a known fix from the asker.
        notice = f"This lookup was not logged, so rate it by trace id: {error}"
        lookup = fitted(replace(lookup, notices=[*lookup.notices, notice]))
    return Observation(lookup, query, shown, found if withheld else ())


def lookup_of(results: list[Result]) -> Lookup:
    if any(result.match for result in results):
        return Lookup("match", new_id(), results)
    return Lookup("related" if results else "no_match", new_id(), results)


def link_to(stored: Stored, kind: str) -> Link:
    return Link(stored.id, kind, stored.signatures()[0].headline)


def provenance(stored: Stored, confirmations: int) -> str:
    """A few words on how far a trace can be trusted."""
    stale = f", stale: keeps failing on {stored.stale} and later" if stored.stale else ""
    if stored.tier is Tier.SYNTHETIC:
        verified = extras(stored.trace).get("verified_at", "") if stored.trace["source"] == "golden_seed" else ""
        return (f"seed, executed {verified[:10]}" if verified else "seed, not executed") + stale
    confirmed = f", confirmed by {confirmations}" if confirmations or stored.author else ""
    author = f" by {stored.author}" if stored.author else ""
    partial = ", a partial fix" if stored.trace["outcome"] == "partial" else ""
    return f"{stored.origin} {stored.trace['created_at'][:10]}{author}{confirmed}{partial}{stale}"


def _result(item: Judged, found: list[Judged]) -> Result:
    trace, verdict = item.stored.trace, item.verdict
    # What failed elsewhere goes with the first fix, for a reader who takes only that one.
    failed = [other.candidate.fix for other in found if other.failed and other is not item] if item is found[0] else []
    return Result(
        id=item.stored.id,
        source_tier=item.stored.tier.value,
        match=verdict.match,
        confidence=round(verdict.confidence, 3),
        helpfulness=round(helpfulness(item.votes), 4),
        error=item.candidate.signature.headline,
        root_cause=item.candidate.root_cause if verdict.match else "",
        fix=item.candidate.fix if verdict.match else "",
        dead_ends=list(dict.fromkeys(filter(None, trace.get("dead_ends", []) + failed))) if verdict.match else [],
        verify=trace.get("verify", "") if verdict.match else "",
        differs=list(verdict.differs),
        failed=item.failed,
        provenance=provenance(item.stored, item.confirmations),
        author=item.stored.author,
        confirmed_by=item.confirmations,
        stale=item.stored.stale,
    )


def _log(workspace: Workspace, query: Query, lookup: Lookup, status: str) -> None:
    asked = Asked(
        id=lookup.lookup_id,
        created_at=timestamp(),
        door=workspace.door,
        rater=workspace.rater,
        project_id=query.situation.project_id,
        error_key=query.signature.key,
        headline=workspace.scrubber.text(query.signature.headline if workspace.keeps_queries else ""),
        status=status,
        environment=write_environment(_versions_to_log(workspace, query, lookup)),
    )
    shown = [Shown(result.id, result.source_tier, result.match, result.confidence) for result in lookup.results]
    log_lookup(workspace.database, asked, shown)


def _versions_to_log(workspace: Workspace, query: Query, lookup: Lookup) -> dict[str, str]:
    """Kept to tell when a fix goes stale. A package's name is text of the query; a runtime's is not."""
    versions = query.situation.environment if lookup.status == "match" else {}
    return {name: version for name, version in versions.items() if workspace.keeps_queries or name in RUNTIMES}


def warm_up(workspace: Workspace) -> None:
    """Load the seeds and compile the rules that lookups need, by looking some seeds' errors up without logging it."""
    database = workspace.seeded_database
    numbers = [number for (number,) in database.rows("SELECT number FROM seed_traces ORDER BY number")]
    spread = numbers[:: len(numbers) // _WARM_UP_LOOKUPS + 1]
    for seed in select(database, Tier.SYNTHETIC, f"WHERE number IN ({marks(spread)})", spread):
        query = read_query(workspace, errors_of(seed.trace)[0])
        find(database, query.signature, query.situation, MAX_RESULTS)
        same_remedy(fix_of(seed.trace), query.signature.headline)
