"""Search by words and meaning, and who knows about a path or a topic."""

import json
import math
import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from borg.errors import InvalidInput, StorageError
from borg.project import project_root
from borg.search import engine
from borg.search.documents import author_of
from borg.search.engine import Matches
from borg.search.query import Idea, Sign, meaning_of, parse
from borg.search.semantic import fuse
from borg.service.core import semantic
from borg.service.core.limits import check_text
from borg.service.core.read import describe
from borg.service.core.search_filters import Filters as Filters
from borg.service.core.search_filters import explain_no_results, keys_by_filter, visible_keys
from borg.service.core.workspace import Workspace
from borg.store import word_index
from borg.text import clip
from borg.trace.fields import Document

Detail = Literal["headline", "summary", "full"]
MAX_PAGE = 100
MIN_BUDGET = 1000
_HEADLINE_FIELDS = ("id", "source_tier", "error", "created_at", "author")
_MAX_COUNTED = 2000
_NEAREST_IN_MEANING = 50
_ENCODING_SECONDS = 10
_INDEX_LOCK_SECONDS = 3


def search(
    workspace: Workspace,
    query: str,
    filters: Filters | None = None,
    *,
    limit: int = 10,
    offset: int = 0,
    detail: Detail = "summary",
    budget: int | None = None,
    typos: bool = False,
    index_seconds: float = 10,
    progress: Callable[[int], None] = lambda _: None,
) -> Document:
    """A page of served traces, within `budget` bytes of JSON. The query is not stored."""
    check_text("the query", query)
    if not 1 <= limit <= MAX_PAGE or offset < 0:
        raise InvalidInput(f"limit must be from 1 to {MAX_PAGE}, and offset 0 or more")
    if budget is not None and budget < MIN_BUDGET:
        raise InvalidInput(f"budget must be at least {MIN_BUDGET:,} bytes")
    filters = filters or Filters()
    scrubbed = workspace.scrubber.text(query)
    ideas = parse(scrubbed)
    idea_count = sum(idea.sign is not Sign.EXCLUDED for idea in ideas)
    index_notices = _update_index(workspace, index_seconds, progress)
    matches, notices = _find(workspace, ideas, filters, typos)
    if meaning := meaning_of(scrubbed):
        notices += _add_similar(workspace, meaning, idea_count, matches)
    notices += index_notices
    page = engine.load(workspace.database, matches.ranked[offset : offset + limit])
    results = [
        _with_detail(trace, detail) | {"ideas_covered": matches.covered[key]}
        for key, trace in zip(page, describe(workspace, list(page.values())), strict=True)
    ]
    total = len(matches.ranked)
    answer: Document = {
        "results": results,
        "total": total,
        "next_offset": max(total, 1000),  # Set below. Until then it holds room in the budget for any number, or null.
        "ideas": idea_count,
        "unmatched": [clip(text, 40) for text in matches.unmatched[:10]],
        "corrected": list(matches.corrections),
        "corrections": {typo: list(map(workspace.scrubber.text, words)) for typo, words in matches.corrections.items()},
        "notices": notices,
    }
    if offset == 0 and replace(filters, asking_from=None) in (Filters(), Filters(tier="real")):
        shared, team_notices = workspace.team.search(query, limit)
        if shared is not None:
            answer |= {"team_results": shared, "team_position": _team_position(shared, list(page), matches)}
            notices += team_notices
    if budget is not None:
        _fit_to_budget(answer, budget)
    end = offset + len(results)
    return answer | {"next_offset": end if results and end < total else None}


def who(workspace: Workspace, subject: str, *, folder: str | None = None) -> list[Document]:
    """The authors of the organic traces that cover all of a topic, or a path, which is read from `folder` if given."""
    check_text("the path or topic", subject, required=True)
    query, project = _subject_as_search(workspace, subject, folder)
    ideas = [Idea(idea.sign or Sign.REQUIRED, idea.spellings) for idea in parse(workspace.scrubber.text(query))]
    engine.index_queued(workspace.database, math.inf, lambda _: None)
    matches, _ = _find(workspace, ideas, Filters(tier="real", project=project), typos=False)
    by_author = defaultdict(list)
    for stored in engine.load(workspace.database, matches.ranked[:_MAX_COUNTED]).values():
        by_author[author_of(stored)].append(stored)
    return [
        {
            "author": author,
            "traces": len(found),
            "latest": max(stored.trace["created_at"] for stored in found),
            "examples": [{"id": stored.id, "error": workspace.headline(stored)} for stored in found[:3]],
        }
        for author, found in sorted(by_author.items(), key=lambda item: -len(item[1]))
    ]


