"""Whether a command is another attempt at the goal of one that failed: as it was, wider, or in a corrected form."""

import posixpath
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from borg.capture import goals, roles, symptoms
from borg.capture.extent import (
    covers,
    essential,
    is_no_narrower,
    launch,
    selectors,
    subcommand,
    targets,
    way_to_start,
    workspaces,
)
from borg.capture.shell import Part, file_name, folder_of, parse

# Options that make a command pass by doing less, or by rewriting what it expects.
EVASION = (
    r"--(?:no-verify|deselect|ignore|ignore-glob|ignore-pattern|exclude\S*|skip(?!LibCheck)\S*|dry-run|collect-only|co"
    r"|exit-zero|lf|help|version|passWithNoTests|if-present|new-from-rev|disable|testPathIgnorePatterns|listTests"
    r"|update|update-?[sS]napshots?|snapshot-update|max-warnings|no-strict\S*|changed\w*|onlyChanged)(?:=|$)"
    r"|-(?:DskipTests|Dmaven.test.skip|skip$|short$|update$|W ?ignore)|ignore(?:::|$)|no:warnings"
    r"|SKIP=|HUSKY=0|UPDATE_\w+=|PYTHONWARNINGS="
)
# Options that make warnings fail, so that a run without them says nothing of their errors.
STRICTNESS = r"-W ?error\b|PYTHONWARNINGS=error|(?:-D|--deny) warnings|--max-warnings[= ]0|--(?:engine-)?strict(?!\S)"
ECHOED_COMMAND = r"(?m)^> \S+@\S+ \S+.*\n> (.+)"  # npm names a script, and then what it runs
COMPILING_RUNNERS = ("make", "cargo", "go", "mvn", "mvnw", "gradle", "gradlew", "dotnet")
MAX_CHANGED_WORDS = 4
MAX_SHORT_NAME = 3  # "ts" and "tsx" are two names, and no typing error.
# Errors that running the command in another folder may cure.
ELSEWHERE = (symptoms.MISSING, symptoms.WRONG_FOLDER, symptoms.NOT_STARTED)


class Line(NamedTuple):
    """A command line, taken apart."""

    parts: list[Part]
    cwd: str
    output: str = ""
    inner: Sequence[tuple[Part, Part]] = ()  # a part, and a command that it runs as a script of package.json

    @classmethod
    def of(cls, command: str, cwd: str, output: str = "") -> "Line":
        return cls(parse(command), cwd, output)


class Attempt(NamedTuple):
    """What failed, in a form that can be kept between events."""

    command: str
    cwd: str  # where its line started
    folder: str  # where the line's `cd` commands led

    @property
    def parts(self) -> list[Part]:
        return [part._replace(folder=self.folder) for part in parse(self.command)]


class Retry(NamedTuple):
    parts: list[Part]  # those that stand for what failed
    corrected: bool = False
    moved: bool = False  # to another folder
    is_guess: bool = False  # it may be another job, so it counts only when a second conversation does the same


def find_retry(failed: Attempt, error: str, line: Line, tests: Sequence[str] = ()) -> Retry | None:
    """`tests` are the failing tests, which a narrower run may still include."""
    found = []
    for old in failed.parts:
        candidates = [new for new in line.parts if not _is_for_another_package(old, new, error)]
        options = [_compare(old, new, error, tests) for new in candidates if not _runs_another_check(old, new, line)]
        if not any(options):
            options = [next(filter(None, (_as_a_step_of(old, new, line) for new in candidates)), None)]
        matches = [placed for option in options if option and (placed := _placed(option, failed, line, error))]
        if not matches:
            return None
        found.append(max(reversed(matches), key=lambda retry: (not retry.is_guess, not retry.corrected)))
    if not found:
        return None
    corrected, moved, is_guess = (any(flags) for flags in zip(*(retry[1:] for retry in found), strict=True))
    return Retry([retry.parts[0] for retry in found], corrected, moved, is_guess)


def _is_for_another_package(old: Part, new: Part, error: str) -> bool:
    """`npm test -w api` says nothing of `npm test -w web`, unless that was only sent to the wrong place."""
    if old.program != new.program or workspaces(new) <= workspaces(old):
        return False
    return not (symptoms.cannot_start(error) or symptoms.shows(symptoms.WRONG_FOLDER, error))


