"""A project's briefing, with the standing of each of its lessons, and the owner's pins and mutes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from borg.config import CONFIG_FILE
from borg.errors import BorgError, InvalidInput, NotFound
from borg.project import project_root
from borg.project.checkout import Checkout
from borg.project.instructions import OWN_FILES, instruction_lines
from borg.scrub import Scrubber
from borg.service.briefing import lessons as gathering
from borg.service.briefing import retiring, selection, wording
from borg.service.briefing.lessons import Lesson
from borg.service.briefing.selection import Standing, State
from borg.service.core import repository_lessons
from borg.service.core.caller import Caller
from borg.service.core.limits import check_text
from borg.service.core.workspace import Workspace
from borg.store import briefings
from borg.store import lessons as stored_lessons
from borg.store.lessons import Choice, Chosen
from borg.store.rereading import Read
from borg.store.traces import Stored

__all__ = [
    "Briefing",
    "Choice",
    "agents_told_otherwise",
    "choose",
    "find_lesson",
    "from_repository_alone",
    "is_enabled",
    "prepare",
]

_SHORTEST_PREFIX = 4


class Briefing(NamedTuple):
    text: str = ""  # Empty when there is nothing to say.
    standings: Sequence[Standing] = ()  # Of every lesson: those that are pinned, then the costliest.
    problems: Sequence[str] = ()  # Files in the repository that are not served, and why.
    consulted: Sequence[str] = ()  # The project's files that it depends on, relative to the root.
    project_id: str = ""
    is_reusable: bool = False  # Any conversation may be given it, until one of those files or reads changes.
    reads: Sequence[Read] = ()  # Of the store, which it depends on too.

    @property
    def lesson_ids(self) -> list[str]:
        return [standing.lesson.id for standing in self.standings if standing.state == State.BRIEFED]

    @property
    def has_repository_lessons(self) -> bool:
        """Whether it tells a lesson that this home knows only from the repository's files."""
        briefed = (standing.lesson for standing in self.standings if standing.state == State.BRIEFED)
        return any(lesson.file and not lesson.conversations for lesson in briefed)


def is_enabled(config: dict[str, Any]) -> bool:
    """Earlier releases named the setting under [hooks]. It is taken at the top of the file too."""
    hooks = config.get("hooks", {})
    value = config.get("briefing", hooks.get("briefing", True) if isinstance(hooks, dict) else True)
    if not isinstance(value, bool):
        raise InvalidInput(f"{CONFIG_FILE}: briefing must be true or false, without quotes")
    return value


def prepare(workspace: Workspace) -> Briefing:
    """For the caller's project and agent. Nothing is logged.

    Without a folder, as on the dashboard, the project's files cannot be consulted: the repository's lessons are
    missing, and none is retired for what a file says.
    """
    if workspace.withheld:
        raise BorgError("lessons are withheld here, because an experiment is running; `borg experiment stop` ends it")
    caller, home = workspace.caller, workspace.home
    if not caller.project_id:
        return Briefing()
    if not caller.folder:
        return _compose(selection.select(_gather(workspace, []), []))
    checkout = Checkout(project_root(caller.folder))
    may_keep = not workspace.opt_out
    loaded = repository_lessons.load(home, workspace.scrubber, checkout.root, workspace.database, may_cache=may_keep)
    baselines = briefings.read_baselines(home, caller.project_id)
    lessons, kept = retiring.review(_gather(workspace, loaded.served), checkout, baselines)
    if kept != baselines and may_keep:
        briefings.write_baselines(home, caller.project_id, kept)
    return _in_checkout(lessons, checkout, caller.agent)._replace(problems=loaded.problems)


def agents_told_otherwise(workspace: Workspace, text: str) -> list[str]:
    """Those whose briefing is not this text, because they read only some of the project's instruction files."""
    callers = (workspace.caller._replace(agent=agent) for agent in OWN_FILES)
    return [caller.agent for caller in callers if prepare(workspace._replace(caller=caller)).text != text]


def from_repository_alone(home: Path, scrubber: Scrubber, caller: Caller, *, may_cache: bool) -> Briefing:
    """For a home that has no store, and in a sandbox may not be able to get one."""
    checkout = Checkout(project_root(caller.folder or ""))
    loaded = repository_lessons.load(home, scrubber, checkout.root, None, may_cache=may_cache)
    lessons = [retiring.unless_passed_since(x, home, caller.project_id) for x in gathering.of_repository(loaded.served)]
    return _in_checkout(retiring.review(lessons, checkout, {})[0], checkout, caller.agent)._replace(
        problems=loaded.problems
    )


def choose(workspace: Workspace, lesson_id: str, choice: Choice) -> Standing:
    """Pin or mute one of the caller's project's lessons, or with NONE undo that. Returns its new standing."""
    lesson = find_lesson(prepare(workspace), lesson_id)
    if choice == Choice.PINNED and lesson.is_withdrawn:
        raise InvalidInput(f"that lesson cannot be pinned: {lesson.retired}")
    if choice == Choice.PINNED and not wording.fit([lesson])[0]:
        raise InvalidInput(f"that lesson cannot be pinned: it is longer than a briefing's {wording.MAX_BYTES:,} bytes")
    stored_lessons.choose(workspace.database, workspace.caller.project_id, lesson.identity, Chosen(lesson.id, choice))
    return next(standing for standing in prepare(workspace).standings if standing.lesson.identity == lesson.identity)


def find_lesson(briefing: Briefing, lesson_id: str) -> Lesson:
    """By its id, or the start of it."""
    check_text("the id", lesson_id, required=True)
    wanted, lessons = lesson_id.strip(), [standing.lesson for standing in briefing.standings]
    found = [lesson for lesson in lessons if wanted in (lesson.id, lesson.id_of_file)]
    if not found and len(wanted) >= _SHORTEST_PREFIX:
        found = [lesson for lesson in lessons if lesson.id.startswith(wanted) or lesson.id_of_file.startswith(wanted)]
    if len(found) > 1:
        raise InvalidInput("several lessons have an id that starts like that; give more of it")
    if not found:
        raise NotFound("this project has no lesson with that id; `borg lessons` lists them")
    return found[0]


def _gather(workspace: Workspace, from_repository: Sequence[Stored]) -> list[Lesson]:
    lessons = gathering.gather(workspace, from_repository)
    return [retiring.unless_passed_since(lesson, workspace.home, workspace.caller.project_id) for lesson in lessons]


def _in_checkout(lessons: list[Lesson], checkout: Checkout, agent: str) -> Briefing:
    # Most agents read a subfolder's instructions only once they work there, but that is when its lessons apply.
    instructions = instruction_lines(checkout, {lesson.folder for lesson in lessons}, agent) if lessons else []
    return _compose(selection.select(lessons, instructions))._replace(consulted=sorted(checkout.consulted))


def _compose(standings: list[Standing]) -> Briefing:
    text, taken = wording.fit(selection.in_order_of_claim(standings))
    ids = {lesson.id for lesson in taken}
    return Briefing(text, [s._replace(state=State.BRIEFED) if s.lesson.id in ids else s for s in standings])
