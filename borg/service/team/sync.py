"""`borg sync`: empty the outbox into the server and the repository, and take in what the repository holds."""

import os
import random
import re
import shutil
import time
from contextlib import suppress
from typing import Any

from borg.errors import InvalidInput
from borg.service.core.workspace import Workspace
from borg.service.team import client as line
from borg.service.team.pull import SyncReport, pull
from borg.sharing import folder
from borg.sharing.git import Clone, GitError, run_git
from borg.sharing.outgoing import outgoing
from borg.sharing.server import Unreachable
from borg.sharing.settings import Team, read_team, without_credentials, write_team
from borg.store import outbox, traces
from borg.store import team_links as links
from borg.text import clip, digest
from borg.trace.scrubbed import safe_id

_ATTEMPTS = 10
_CLONE = "sync.git"


def set_repository(workspace: Workspace, address: str = "", author: str = "") -> None:
    """Remember either or both. The default author is git's user.name."""
    team = read_team(workspace.home)
    if address.startswith("-") or not address.isprintable():
        raise InvalidInput("the repository must be a git address or a path")
    if address and not re.match(r"[^/\\]{2,}:", address):  # Neither a URL nor host:path.
        address = os.path.abspath(os.path.expanduser(address))
    if not (address := address or team.repository):
        raise InvalidInput("name the team's repository: borg sync REPOSITORY --author NAME")
    if author and not folder.author_name(author):
        raise InvalidInput("an author's name needs some letters from a to z or digits")
    author = folder.author_name(author) or team.author or _default_author(workspace)
    write_team(workspace.home, team._replace(repository=address, author=safe_id(author, workspace.scrubber)))


def sync(workspace: Workspace) -> SyncReport:
    """What cannot be delivered stays in the outbox, and the report says why."""
    team, database, report = read_team(workspace.home), workspace.database, SyncReport()
    if not team.places:
        raise InvalidInput("there is nothing to sync with; run `borg sync REPOSITORY` or `borg connect URL`")
    replies: dict[int, dict[str, Any]] = {}
    try:
        line.flush(workspace, team, replies, everything=True)
    except Unreachable as error:
        report.failures.append(str(error))
    report.sent = len(replies)
    if team.repository:
        try:
            _sync_git(workspace, team, report)
        except GitError as error:
            message = f"cannot sync with {without_credentials(team.repository)}: {error}"
            report.failures.append(clip(workspace.scrubber.text(message), 600))
    report.failures += outbox.take_refusals(database)
    report.waiting = outbox.count(database, team.places)
    return report


def _sync_git(workspace: Workspace, team: Team, report: SyncReport) -> None:
    path = workspace.home / _CLONE
    with outbox.sole_sender(workspace.home, "sync", line.SYNC_SECONDS) as is_ours:
        if not is_ours:
            raise GitError("another `borg sync` is still running")
        try:
            refusal, refused_at = None, None
            for attempt in range(_ATTEMPTS):
                shutil.rmtree(path, ignore_errors=True)
                clone = Clone(team.repository, path)
                if clone.tip == refused_at:  # Nobody else has pushed, so it was no race.
                    break
                try:
                    report.sent += _push(workspace, team, clone)
                    refusal = None
                    break
                except GitError as error:
                    refusal, refused_at = error, clone.tip
                    time.sleep(random.uniform(0, 0.1 * 1.5**attempt))
            pull(workspace, team, clone, report)
            if refusal:
                raise refusal
        finally:
            shutil.rmtree(path, ignore_errors=True)


def _push(workspace: Workspace, team: Team, clone: Clone) -> int:
    """The outbox is replayed on the author's files as they are at the tip, so one person can use several machines."""
    database, author = workspace.database, team.author
    if not (items := outbox.waiting(database, team.git_place)):
        return 0
    ratings_path, retractions_path = folder.list_path("ratings", author), folder.list_path("retractions", author)
    old_ratings, old_retractions = _own_files(clone, ratings_path, retractions_path)
    lists: dict[str, dict[str, Any]] = {"ratings": {}, "confirmations": {}}
    retracted: set[str] = set()
    with suppress(InvalidInput):  # A damaged file of one's own is replaced.
        lists = {name: folder.entries(old_ratings, name) for name in lists}
    with suppress(InvalidInput):
        retracted = folder.retracted(old_retractions)
    changes: dict[str, bytes | None] = {}
    for item in items:
        link = links.of_trace(database, item.trace_id).get(team.git_place)
        team_id = link.team_id if link else item.trace_id
        entry = {"trace_id": team_id} | item.details
        if item.kind == outbox.RETRACTION:
            changes[folder.trace_path(author, team_id)] = None
            retracted.add(folder.key_of(team_id))
            lists = {name: {k: v for k, v in entries.items() if k != team_id} for name, entries in lists.items()}
        elif item.kind == outbox.CONFIRMATION:
            lists["confirmations"].setdefault(team_id, entry)
        elif item.kind == outbox.VOTE and _replaces(entry, lists["ratings"].get(team_id, {})):
            lists["ratings"][team_id] = entry | (
                {"comment": workspace.scrubber.text(item.comment)} if item.comment else {}
            )
        elif item.kind == outbox.TRACE and (stored := traces.by_ids(database, [item.trace_id]).get(item.trace_id)):
            trace = outgoing(stored.trace, workspace.scrubber)
            changes[folder.trace_path(author, team_id)] = folder.dumps(
                trace | {"borg": trace["borg"] | {"author": author}}
            )
            retracted.discard(folder.key_of(team_id))
    listed = {name: [entries[key] for key in sorted(entries)] for name, entries in lists.items()}
    changes[ratings_path] = folder.dumps(listed) if any(listed.values()) else None
    changes[retractions_path] = folder.dumps({"retracted": sorted(retracted)}) if retracted else None
    clone.push(author, changes)
    outbox.done(database, items)
    return len(items)


def _own_files(clone: Clone, *paths: str) -> list[bytes]:
    files = clone.files()
    usable = {path: files[path] for path in paths if path in files and files[path].is_regular}
    return [clone.read([usable[path]])[0] if path in usable else b"{}" for path in paths]


def _replaces(vote: dict[str, Any], standing: dict[str, Any]) -> bool:
    """The later vote stands, except that an inferred one never replaces an explicit one."""
    weight = standing.get("weight", 1.0) if standing else 0
    if not isinstance(weight, int | float) or vote["weight"] > weight:
        return True
    return bool(vote["weight"] == weight and vote["at"] >= str(standing.get("at", "")))


def _default_author(workspace: Workspace) -> str:
    with suppress(GitError):
        if name := folder.author_name(run_git("config", "user.name").decode(errors="replace")):
            return name
    return f"borg-{digest(workspace.rater)[:8]}"
