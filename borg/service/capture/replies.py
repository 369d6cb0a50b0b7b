"""Records the answers that an agent gave through its shell, as `borg_record` would have."""

from borg.capture import findings, goals, keys, replies
from borg.capture.changes import Clean
from borg.capture.events import Start
from borg.capture.privacy import Ignored
from borg.capture.replies import Reply
from borg.errors import InvalidInput
from borg.service.capture.episodes import project_of_run, rater_of
from borg.service.core.answers import EPISODE_REFERENCE, episode_id_in
from borg.service.core.record import record
from borg.service.core.workspace import Workspace
from borg.signature import extract
from borg.store import episodes as records
from borg.store.episodes import EpisodeRecord
from borg.text import clip, digest, timestamp
from borg.trace.fields import LessonKind

MIN_SHARED_LINE = 12  # A shorter line, such as "KeyError", is a part of many errors.
MAX_QUOTED = 60


def take(workspace: Workspace, start: Start, text: str, clean: Clean, *, may_quote: bool) -> str:
    """Returns what the agent should be told. Without `may_quote`, only the errors in the question are answered."""
    given = replies.read(text)
    if not given:
        return 'Borg found no answer there. Each is a line that starts "error:", and then one that starts "fix:".'
    refusals = []
    for reply in given:
        try:
            _record(workspace, start, reply, clean, may_quote)
        except InvalidInput as error:
            refusals.append(f'Not "{clip(clean(reply.error), MAX_QUOTED)}": {error}.')
    return "\n".join([f"Borg has recorded {len(given) - len(refusals)} of {len(given)} fixes.", *refusals[:3]])


def _record(workspace: Workspace, start: Start, reply: Reply, clean: Clean, may_quote: bool) -> None:
    if Ignored(start.cwd).named_in(f"{reply.error}\n{reply.fix}"):
        raise InvalidInput("it names a file in .borgignore")
    # Scrubbed as one text, since the fix may be all that marks a value in the error as a secret.
    error, _, fix = clean(f"{reply.error}\n{reply.fix}").partition("\n")
    if not any(map(str.isalnum, fix)):
        raise InvalidInput("it has no fix")
    known = records.in_conversation(workspace.database, rater_of(start))
    with workspace.database.transaction():
        if episode_id := episode_id_in(error):
            if all(episode.id != episode_id for episode in known):
                raise InvalidInput("it was not in this conversation's question")
        elif may_quote:
            episode_id = _episode_of_line(workspace, start, error, known)
        else:
            raise InvalidInput("this conversation has met private text, so only the listed errors are taken")
        record(workspace, f"{EPISODE_REFERENCE}{episode_id}", fix)


def _episode_of_line(workspace: Workspace, start: Start, line: str, known: list[EpisodeRecord]) -> str:
    """The id of the conversation's record of that error, which is made if capture had not seen the error."""
    if rule := findings.rule_in_line(line):
        same = [episode for episode in known if findings.rule_in_description(episode.error) == rule]
    else:
        same = [episode for episode in known if _is_same_line(line, episode.error)]
    episode = same[0] if same else _new_episode(workspace, start, line, rule)
    if not episode.excerpt:
        records.set_excerpt(workspace.database, episode.id, workspace.scrubber.text(line))
    return episode.id


def _new_episode(workspace: Workspace, start: Start, line: str, rule: str) -> EpisodeRecord:
    signature = extract(line)
    episode = EpisodeRecord(
        id=digest(start.conversation, line)[:16],
        created_at=timestamp(),
        project_id=project_of_run(workspace, start)["id"],
        conversation=rater_of(start),
        agent=start.agent,
        folder="",
        goal=goals.LINT if rule else goals.RUN,
        command="",
        error=workspace.scrubber.text(f"{signature.headline} ({rule})" if rule else signature.headline),
        error_key=keys.of_rule(rule) if rule else signature.key,
        times=1,
        calls=1,
        cleared=True,
        kind=(LessonKind.RULE if rule else LessonKind.FIX).value,
    )
    records.save(workspace.database, episode)
    return episode


def _is_same_line(quoted: str, headline: str) -> bool:
    """One may have a prefix that the other lacks, or be cut short."""
    shorter, longer = sorted((" ".join(text.split()) for text in (quoted, headline)), key=len)
    return shorter == longer or (len(shorter) >= MIN_SHARED_LINE and shorter in longer)
