"""Merge a team server's results with the local ones."""

import heapq
from dataclasses import replace

from borg.match.lookup import MAX_RELATED
from borg.match.rank import base_merit
from borg.service.core.results import Result
from borg.trace.fields import fix_key


def merge(local: list[Result], remote: list[Result]) -> tuple[list[Result], dict[str, Result]]:
    """The results in a lookup's order, and the team's copy of each by id. Of two copies, the local one is shown."""
    local = list(local)
    only_remote = []
    team_copies: dict[str, Result] = {}
    for theirs in remote:
        position = next((n for n, ours in enumerate(local) if _is_same(ours, theirs)), None)
        if position is None:
            only_remote.append(theirs)
            team_copies.setdefault(theirs.id, theirs)
        elif (ours := local[position]).id not in team_copies:
            team_copies[ours.id] = theirs
            if ours.source_tier == "real" and theirs.match:
                credit = replace(
                    ours, author=theirs.author, confirmed_by=theirs.confirmed_by, provenance=theirs.provenance
                )
                local[position] = credit
    merged = list(heapq.merge(local, only_remote, key=_order))
    matches = [result for result in merged if result.match]
    related = [result for result in merged if not result.match and (result.source_tier == "real" or not matches)]
    return matches + related[:MAX_RELATED], team_copies


def _is_same(ours: Result, theirs: Result) -> bool:
    if ours.id == theirs.id or ours.source_tier != "real":
        return ours.id == theirs.id
    if ours.match and theirs.match:
        return fix_key(ours.fix) == fix_key(theirs.fix)
    return not theirs.match and ours.error == theirs.error


def _order(result: Result) -> tuple[bool, bool, bool, float]:
    score = result.confidence * (base_merit(result.helpfulness) if result.match else 1)
    return not result.match, result.source_tier != "real", result.failed, -score