def _runs_another_check(old: Part, new: Part, line: Line) -> bool:
    """`npm run test-types` does not stand for `jest` if package.json says that it only runs `tsc`."""
    inner = [command for part, command in line.inner if part is new and command.program != new.program]
    if not inner or (old.program == new.program and goals.task(old) == goals.task(new)):
        return False
    may_run_anything = any(command.program in goals.TASK_RUNNERS or goals.script(command) for command in inner)
    is_alike = any(goals.goal_of(command) == goals.goal_of(old) or old.program in command.words for command in inner)
    return not (may_run_anything or is_alike)


def _compare(old: Part, new: Part, error: str, tests: Sequence[str]) -> Retry | None:
    if evades(old, new) or not new.program or "--help" in old.arguments:
        return None
    if _leaves_out_failed_step(old, new, error):
        return None
    if start := start_of_sought_program(old, new, error):
        return Retry([new], corrected=not launch(new).isdisjoint(set(start) - {old.path}))
    if roles.role(new) == roles.QUERY and roles.role(old) != roles.QUERY and goals.goal_of(old) != goals.RUN:
        return None  # `tsc -v` checks nothing.
    if _renames_option(old, new, error):
        return Retry([new], corrected=True)
    if _mends_typo(old, new):
        return Retry([new])
    if covers(old, new, tests):
        dropped = set(essential(old)) - set(essential(new))
        was_wrong = symptoms.shows(symptoms.WRONG_USAGE, error) and any(_names(error, word) for word in dropped)
        lacks_launcher = symptoms.missing_program(error) in set(old.prefix) - set(new.prefix)
        starts_differently = lacks_launcher or launch(old) != launch(new) or _swaps_builtin(old, new, error)
        return Retry([new], corrected=was_wrong or starts_differently or _is_requoted(old, new, error))
    if _builds_first(old, new):
        return Retry([new])
    if _is_same_check_by_another_name(old, new, error):
        return Retry([new], corrected=not symptoms.shows(symptoms.ASSERTION, error))
    if _starts_the_same_check(old, new, error):
        return Retry([new], corrected=True)
    corrects = _corrects_arguments if old.program == new.program else _replaces_program
    if corrects(old, new, error) or _changes_wrapper(old, new, error):
        return Retry([new], corrected=True)
    if _runs_the_same_tests(old, new, error):  # If the old runner did run tests, they may simply be flaky.
        return Retry([new], corrected=True, is_guess=symptoms.shows(symptoms.TEST_RUN, error))
    if _has_same_subject(old, new, error):
        return Retry([new], corrected=True, is_guess=not _sends_the_same_by_api(old, new, error))
    return None


def start_of_sought_program(old: Part, new: Part, error: str) -> list[str]:
    """`yarn -v` only asked whether yarn is there, so any command that starts it answers that. These words did."""
    is_sought = roles.role(old) == roles.QUERY and symptoms.missing_program(error) == old.path
    return way_to_start(new, old.path) if is_sought else []


def _leaves_out_failed_step(old: Part, new: Part, error: str) -> bool:
    """`npm test` failed in the linter that it runs first, of which `jest` says nothing."""
    if old.program not in goals.TASK_RUNNERS or new.program in goals.TASK_RUNNERS:
        return False
    echoed = re.findall(ECHOED_COMMAND, error)[-1:]
    started = {goals.goal_of(part) for command in echoed for part in parse(command)}
    if not started or not started <= {*goals.CHECKS, goals.BUILD}:
        return False
    may_have_stopped_earlier = len(started) > 1 and not symptoms.shows(symptoms.TEST_RUN, error)
    return goals.goal_of(new) not in started or (goals.goal_of(new) == goals.TEST and may_have_stopped_earlier)


def _as_a_step_of(old: Part, new: Part, line: Line) -> Retry | None:
    """`yarn validate` runs `yarn lint`, as package.json says or as its output echoes."""
    if any(part is new and covers(old, inner) and not evades(old, inner) for part, inner in line.inner):
        return None if evades(old, new) else Retry([new])
    output = line.output
    if new.program not in goals.TASK_RUNNERS or goals.goal_of(old) not in (*goals.CHECKS, goals.BUILD):
        return None
    name = goals.task(old) if old.program in goals.TASK_RUNNERS else old.program
    # npm names each script that it starts, also those that an install runs.
    if old.program == "npm" and not evades(old, new) and re.search(rf"(?m)^> \S+@\S+ {re.escape(name)}$", output):
        return Retry([new]) if not targets(new) and not selectors(new) else None
    echo = re.search(rf"(?m)^[$>] (?:.*[ /])?{re.escape(name)}(?: |$|:\w+ &&)", output) if name else None
    has_run = echo or (new.program == "make" and _is_echoed_whole(old, output))
    is_aggregate = goals.task(new) in ("test", "check", "validate", "verify", "ci", "all")
    is_whole = is_aggregate and not targets(new) and not selectors(new)
    is_other_task = goals.task(new) != name and not roles.reformats(new) and not evades(old, new)
    return Retry([new]) if has_run and is_whole and is_other_task else None