def _update_index(workspace: Workspace, seconds: float, progress: Callable[[int], None]) -> list[str]:
    """Returns a notice if traces are left out. A store that cannot be written now is searched as it is."""
    database = workspace.database
    try:
        with database.lock_timeout(_INDEX_LOCK_SECONDS):
            left = engine.index_queued(database, seconds, progress)
    except StorageError as error:
        return [f"{word_index.queue_length(database):,} traces are left out, as they could not be indexed: {error}"]
    return [f"{left:,} traces are not indexed yet; search again to include them."] if left else []


def _subject_as_search(workspace: Workspace, subject: str, folder: str | None) -> tuple[str, str]:
    """A query and a project filter. A project's root stands for the project, and any other path for its name."""
    if not folder or not os.path.exists(path := os.path.join(folder, subject)):
        return subject, ""
    relative = os.path.relpath(path, project_root(path if os.path.isdir(path) else os.path.dirname(path)))
    if relative == os.curdir:
        return "", workspace.project_id(path)
    return '"{}"'.format(relative.replace('"', " ")), ""


def _find(workspace: Workspace, ideas: list[Idea], filters: Filters, typos: bool) -> tuple[Matches, list[str]]:
    """The matches that pass the filters, and notices."""
    visible = visible_keys(workspace.database, filters.asking_from)
    passing = keys_by_filter(workspace.database, filters, visible)
    # Words are looked for before filtering, so that a wrong filter does not make them look unknown or mistyped.
    matches = engine.run(workspace.database, ideas, visible, typos=typos)
    unfiltered = matches.ranked
    matches.eligible.intersection_update(*passing.values())
    matches.ranked = [key for key in unfiltered if key in matches.eligible]
    notices = [explain_no_results(unfiltered, passing)] if unfiltered and not matches.ranked else []
    return matches, notices


def _add_similar(workspace: Workspace, text: str, idea_count: int, matches: Matches) -> list[str]:
    """Merge the traces that are close in meaning into the ranking, if that is switched on. Returns notices."""
    similar = semantic.similar(workspace, text, matches.eligible, _NEAREST_IN_MEANING, _ENCODING_SECONDS)
    if similar.keys:
        # Meaning wins a tie, as the word ranking's best may share only one common word with the query.
        fused = fuse(similar.keys, matches.ranked)
        # Traces that cover every idea stay first.
        matches.ranked = sorted(fused, key=lambda key: matches.covered[key] < idea_count)
    return similar.notices


def _team_position(shared: list[Document], page: list[int], matches: Matches) -> int:
    """How many local results stay above the team's. Organic traces win a tie, and a corrected typo does not count."""
    counts = [result.get("ideas_covered") for result in shared]
    team_covered = max((count for count in counts if isinstance(count, int)), default=0)
    for position, key in enumerate(page):
        covered = matches.covered[key] - matches.covered_by_typo[key]
        if covered < team_covered or (covered == team_covered and word_index.is_seed(key)):
            return position
    return len(page)


def _with_detail(trace: Document, detail: Detail) -> Document:
    if detail == "full":
        return trace
    shown = {name: trace[name] for name in _HEADLINE_FIELDS}
    if detail == "summary":
        shown |= {name: clip(trace.get(name, ""), 300) for name in ("root_cause", "fix")}
        shown |= {name: trace[name] for name in ("outcome", "helpfulness", "confirmed_by", "stale")}
    return shown


def _fit_to_budget(answer: Document, budget: int) -> None:
    """Drop results from the end. The first is cut down instead, or paging could never get past it."""

    def is_too_long() -> bool:
        return len(json.dumps(answer)) > budget

    results, shared = answer["results"], answer.get("team_results", [])
    while is_too_long() and (len(results) > 1 or shared):
        longer = results if len(results) > max(len(shared), 1) else shared
        longer.pop()
    if results and is_too_long():
        answer["notices"].append("The result was cut to fit the budget; get it by its id.")
        first = results[0]
        covered = {"ideas_covered": first["ideas_covered"]}
        results[0] = _with_detail(first, "summary" if "fix" in first else "headline") | covered
        if is_too_long():
            results[0] = _with_detail(first, "headline") | covered | {"error": clip(first["error"], 40)}
    while answer["corrections"] and is_too_long():
        answer["corrections"].popitem()
    for words in (answer["corrected"], answer["unmatched"]):
        while words and is_too_long():
            words.pop()
