"""An error whose command is never repeated, because the agent goes on with another that does the same work and more.

`tsc -p lib` gives way to `yarn build`, `pytest` to `nosetests`, or a look with `pkg-config` to `make`. No rule can list
such pairs, and the later pass alone proves little. So it counts only if the error names the very line, identifier or
package that was changed before it, and only once the episode ends without the error having been seen again.
"""

from borg.capture import files, goals, outcomes, roles, symptoms
from borg.capture.changes import Change
from borg.capture.command_run import Run
from borg.capture.episode import Episode
from borg.capture.evidence import is_named_exactly, names_file, points_into_project
from borg.capture.extent import has_files_of, is_whole, selectors, workspaces
from borg.capture.retries import evades
from borg.capture.shell import Part, folder_of
from borg.capture.timeline import Timeline

# For the goal of a command that failed, the goals of those that would most likely meet its error too.
WIDER_GOALS = {
    goals.RUN: (goals.BUILD, goals.TEST),
    goals.TYPECHECK: (goals.TYPECHECK, goals.BUILD),
    goals.BUILD: (goals.BUILD, goals.TEST),
    goals.TEST: (goals.TEST,),
}


def note_pass(episode: Episode, run: Run, timeline: Timeline) -> None:
    """Keep the first such pass with the episode, for when it ends."""
    if episode.passed_instead or run.outcome != outcomes.PASSED or run.hidden or not _is_met_by_any_run(episode):
        return
    check = next((part for part in run.line.parts if _would_meet_error(part, run, episode)), None)
    if check is None:
        return
    moment = run.moments[run.position(check)]
    made = timeline.between(episode.last_seen_at, moment, episode.thread)
    if any(_is_aimed_at_error(change, episode) for change in made):
        episode.passed_instead, episode.passed_instead_at = check.shown, moment


def _is_aimed_at_error(change: Change, episode: Episode) -> bool:
    """In a file that the error does not name, one of its identifiers may be another thing of the same name."""
    is_in_place = not change.path or files.is_settings(change.path) or names_file(episode, change.path)
    return is_in_place and is_named_exactly(change, episode)


def _is_met_by_any_run(episode: Episode) -> bool:
    """An assertion or a linter's rule is checked only by its own command, and so is most of a throwaway script."""
    if episode.rule or episode.is_assertion:
        return False
    return episode.goal != goals.RUN or symptoms.is_environmental(episode.headline) or points_into_project(episode)


def _would_meet_error(new: Part, run: Run, episode: Episode) -> bool:
    if goals.goal_of(new) not in WIDER_GOALS.get(episode.goal, ()) or not roles.having([new], roles.CHECK, roles.RUN):
        return False
    old = episode.attempts[0].parts[-1]
    if old.program == new.program and goals.goal_of(new) == episode.goal:
        return False  # Their arguments tell whether it is a retry, and they did not.
    is_same_place = folder_of(new, run.line.cwd) == episode.place and workspaces(new) <= workspaces(old)
    is_no_narrower = is_whole(new) or (has_files_of(old, new, episode.tests) and selectors(new) <= selectors(old))
    return is_same_place and is_no_narrower and not evades(old, new)
