"""Search by words, and who knows about a path or a topic."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Literal

from borg.errors import InvalidInput
from borg.project import project_root
from borg.search import engine
from borg.search.documents import author_of, facet
from borg.search.query import Idea, parse
from borg.service.core.limits import check_text
from borg.service.core.read import describe
from borg.service.core.workspace import Workspace
from borg.store import queries, word_index
from borg.store.database import Tier
from borg.text import clip, timestamp
from borg.trace.fields import Document
from borg.trace.times import read_time

Detail = Literal["headline", "summary", "full"]
MAX_PAGE = 100
MIN_BUDGET = 1000
_HEADLINE = ("id", "source_tier", "error", "created_at", "author")
_MAX_COUNTED = 2000


@dataclass(frozen=True)
class Filters:
    """`project` is a name or an id. `since` and `until` are dates, or spans back from now such as 7d."""

    project: str = ""
    technology: str = ""
    author: str = ""
    tier: Literal["real", "synthetic"] | None = None
    since: str = ""
    until: str = ""
    # An agent sees project-scoped traces only of this project ("" for none); a person, with None, sees them all.
    asking_from: str | None = None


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
    ideas = parse(workspace.scrubber.text(query))
    database = workspace.database
    left = engine.catch_up(database, index_seconds, progress)
    filters = filters or Filters()
    found = engine.run(database, ideas, _allowed(workspace, filters), typos=typos)
    page = engine.load(database, found.keys[offset : offset + limit])
    results = [
        _shaped(trace, detail) | {"ideas_covered": found.covered[key]}
        for key, trace in zip(page, describe(workspace, list(page.values())), strict=True)
    ]
    answer: Document = {
        "results": results,
        "total": len(found.keys),
        "next_offset": max(len(found.keys), 1000),  # Holds room in the budget for any number, or null.
        "ideas": sum(idea.sign != "-" for idea in ideas),
        "unmatched": [clip(text, 40) for text in found.unmatched[:10]],
        "corrected": found.corrected,
        "notices": [f"{left:,} traces are not indexed yet; search again to include them."] if left else [],
    }
    is_unfiltered = replace(filters, asking_from=None) in (Filters(), Filters(tier="real"))
    if offset == 0 and is_unfiltered:
        shared, notices = workspace.team.search(query, limit)
        if shared is not None:
            answer |= {"team_results": shared, "notices": answer["notices"] + notices}
    if budget is not None:
        _fit(answer, budget)
    end = offset + len(results)
    return answer | {"next_offset": end if results and end < len(found.keys) else None}


def who(workspace: Workspace, subject: str, *, folder: str | None = None) -> list[Document]:
    """The authors of the organic traces that cover all of a topic, or a path, which is read from `folder` if given."""
    check_text("the path or topic", subject, required=True)
    filters, query = Filters(tier="real"), subject
    if folder and os.path.exists(path := os.path.join(folder, subject)):
        relative = os.path.relpath(
            path, project_root(path) if os.path.isdir(path) else project_root(os.path.dirname(path))
        )
        if relative == os.curdir:
            filters, query = Filters(tier="real", project=workspace.project_id(path)), ""
        else:
            query = '"{}"'.format(relative.replace('"', " "))
    ideas = [Idea(idea.sign or "+", idea.spellings) for idea in parse(workspace.scrubber.text(query))]
    database = workspace.database
    engine.catch_up(database, float("inf"), lambda _: None)
    keys = engine.run(database, ideas, _allowed(workspace, filters), typos=False).keys[:_MAX_COUNTED]
    by_author = defaultdict(list)
    for stored in engine.load(database, keys).values():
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


def _allowed(workspace: Workspace, filters: Filters) -> list[int]:
    """The keys of the served traces that pass the filters: organic before seeds, then newest first."""
    since = filters.since and _moment("since", filters.since)
    until = filters.until and _moment("until", filters.until)
    keys = []
    for tier in [Tier(filters.tier)] if filters.tier else list(Tier):
        numbers = queries.active_numbers(workspace.database, tier, filters.asking_from, since, until)
        keys += [word_index.key_of(tier, number) for number in numbers]
    for name in ("project", "technology", "author"):
        if value := getattr(filters, name):
            having = word_index.having(workspace.database, [(facet(name, value),)])
            keys = [key for key in keys if key in having]
    return keys


def _moment(name: str, text: str) -> str:
    if span := re.fullmatch(r"(\d{1,4})\s*([hdw])", text.strip().lower()):
        hours = int(span[1]) * {"h": 1, "d": 24, "w": 168}[span[2]]
        return timestamp(datetime.now(UTC) - timedelta(hours=hours))
    try:
        moment = datetime.fromisoformat(read_time(text))
        return timestamp(moment + timedelta(days=name == "until" and ":" not in text))  # Its last day is included.
    except (ValueError, OverflowError):
        raise InvalidInput(f"{name} must be a date such as 2026-01-31, or a span such as 12h, 7d or 4w") from None


def _shaped(trace: Document, detail: Detail) -> Document:
    if detail == "full":
        return trace
    shaped = {name: trace[name] for name in _HEADLINE}
    if detail == "summary":
        shaped |= {name: clip(trace.get(name, ""), 300) for name in ("root_cause", "fix")}
        shaped |= {name: trace[name] for name in ("outcome", "helpfulness", "confirmed_by", "stale")}
    return shaped


def _fit(answer: Document, budget: int) -> None:
    """Drop results from the end. The first is cut down instead, or paging could never get past it."""
    results = answer["results"]
    shared = answer.get("team_results", [])
    while len(json.dumps(answer)) > budget and (len(results) > 1 or shared):
        (results if len(results) > max(len(shared), 1) else shared).pop()
    if results and len(json.dumps(answer)) > budget:
        answer["notices"].append("The result was cut to fit the budget; get it by its id.")
        first = results[0]
        covered = {"ideas_covered": first["ideas_covered"]}
        results[0] = _shaped(first, "summary" if "fix" in first else "headline") | covered
        if len(json.dumps(answer)) > budget:
            results[0] = _shaped(first, "headline") | covered | {"error": clip(first["error"], 40)}
    for words in (answer["corrected"], answer["unmatched"]):
        while words and len(json.dumps(answer)) > budget:
            words.pop()
