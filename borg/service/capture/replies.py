"""Records the answers that an agent gave through its shell, as `borg_record` would have."""

from borg.capture import findings, goals, keys, replies
from borg.capture.events import Start
from borg.capture.replies import Reply
from borg.errors import InvalidInput
from borg.project import all_ids
from borg.service.capture.episodes import project_of_run, rater_of
from borg.service.core.answers import EPISODE_REFERENCE, episode_id_in, has_general_fix
from borg.service.core.record import record
from borg.service.core.workspace import Workspace
from borg.signature import extract
from borg.store import episodes as records
from borg.store.episodes import EpisodeRecord
from borg.text import clip, digest, timestamp
from borg.trace.fields import LessonKind

MAX_REPLIES = 50
MAX_REFUSALS_SHOWN = 3
MAX_QUOTED = 60
MIN_SHARED_ENDING = 20  # A shorter one, such as "is not defined", ends many errors.


class Replies:
    def __init__(self, workspace: Workspace, start: Start, *, is_guarded: bool) -> None:
        """`is_guarded`: the conversation has met a secret or a `.borgignore`, whose text an agent might retype."""
        self._workspace, self._start, self._is_guarded = workspace, start, is_guarded
        self._known = records.in_conversation(workspace.database, rater_of(start))
        self._fixes: dict[str, list[str]] = {}  # by episode, as several lines may be about one error
        self._project_id = project_of_run(workspace, start)["id"]

    def take(self, text: str) -> str:
        """`text` was scrubbed whole, as one reply may be all that marks a secret in another. Returns what to say."""
        given = replies.read(text)
        # An error with no fix may be a line of the fix above it, which would then be stored cut short.
        if not 0 < len(given) <= MAX_REPLIES or not all(reply.fix for reply in given):
            form = 'each a line that starts "error:" and then one that starts "fix:"'
            return f"Borg recorded nothing. It takes 1 to {MAX_REPLIES} answers, {form}."
        refusals = []
        for reply in given:
            try:
                self._record(reply)
            except InvalidInput as error:
                refusals.append(f'Not "{clip(reply.error, MAX_QUOTED)}": {error}.')
        count = f"Borg has recorded {len(given) - len(refusals)} of {len(given)} fixes."
        return "\n".join([count, *refusals[:MAX_REFUSALS_SHOWN]])

    def _record(self, reply: Reply) -> None:
        if not all(any(map(str.isalnum, text)) for text in reply):
            raise InvalidInput("it needs an error and a fix")
        database = self._workspace.database
        with database.transaction():
            episode = self._referenced(reply.error) if EPISODE_REFERENCE in reply.error else self._quoted(reply.error)
            if self._is_guarded and not self._is_here(episode):  # The other project's .borgignore is out of reach.
                raise InvalidInput("send it from the folder of the project in which it appeared")
            if episode.excerpt or not has_general_fix(database, episode):
                # What Borg saw was scrubbed beside its command and its log, and what the agent retyped was not.
                seen = episode.excerpt or episode.error
                records.set_excerpt(database, episode.id, self._workspace.scrubber.text(seen))
                fix = "\n".join(dict.fromkeys([*self._fixes.get(episode.id, ()), reply.fix]))
                record(self._workspace, f"{EPISODE_REFERENCE}{episode.id}", fix)
                self._fixes.setdefault(episode.id, []).append(reply.fix)

    def _referenced(self, reference: str) -> EpisodeRecord:
        episode = next((one for one in self._known if one.excerpt and one.id == episode_id_in(reference)), None)
        if episode is None:
            raise InvalidInput("it was not in this conversation's question")
        return episode

    def _quoted(self, error: str) -> EpisodeRecord:
        """The conversation's record of that error, which is made if capture had not seen the error."""
        if len(error.split()) < 2:  # Such as "KeyError", whose fix would be hinted for every other one.
            raise InvalidInput("give the error's whole line")
        # An agent may start above its project, and go there anew on every line.
        is_above = self._known and not any(map(self._is_here, self._known))
        project_id = self._known[-1].project_id if is_above else self._project_id
        met = [episode for episode in self._known if episode.project_id in all_ids(project_id)]
        if episode := _episode_of(error, met):
            return episode
        if self._is_guarded:
            raise InvalidInput("this conversation may have met private text, so only errors that Borg saw are taken")
        return self._new_episode(error, project_id)

    def _is_here(self, episode: EpisodeRecord) -> bool:
        return episode.project_id in all_ids(self._project_id)

    def _new_episode(self, error: str, project_id: str) -> EpisodeRecord:
        signature, rule = extract(error), findings.rule_in_line(error)
        episode = EpisodeRecord(
            id=digest(self._start.conversation, project_id, error)[:16],
            created_at=timestamp(),
            project_id=project_id,
            conversation=rater_of(self._start),
            agent=self._start.agent,
            folder="",
            goal=goals.LINT if rule else goals.RUN,
            command="",
            error=self._workspace.scrubber.text(f"{signature.headline} ({rule})" if rule else signature.headline),
            error_key=keys.of_rule(rule) if rule else signature.key,
            times=1,
            calls=1,
            cleared=True,
            kind=(LessonKind.RULE if rule else LessonKind.FIX).value,
            excerpt=self._workspace.scrubber.text(error),
        )
        records.save(self._workspace.database, episode)
        self._known.append(episode)
        return episode


def _episode_of(error: str, met: list[EpisodeRecord]) -> EpisodeRecord | None:
    """The one with the same rule or the same line, or else the only one whose line differs just in what leads it."""
    if rule := findings.rule_in_line(error):
        return next((episode for episode in met if findings.rule_in_description(episode.error) == rule), None)
    line = extract(error).headline
    if same := [episode for episode in met if episode.error == line]:
        return same[-1]
    alike = [episode for episode in met if _has_same_ending(line, episode.error)]
    return alike[0] if len(alike) == 1 else None


def _has_same_ending(one: str, other: str) -> bool:
    """Agents leave out a file's name or a tool's prefix, and a path in brackets at the end."""
    shorter, longer = sorted((line.partition(" (/")[0].partition(" (.")[0] for line in (one, other)), key=len)
    return len(shorter) >= MIN_SHARED_ENDING and longer.endswith(shorter)
