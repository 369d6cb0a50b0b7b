"""Commands that do not repeat the one that failed, and still show whether its error is gone."""

from borg.capture import findings, goals, outcomes, roles, symptoms
from borg.capture.command_run import Run
from borg.capture.episode import Episode
from borg.capture.evidence import installed_packages, names_package, replaces_cited_line
from borg.capture.extent import has_files_of, selectors, subcommand, targets, workspaces
from borg.capture.retries import Retry, evades
from borg.capture.shell import Part, folder_of
from borg.capture.timeline import Timeline

MIN_TELLING_COUNT = 10  # Two different suites may well have the same small number of tests.


def stand_in(episode: Episode, run: Run, timeline: Timeline) -> Retry | None:
    return (
        _other_road(episode, run, timeline)
        or _narrower_build(episode, run, timeline)
        or _tests_after_an_import(episode, run, timeline)
        or same_tests(episode, run)
    )


def _tests_after_an_import(episode: Episode, run: Run, timeline: Timeline) -> Retry | None:
    """Tests that run have come past the error of `python -c "import shop"`, or past a bad import that was replaced."""
    tests = [part for part in roles.having(run.line.parts, roles.CHECK) if goals.goal_of(part) == goals.TEST]
    if not tests or episode.goal != goals.RUN:
        return None
    made = timeline.between(episode.last_seen_at, run.moments[run.position(tests[0])], episode.thread)
    is_replaced = symptoms.shows(symptoms.BAD_IMPORT, episode.headline) and any(
        replaces_cited_line(change, episode) for change in made
    )
    has_run = findings.passed_count(run.line.output) > 0 and not episode.is_scratch
    return Retry(tests[:1]) if episode.is_import_probe or (is_replaced and has_run) else None


def same_tests(episode: Episode, run: Run) -> Retry | None:
    """The output shows that the same tests ran, whatever options or wrapper script started them.

    There are as many as before, or more than the whole suite had. Where that says little, more have
    passed, and none was left out.
    """
    old, working = episode.attempts[0].parts[-1], roles.having(run.line.parts, roles.CHECK, roles.RUN)
    if len(working) != 1 or not episode.is_at_run_time:
        return None
    new = working[0]
    is_a_test = goals.TEST in map(goals.goal_of, (old, new))
    is_same_place = folder_of(new, run.line.cwd) == _place(episode) and workspaces(new) <= workspaces(old)
    if not (is_a_test and is_same_place) or evades(old, new):
        return None
    is_same_runner = old.program == new.program and subcommand(old) == subcommand(new)
    if episode.all_tests >= MIN_TELLING_COUNT and not episode.has_stopped_tests:
        count = findings.test_count(run.line.output)
        has_grown = count > episode.all_tests and is_same_runner and not (targets(old) or selectors(old))
        return Retry([new]) if count == episode.all_tests or has_grown else None
    may_be_wrapper = episode.passed_tests == 0 and goals.goal_of(new) == goals.RUN
    # Tests are loaded before they are selected.
    is_as_wide = has_files_of(old, new) and (episode.has_stopped_tests or selectors(new) <= selectors(old))
    passes_more = findings.passed_count(run.line.output) > episode.passed_tests
    return Retry([new]) if (is_same_runner or may_be_wrapper) and is_as_wide and passes_more else None


def _place(episode: Episode) -> str:
    attempt = episode.attempts[0]
    return folder_of(attempt.parts[0], attempt.cwd)


def _narrower_build(episode: Episode, run: Run, timeline: Timeline) -> Retry | None:
    """`make shop` is narrower than `make`, but is believed once the very package that was missing is installed."""
    builder = episode.attempts[0].parts[-1].program
    builds = [part for part in run.line.parts if part.program == builder and _may_build(part)]
    if not builds or episode.goal != goals.BUILD:
        return None
    made = timeline.between(episode.last_seen_at, run.moments[run.position(builds[0])], episode.thread)
    is_supplied = any(names_package(episode, name) for change in made for name in installed_packages(change))
    return Retry(builds[:1]) if is_supplied and symptoms.shows(symptoms.MISSING, episode.headline) else None


def _may_build(part: Part) -> bool:
    return roles.role(part) == roles.RUN and goals.task(part) != "clean"


def _other_road(episode: Episode, run: Run, timeline: Timeline) -> Retry | None:
    """An install failed and was not repeated, but after another that covers its packages the checks can run."""
    failed = episode.attempts[0].parts
    if episode.goal != goals.INSTALL:
        return None
    checks = [part for part in run.line.parts if goals.goal_of(part) in (*goals.CHECKS, goals.BUILD)]
    place = _place(episode)
    checks = [part for part in checks if roles.role(part) != roles.QUERY and folder_of(part, run.line.cwd) == place]
    if not checks or run.outcome == outcomes.UNCLEAR or (run.error and run.error.goal == goals.INSTALL):
        return None
    made = timeline.between(episode.last_seen_at, run.moments[run.position(checks[0])], episode.thread)
    if not any(goals.packages(part) is not None for change in made if not change.failed for part in change.parts):
        return None
    names = [name for part in failed for name in goals.packages(part) or ()]
    done = " ".join(change.text.replace(".", " ") for change in made if not change.failed)
    if not any(map(goals.is_local, names)) and not all(symptoms.mentions(done, goals.package_name(n)) for n in names):
        return None
    episode.by_another_road = True
    return Retry(checks[:1])
