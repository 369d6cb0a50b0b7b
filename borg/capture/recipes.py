"""A chain of errors on the way to one working set-up, kept as one recipe and given whole at its first error."""

from dataclasses import replace
from typing import Any

from borg.capture import goals, keys, symptoms
from borg.capture.episode import Episode, Link
from borg.capture.hints import BATCH
from borg.capture.kinds import learn
from borg.capture.lesson import Lesson
from borg.capture.wording import short
from borg.text import clip
from borg.trace.fields import LessonKind

MAX_LINKS = 10
ALSO = "(Also done: "
SET_UP_GOALS = (goals.INSTALL, goals.BUILD, *goals.CHECKS, goals.RUN)


def extend(state: dict[str, Any], finished: list[Episode]) -> None:
    """Add the episodes' fixes to the conversation's chain. The last of them then carries the chain."""
    chain = [Link(*link) for link in state.get("recipe", [])]
    last = None
    for episode in sorted(finished, key=lambda episode: episode.first_call):
        if link := _link(episode):
            # Once the conversation writes code of its own, only an error that a fix uncovered belongs to its chain.
            is_uncovered = bool(chain) and episode.first_call <= chain[-1].cleared_in_call
            earlier = chain if is_uncovered or not episode.wrote_code else []
            chain, last = [*(other for other in earlier if other.key != link.key), link][:MAX_LINKS], episode
    if last is None:
        return
    chain.sort(key=lambda link: link.cleared_in_call - link.calls)
    state["recipe"] = [list(link) for link in chain]
    different_fixes = {frozenset(link.steps) - {BATCH} for link in chain}
    if len(different_fixes) > 1 and any(link.kind == LessonKind.FIX for link in chain):
        last.recipe = chain


def recipe_of(episode: Episode) -> tuple[Episode, Lesson]:
    """The lesson for the chain that the episode carries, and an episode that stands for the whole chain."""
    first, links = episode.recipe[0], episode.recipe
    target = short(episode.verify or episode.command)
    outcome = f"before `{target}` passed" if episode.verify else f"on the way to running `{target}`"
    steps = [f"This is the first of {len(links)} errors that were cleared here {outcome}. All steps, in order:"]
    done: set[str] = set()
    for link in links:
        # One change may have cleared two errors. An install is repeated, though, after each new pin.
        is_new = not done.issuperset(step for step in link.steps if not step.startswith(ALSO))
        if new := [step for step in link.steps if is_new and (step not in done or step.startswith(("Run ", BATCH)))]:
            cause = "" if link is first else f' (for "{clip(link.headline, 70)}")'
            steps.append(f"{len(steps)}.{cause} " + "\n".join(new))
        done.update(link.steps)
    summaries = "; ".join(dict.fromkeys(link.summary for link in links))
    lesson = Lesson(
        kind=LessonKind.RECIPE,
        identity=f"recipe:{keys.shape(first.headline)}",
        statement=f"To get `{target}` working, an earlier run had to: {summaries}.",
        steps=steps,
        keys=[keys.of_error(first.key)],
        rests_on=list(dict.fromkeys(path for link in links for path in link.rests_on)),
    )
    whole = replace(episode, key=first.key, headline=first.headline, error=first.error, command=first.command)
    whole.all_findings = ""
    whole.other_views, whole.time, whole.calls = {}, first.time, sum(link.calls for link in links)
    return whole, lesson


def _link(episode: Episode) -> Link | None:
    is_version_control = episode.command.startswith(("git ", "gh "))
    is_scratch = episode.is_scratch and not episode.is_import_probe
    if not episode.resolved or episode.goal not in SET_UP_GOALS or is_scratch or is_version_control:
        return None
    kind, lesson = learn(episode)
    if not isinstance(lesson, Lesson) or lesson.needs_second_sighting or episode.is_attempted_fix:
        return None
    # A mistyped flag is no step of a set-up, while a variable that the program needs is one.
    is_misuse = kind == LessonKind.DETOUR and symptoms.shows(symptoms.WRONG_USAGE, episode.headline)
    if kind not in (LessonKind.FIX, LessonKind.DETOUR) or is_misuse:
        return None
    also = [f"{ALSO}{'; '.join(lesson.also)}.)"] if lesson.also else []
    return Link(
        kind=kind.value,
        key=episode.error_key,
        headline=episode.headline,
        error=episode.whole_error,
        command=episode.command,
        steps=[*lesson.steps, *also],
        summary=lesson.summary,
        rests_on=lesson.rests_on,
        calls=episode.calls,
        cleared_in_call=episode.last_call,
        time=episode.time,
    )
