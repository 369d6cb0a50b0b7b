"""Which errors the agent is asked about: those that it may have fixed, where the rules cannot tell how."""

from dataclasses import replace

from borg.capture import goals, symptoms
from borg.capture.changes import sets_up
from borg.capture.episode import Episode
from borg.capture.explanation import MAX_UNEXPLAINED_CHANGES
from borg.capture.kinds import learn
from borg.capture.lesson import Lesson
from borg.capture.rejections import Rejection, names_own_file

COSTLY_CALLS = 6


def is_in_doubt(episode: Episode, learned: Lesson | Rejection) -> bool:
    """`learned` is what the rules made of the episode."""
    if episode.rule or episode.tool or episode.is_search or episode.lacks_message or not _may_meet_others(episode):
        return False
    if not _is_set_up_work(episode):
        # In everyday work most errors are the agent's own, so only a long hunt for a sure fix is worth a question.
        return isinstance(learned, Rejection) and learned.agent_may_know and episode.calls >= COSTLY_CALLS
    if isinstance(learned, Lesson):
        return learned.is_unsure
    if not episode.resolved:
        # No pass was recognised. If a pass would have been turned down as well, the agent has nothing to add.
        _, if_passed = learn(replace(episode, resolved=True, cleared_at=episode.cleared_at or 0))
        return episode.may_have_been_fixed and (isinstance(if_passed, Lesson) or _may_hide_fix(if_passed, episode))
    return _may_hide_fix(learned, episode)


def _is_set_up_work(episode: Episode) -> bool:
    """The error came with an install or an upgrade, or the project was broken before anything was edited."""
    return episode.changed_dependencies or episode.before_any_edit or episode.goal == goals.INSTALL


def _may_hide_fix(rejection: Rejection, episode: Episode) -> bool:
    is_batch = len(episode.changes) > MAX_UNEXPLAINED_CHANGES
    return rejection.agent_may_know or (rejection.may_misjudge_batch and is_batch)


def _may_meet_others(episode: Episode) -> bool:
    """The error comes from the project or its set-up, and not from the work in hand."""
    may_be_own = not episode.changed_dependencies or names_own_file(episode)
    if episode.wrote_code and may_be_own and episode.goal != goals.INSTALL:
        return False
    # Without an upgrade, a test's verdict is most often what the agent was asked to change.
    is_verdict = symptoms.shows(symptoms.ASSERTION, episode.error) or episode.headline.startswith("Failed: ")
    if episode.is_scratch:
        return episode.changed_dependencies and not is_verdict
    is_script = any(goals.script(part) for attempt in episode.attempts for part in attempt.parts)
    is_supplied = symptoms.shows(symptoms.MISSING, episode.headline) and any(map(sets_up, episode.changes))
    is_part_of_project = episode.goal != goals.RUN or is_script or is_supplied
    return is_part_of_project and (episode.changed_dependencies or not is_verdict)
