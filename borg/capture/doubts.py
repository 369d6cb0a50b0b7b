"""Which errors the agent is asked about: those that it may have fixed, where the rules cannot tell how."""

from dataclasses import replace

from borg.capture import goals, roles, symptoms
from borg.capture.episode import Episode
from borg.capture.explanation import MAX_UNEXPLAINED_CHANGES
from borg.capture.kinds import learn
from borg.capture.lesson import Lesson
from borg.capture.rejections import Rejection
from borg.trace.fields import LessonKind

COSTLY_CALLS = 6
# Of a fix that seems plain. One is never worth a question, and a chain of three always is.
LEAST_PLAIN_COST, MOST_PLAIN_COST = 2, 4
CONFIRMED_KINDS = (LessonKind.FIX, LessonKind.DETOUR, LessonKind.RULE)


def is_in_doubt(episode: Episode, learned: Lesson | Rejection) -> bool:
    """`learned` is what the rules made of the episode."""
    if not _may_be_asked_about(episode):
        return False
    if not _is_set_up_work(episode):
        return isinstance(learned, Rejection) and learned.agent_may_know and _was_a_hunt(episode)
    if isinstance(learned, Lesson):
        return learned.is_unsure
    if episode.resolved:
        return _may_hide_fix(learned, episode)
    if not episode.may_have_been_fixed:
        return False
    # No pass was recognised. If a pass would have been turned down as well, the agent has nothing to add.
    _, if_passed = learn(replace(episode, resolved=True, cleared_at=episode.cleared_at or 0))
    return isinstance(if_passed, Lesson) or _may_hide_fix(if_passed, episode)


def is_worth_confirming(episode: Episode, learned: Lesson | Rejection) -> bool:
    """In set-up work even a fix that the error points to may lack a step, or hold one that silenced another error."""
    is_fix = isinstance(learned, Lesson) and learned.kind in CONFIRMED_KINDS and not learned.travels
    return is_fix and _may_be_asked_about(episode) and _is_set_up_work(episode)


def is_weak_guess(episode: Episode, learned: Lesson | Rejection) -> bool:
    """It does not outlast an answer that passes over its error."""
    return isinstance(learned, Lesson) and not learned.travels and (learned.is_unsure or episode.is_assertion)


def cost_of(episode: Episode, learned: Lesson | Rejection) -> int:
    """In calls or changes, since a script makes in one call what an edit tool makes in many.

    Outside a set-up, a failed assertion that seems to have been evaded is listed, but is no reason to ask.
    """
    cost = max(episode.calls, len(episode.changes))
    if episode.is_setting_up:  # Every fresh checkout will meet it again.
        return max(cost, COSTLY_CALLS)
    seems_evaded = episode.is_assertion and isinstance(learned, Rejection) and learned.may_misjudge_batch
    return 0 if seems_evaded else cost


def cost_to_confirm(episode: Episode) -> int:
    """The more changes the rules chose from, the likelier it is that they left out one that was needed."""
    return min(max(len(episode.changes), LEAST_PLAIN_COST), MOST_PLAIN_COST)


def _may_be_asked_about(episode: Episode) -> bool:
    if episode.tool or episode.is_search or episode.lacks_message or not _is_about_project(episode):
        return False
    if episode.rule and not episode.changed_dependencies:  # Only an upgrade brings many findings at once.
        return False
    # Code that the agent wrote is most likely the work in hand, unless it was written for a set-up or an upgrade.
    return episode.goal == goals.INSTALL or episode.is_setting_up or not episode.wrote_code


def _is_about_project(episode: Episode) -> bool:
    """Its install, build, check or script failed, or a tool was missing, or a probe met what an install broke.

    In a set-up, a program that is not known here is most likely one of the project's checks.
    """
    if episode.is_scratch:
        return episode.has_installed and not _is_verdict(episode)
    parts = [part for attempt in episode.attempts for part in attempt.parts]
    is_its_program = any(map(goals.script, parts)) or (episode.is_setting_up and bool(roles.having(parts, roles.RUN)))
    return episode.goal != goals.RUN or is_its_program or episode.may_have_been_supplied


def _is_set_up_work(episode: Episode) -> bool:
    """The error came with an install or an upgrade, or the project did not build as the agent found it."""
    has_set_up = episode.is_setting_up or episode.has_installed or episode.changed_dependencies
    return has_set_up or episode.goal in (goals.INSTALL, goals.BUILD)


def _was_a_hunt(episode: Episode) -> bool:
    """In everyday work few errors are met by anyone else, and a failing test is most often the task."""
    return episode.calls >= COSTLY_CALLS and not _is_verdict(episode)


def _is_verdict(episode: Episode) -> bool:
    return symptoms.shows(symptoms.ASSERTION, episode.error) or episode.headline.startswith("Failed: ")


def _may_hide_fix(rejection: Rejection, episode: Episode) -> bool:
    only_repairs = episode.is_setting_up and not episode.wrote_code
    is_batch = len(episode.changes) > (1 if only_repairs else MAX_UNEXPLAINED_CHANGES)
    return bool(episode.rule) or rejection.agent_may_know or (rejection.may_misjudge_batch and is_batch)