def _is_echoed_whole(old: Part, output: str) -> bool:
    """Make prints each command with no mark before it, so a line counts only if it reads as no less than `old`."""
    lines = re.findall(rf"(?m)^(?:\S*/)?{re.escape(old.program)}(?: .*)?$", output)
    return any(covers(old, echoed) and not evades(old, echoed) for line in lines[:5] for echoed in parse(line)[:1])


def _placed(retry: Retry, failed: Attempt, line: Line, error: str) -> Retry | None:
    """A command in another folder is another job, unless the error was that something is not in this one."""
    new = retry.parts[0]
    before = posixpath.normpath(posixpath.join(failed.cwd, failed.folder))
    is_same_place = (
        posixpath.normpath(folder_of(new, line.cwd)) == before
        # An agent may report the folder in which a command ended, and not the one in which it began.
        or (new.folder == failed.folder and (bool(new.folder) or not (failed.cwd and line.cwd)))
        or (not new.folder and line.cwd == failed.cwd)
    )
    if is_same_place:
        return retry
    may_be_elsewhere = any(symptoms.shows(kind, error) for kind in ELSEWHERE)
    return retry._replace(corrected=True, moved=True) if new.folder and may_be_elsewhere else None


def evades(old: Part, new: Part) -> bool:
    added = set(new.words) - set(old.words)
    if goals.goal_of(old) == goals.TEST and "-u" in set(new.arguments) - set(old.arguments):
        return True
    is_less_strict = re.search(STRICTNESS, " ".join(old.words)) and not re.search(STRICTNESS, " ".join(new.words))
    return bool(is_less_strict) or any(re.match(EVASION, word) for word in added)


def _renames_option(old: Part, new: Part, error: str) -> bool:
    """The error says that one option has given way to another, and only that was changed."""
    gone, added = set(old.arguments) - set(new.arguments), set(new.arguments) - set(old.arguments)
    if old.program != new.program or len(gone) != 1 or len(added) != 1 or not re.search("replaced|renamed", error):
        return False
    (before, _, old_value), (after, _, new_value) = min(gone).partition("="), min(added).partition("=")
    is_named = symptoms.mentions(error, after) and any(_names(error, name) for name in (before, before[2:]))
    return before.startswith("--") and old_value == new_value and is_named


def _mends_typo(old: Part, new: Part) -> bool:
    """`--verbose` after `--verbos` is the command that was meant, and no lesson."""
    gone, added = set(old.arguments) - set(new.arguments), set(new.arguments) - set(old.arguments)
    if old.program != new.program or len(gone) != 1 or len(added) != 1:
        return False
    return min(gone).startswith("--") and symptoms.is_typo(min(gone), min(added))


def _is_requoted(old: Part, new: Part, error: str) -> bool:
    return symptoms.shows(symptoms.UNMATCHED_GLOB, error) and old.shown != new.shown


def _swaps_builtin(old: Part, new: Part, error: str) -> bool:
    """`bun test` is Bun's own runner, while `bun run test` is the project's script, which may start another."""
    if old.program != "bun" or goals.task(old) not in ("test", "build"):
        return False
    may_be_flaky = symptoms.shows(symptoms.ASSERTION, error) or symptoms.shows(symptoms.TRANSIENT, error)
    return ("run" in old.operands[:1]) != ("run" in new.operands[:1]) and not may_be_flaky


def _builds_first(old: Part, new: Part) -> bool:
    """`cargo test` cannot pass unless `cargo build` would, nor `make check` unless `make` would."""
    if old.program != new.program or old.program not in COMPILING_RUNNERS or subcommand(old) == subcommand(new):
        return False
    compiles = goals.goal_of(new) in (goals.TEST, goals.BUILD) and not goals.is_file(goals.task(new))
    is_as_wide = targets(new) in ([], ["./..."], targets(old))
    has_same_options = set(essential(old)) - {*subcommand(old), *targets(old)} <= set(essential(new))
    is_whole_build = goals.goal_of(old) in (goals.BUILD, goals.TYPECHECK)
    return is_whole_build and compiles and is_as_wide and has_same_options


