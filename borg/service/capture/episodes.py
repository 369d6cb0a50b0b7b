"""Where every closed episode arrives, from hooks, `borg run` and `borg learn` alike."""

from datetime import datetime
from typing import NamedTuple

from borg import project
from borg.capture.episode import Episode
from borg.capture.events import Start
from borg.capture.junk import Junk
from borg.capture.lesson import trace_of
from borg.service.core.record import save
from borg.service.core.workspace import Workspace
from borg.store import captures, history, traces, votes
from borg.text import derived_id, digest, timestamp
from borg.trace.fields import Document, Origin


class Closed(NamedTuple):
    """`status` is that of `Saved`, or "junk" with its `reason`."""

    status: str
    trace: Document | None = None
    reason: str = ""


def close(workspace: Workspace, start: Start, episode: Episode) -> Closed:
    """Resolved or not: its `calls`, `cleared` and `next_key` say how it went. None is from a private conversation."""
    try:
        trace = trace_of(episode)
    except Junk as junk:
        return Closed("junk", reason=str(junk))
    marks = marks_of(start, episode)
    trace |= {
        "id": derived_id("captured", marks[0]),
        "created_at": _moment(episode.time),
        "agent_id": start.agent,
        "borg": trace["borg"] | {"project": project_of_run(workspace, start)},
    }
    with workspace.database.transaction():
        if captures.is_captured(workspace.database, marks):
            return _known(workspace, trace)
        saved = save(workspace, trace, Origin.CAPTURED)
        captures.note_captured(workspace.database, marks)
        captures.note_source(workspace.database, rater_of(start), trace["id"])
        if episode.next_key and saved.status != "forgotten":
            history.note_succession(workspace.database, saved.id, episode.next_key, trace["id"])
    return Closed(saved.status, None if saved.status == "forgotten" else trace | {"id": saved.id})


def _known(workspace: Workspace, trace: Document) -> Closed:
    """An episode that was captured before, under the id that its trace has now, if it has not been forgotten."""
    kept = votes.merged_into(workspace.database, trace["id"]) or trace["id"]
    return Closed("unchanged", trace | {"id": kept} if traces.by_ids(workspace.database, [kept]) else None)


def rater_of(start: Start) -> str:
    return derived_id("conversation", start.conversation)


def marks_of(start: Start, episode: Episode) -> list[str]:
    """An error counts once a conversation. The other marks recognise a resumed or forked copy, which has a new id."""
    return [digest(start.conversation, episode.key), *episode.marks]


def project_of_run(workspace: Workspace, start: Start) -> dict[str, str]:
    """The folder's project. If the folder is gone or on another machine, the repository that the run names."""
    return project.project_of_run(
        start.cwd, workspace.scrubber, workspace.home, remote=start.remote, branch=start.branch
    )


def _moment(time: str) -> str:
    try:
        return timestamp(datetime.fromisoformat(time))
    except (ValueError, OverflowError):
        return timestamp()
