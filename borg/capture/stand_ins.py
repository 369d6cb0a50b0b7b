"""Commands that do not repeat the one that failed, and still show whether its error is gone."""

from borg.capture import findings, goals, outcomes, roles, symptoms
from borg.capture.command_run import Run, stops_early
from borg.capture.episode import Episode
from borg.capture.extent import has_files_of, selectors, subcommand, targets, workspaces
from borg.capture.packages import installed_packages, names_package
from borg.capture.retries import Retry, evades
from borg.capture.shell import Part, folder_of
from borg.capture.timeline import Timeline

MIN_TELLING_COUNT = 10  # Two different suites may well have the same small number of tests.


def stand_in(episode: Episode, run: Run, timeline: Timeline) -> Retry | None:
    return (
        _other_road(episode, run, timeline)
        or _narrower_build(episode, run, timeline)
        or _tests_after_a_probe(episode, run)
        or same_tests(episode, run)
    )


def _tests_after_a_probe(episode: Episode, run: Run) -> Retry | None:
    """Tests that run have come past the error of `python -c "import shop"`."""
    tests = [part for part in roles.having(run.line.parts, roles.CHECK) if goals.goal_of(part) == goals.TEST]
    return Retry(tests[:1]) if tests and episode.is_import_probe else None


def same_tests(episode: Episode, run: Run) -> Retry | None:
    """The output shows that the same tests ran, whatever options or wrapper script started them."""
    old, working = episode.attempts[0].parts[-1], roles.having(run.line.parts, roles.CHECK, roles.RUN)
    if len(working) != 1 or not episode.is_at_run_time:
        return None
    new = working[0]
    is_a_test = goals.TEST in map(goals.goal_of, (old, new))
    is_same_place = folder_of(new, run.line.cwd) == _place(episode) and workspaces(new) <= workspaces(old)
    # Tests are loaded before they are selected.
    selects_fewer = not (episode.has_stopped_tests or selectors(new) <= selectors(old))
    if not (is_a_test and is_same_place) or selects_fewer or evades(old, new):
        return None
    return Retry([new]) if _has_run_as_many(episode, old, new, run.line.output) else None


def _has_run_as_many(episode: Episode, old: Part, new: Part, output: str) -> bool:
    is_same_runner = old.program == new.program and subcommand(old) == subcommand(new)
    has_files = has_files_of(old, new, episode.tests)
    has_counted_all = not (episode.has_stopped_tests or stops_early(old.words))
    if has_counted_all and episode.all_tests >= MIN_TELLING_COUNT:
        count = findings.test_count(output)
        if is_same_runner:
            # A plain word after an option may be its value, or a folder with other tests.
            may_be_elsewhere = not targets(new) and not set(new.operands) <= set(old.operands)
            return has_files and (count == episode.all_tests or (count > episode.all_tests and not may_be_elsewhere))
        return count == episode.all_tests and (has_files or not targets(old))
    may_be_wrapper = episode.passed_tests == 0 and goals.goal_of(new) == goals.RUN
    return (is_same_runner or may_be_wrapper) and has_files and findings.passed_count(output) > episode.passed_tests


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
    if episode.goal != goals.INSTALL or any(map(goals.is_dry_run, failed)):
        return None
    checks = [part for part in run.line.parts if goals.goal_of(part) in (*goals.CHECKS, goals.BUILD)]
    place = _place(episode)
    checks = [part for part in checks if roles.role(part) != roles.QUERY and folder_of(part, run.line.cwd) == place]
    if not checks or run.outcome == outcomes.UNCLEAR or (run.error and run.error.goal == goals.INSTALL):
        return None
    made = timeline.between(episode.last_seen_at, run.moments[run.position(checks[0])], episode.thread)
    managed = [
        part for change in made if not change.failed for part in change.parts if goals.packages(part) is not None
    ]
    if all(goals.removes_packages(part) or evades(failed[-1], part) for part in managed):
        return None
    names = [name for part in failed for name in goals.packages(part) or ()]
    done = " ".join(change.text.replace(".", " ") for change in made if not change.failed)
    if not any(map(goals.is_local, names)) and not all(symptoms.mentions(done, goals.package_name(n)) for n in names):
        return None
    episode.by_another_road = True
    return Retry(checks[:1])