def _is_same_check_by_another_name(old: Part, new: Part, error: str) -> bool:
    """`npm run lint` after `eslint src`, or `golangci-lint run` after a `make lint` that showed it at work."""
    if old.program == new.program or symptoms.cannot_start(error) or not is_no_narrower(old, new):
        return False
    if new.program in goals.TASK_RUNNERS and old.program not in goals.TASK_RUNNERS:
        return ":" not in goals.task(new)
    return old.program in goals.TASK_RUNNERS and symptoms.mentions(error, new.program)


def _starts_the_same_check(old: Part, new: Part, error: str) -> bool:
    """The check never started, and now does: `pnpm --filter web test a.test.ts` after "No test files found"."""
    goal = goals.goal_of(old)
    if goal not in (*goals.CHECKS, goals.BUILD) or goals.goal_of(new) != goal or roles.reformats(new):
        return False
    if roles.role(new) == roles.QUERY or not symptoms.shows(symptoms.NOT_STARTED, error):
        return False
    before, after = ({file_name(word).partition(".")[0] for word in targets(part)} for part in (old, new))
    selects_tests = {word for word in selectors(new) - selectors(old) if not word.startswith("--filter")}
    return not selects_tests and (not before or not after or bool(before & after))


def _runs_the_same_tests(old: Part, new: Part, error: str) -> bool:
    """`vitest run a.test.ts` after `jest a.test.ts`."""
    is_other_runner = old.program != new.program and goals.goal_of(old) == goals.TEST == goals.goal_of(new)
    return is_other_runner and is_no_narrower(old, new) and not symptoms.shows(symptoms.ASSERTION, error)


def _changes_wrapper(old: Part, new: Part, error: str) -> bool:
    """`yarn test` after `slim yarn test`, or the other way round, or `script -c "yarn test"`."""
    quoted = [inner for word in new.arguments if " " in word for inner in parse(word)[:1]]
    if roles.role(new) == roles.RUN and any(covers(old, inner) for inner in quoted):
        return True
    before, after = ([part.program, *essential(part)] for part in (old, new))
    shorter, longer = sorted((before, after), key=len)
    is_wrapped = 0 < len(longer) - len(shorter) <= 3 and longer[-len(shorter) :] == shorter
    are_commands = not roles.having([old if longer is before else new], roles.VIEW, roles.QUERY)
    return is_wrapped and are_commands and not symptoms.shows(symptoms.ASSERTION, error)


def _replaces_program(old: Part, new: Part, error: str) -> bool:
    if new.program == "bash" and goals.script(old) not in ("", "-"):  # `bash build.sh` after `sh build.sh`
        return posixpath.normpath(goals.script(old)) == posixpath.normpath(goals.script(new))
    goal = goals.goal_of(old)
    if goal == goals.INSTALL == goals.goal_of(new):  # `uv pip install` after `pip install`, `pnpm i` after `npm i`
        return goals.packages(old) == goals.packages(new) and _are_rival_managers(old, new)
    if not symptoms.cannot_start(error) or symptoms.is_typo(old.path, new.path):
        return False
    missing = file_name(symptoms.missing_program(error))
    if missing and missing not in (file_name(old.path), old.program, *old.prefix[:1]):
        return False  # What is missing is something that the program needs.
    if goal != goals.RUN:
        return goal == goals.goal_of(new) and not roles.reformats(new) and selectors(new) <= selectors(old)
    before, after = essential(old), essential(new)
    has_same_arguments = roles.role(old) == roles.role(new) and bool(before) and before == after[-len(before) :]
    if not old.operands:  # Any program takes `--version`.
        has_same_arguments &= any(old.program in word for word in new.words)
    return has_same_arguments or old.plain.replace("-", " ") == new.plain.replace("-", " ")


def _are_rival_managers(old: Part, new: Part) -> bool:
    families = ({"npm", "pnpm", "yarn", "bun"}, {"pip", "uv", "poetry", "pdm", "pipenv", "pipx", "conda"})
    return any({old.program, new.program} <= family for family in families)


def _corrects_arguments(old: Part, new: Part, error: str) -> bool:
    if goals.goal_of(old) == goals.INSTALL == goals.goal_of(new) and _installs_the_same(old, new):
        return True
    if goals.script(old) == "-" or symptoms.shows(symptoms.ASSERTION, error) or roles.reformats(new):
        return False
    if subcommand(old) != subcommand(new):  # `npm run test:unit` after "Missing script: test"
        is_unknown = symptoms.shows(symptoms.WRONG_USAGE, error) and any(
            _names(error, word) for word in subcommand(old)
        )
        return is_unknown and goals.goal_of(old) == goals.goal_of(new) != goals.RUN
    before, after = essential(old), essential(new)
    gone, added = [word for word in before if word not in after], [word for word in after if word not in before]
    if not selectors(new) <= selectors(old):
        return False
    values = {option: value for option, value in pairwise(before) if value in gone}
    refused = [
        word
        for word in gone
        if word.startswith("-") and (_names(error, word) or (word in values and _names(error, values[word])))
    ]
    if refused and symptoms.shows(symptoms.WRONG_USAGE, error):
        return set(old.operands[-1:]) <= set(new.operands) and len(gone) <= MAX_CHANGED_WORDS
    if len(gone) + len(added) > MAX_CHANGED_WORDS:
        return False
    has_run = roles.role(old) == roles.CHECK and not (symptoms.cannot_start(error) or symptoms.is_environmental(error))
    if has_run and any(goals.is_file(word) or word in ("-p", "--project") for word in added):
        return False  # `tsc -p packages/ui` checks other code.
    if not gone:
        # An added option may bring its value. An added operand narrows a check, but completes `git push`.
        is_option = any(word.startswith("-") or goals.is_setting(word) for word in added[:1])
        return is_option or (bool(added) and roles.role(old) != roles.CHECK and added[0] in error)
    return _replaces_argument(before, gone, added, error)


def _replaces_argument(before: list[str], gone: list[str], added: list[str], error: str) -> bool:
    """What was taken away must be what the error complained of, or this is simply another job."""
    name = gone[0].partition("=")[0]
    if name.startswith("-") or goals.is_setting(gone[0]):
        return _names(error, name) or any(word.startswith(f"{name}=") for word in added)
    if len(gone) != 1 or len(added) != 1 or (len(gone[0]) > MAX_SHORT_NAME and symptoms.is_typo(gone[0], added[0])):
        return False
    # Of a list such as `--json state,merged`, the error names only the item that was taken out.
    name = next(
        (item for item in name.split(",") if item and item not in added[0].split(",") and _names(error, item)), name
    )
    if gone[0].isdigit():
        return added[0].isdigit() and bool(re.search("already in use|EADDRINUSE", error))
    if not _names(error, name) or goals.is_file(name):  # Wrong paths are followed by `paths`.
        return False
    is_value = before[max(before.index(gone[0]) - 1, 0)].startswith("--")
    return is_value or symptoms.shows(symptoms.WRONG_USAGE, error) or "couldn't find remote ref" in error


def _installs_the_same(old: Part, new: Part) -> bool:
    """All that failed to install is asked for again, perhaps in another version or build, or with more."""
    before, after = ([goals.package_name(word) for word in goals.packages(part) or ()] for part in (old, new))
    if goals.removes_packages(new) or (not before and after):
        return False
    return all(any(other == name or other.startswith(f"{name}-") for other in after) for name in before)


def _has_same_subject(old: Part, new: Part, error: str) -> bool:
    """`gh api .../pulls/1572` after `gh pr edit 1572`: one program, about one numbered thing, by another road."""
    if old.program != new.program or goals.goal_of(old) != goals.RUN or goals.script(old):
        return False
    if symptoms.shows(symptoms.TRANSIENT, error) or _only_asks(old) != _only_asks(new):
        return False
    before, after = (_subject(part) for part in (old, new))
    numbers = re.findall(r"\b\d{3,}\b", before)
    return before != after and bool(numbers) and numbers[-1] in after


def _sends_the_same_by_api(old: Part, new: Part, error: str) -> bool:
    """A subcommand relies on a retired interface, and what its options held is sent as fields of a raw request."""
    options = {re.split("[-=]", word[2:])[0] for word in old.arguments if word.startswith("--")}
    fields = {word.partition("=")[0] for word in new.arguments if "=" in word}
    is_retired = symptoms.shows(symptoms.CHANGED_INTERFACE, error)
    return is_retired and subcommand(new) == ("api",) and _subject(new)[-1:].isdigit() and bool(options & fields)


def _subject(part: Part) -> str:
    """The operands up to the first that holds a number."""
    end = next((n for n, word in enumerate(part.operands[:4]) if re.search(r"\d{3}", word)), -1)
    return " ".join(part.operands[: end + 1])


def _only_asks(part: Part) -> bool:
    sends_data = not {"-f", "-F", "-X", "--method", "--input", "--field", "--raw-field"}.isdisjoint(part.arguments)
    return roles.role(part) in (roles.QUERY, roles.VIEW) and not sends_data


def _names(error: str, word: str) -> bool:
    name = word.partition("=")[0]
    quoted = re.escape(name.lstrip("-"))  # git says: unknown option `name'
    return bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])|[`']{quoted}'", error))
