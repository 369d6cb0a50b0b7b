"""How much a command does, and whether another does at least as much."""

import posixpath
import re
from collections.abc import Sequence
from itertools import pairwise

from borg.capture import files, goals, roles
from borg.capture.shell import Part

# Options that change only how much is printed or how soon a run stops.
COSMETIC = (
    r"-[vqxs]+$|-r[a-zA-Z]{1,4}$|-l$|-count=\d+$|--$|--(?:verbose|quiet|silent|no-header|tb=\w+|(?:no-)?colou?r\S*"
    r"|maxfail=\d+|timeout=\S+|showlocals|durations=\d+|capture=\w+|nocapture|stacktrace|reporter=\S+|pretty\S*|bail"
    r"|no-audit|no-fund|no-progress|loglevel=\w+|disable-pip-version-check|disable-warnings|no-fail-fast)$"
)
# How many jobs a build runs, and whether it goes on after an error.
BUILD_PACE = r"-k\d*|-j\S*|--parallel|\d+|V(?:ERBOSE)?=\d"
SELECTOR = r"(?:-k|-m|-t|-g|-run|--grep|--filter|--testNamePattern|--testPathPatterns?|--test-name-pattern)(?:=|$)"
TAKES_PATH = r"(?:-[cp]|--[\w-]*(?:config|report|file|dir))$"
WORKSPACE = r"(?:-[wFCp]|--workspace|--filter|--prefix|--cwd|--dir|--package)(?:=|$)"
# Launchers and variables that cannot fix anything.
IDLE_PREFIX = (
    r"env|time|timeout|nice|nohup|-[nk]|\d\w*"
    r"|(?:DEBUG|VERBOSE|NO_COLOR|FORCE_COLOR|RUST_BACKTRACE|RUST_LOG|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE)=.*"
)
HAS_SUBCOMMANDS = {*goals.TASK_RUNNERS, *goals.PACKAGE_MANAGERS, "git", "gh", "docker", "kubectl", "ruff", "biome"}
FINDS_PROGRAMS = r"(?:PATH|\w+_VERSION)="


def covers(old: Part, new: Part, tests: Sequence[str] = ()) -> bool:
    """The new command does at least what the old one did, with no option that the old one lacked."""
    if old.program != new.program:
        return False
    before, after = essential(old), essential(new)
    if sorted(before) == sorted(after):
        return True
    if old.program == "make" and _makes_more(old, new):
        return True
    return is_no_narrower(old, new, tests) and _options(after) <= _options(before)


def _makes_more(old: Part, new: Part) -> bool:
    """Each further target adds to the work: `make all check` does what `make` or `make check` does."""
    before, after = (set(goals.operands(part)) or {"all"} for part in (old, new))
    return before <= after and set(essential(old)) - before == set(essential(new)) - after


def essential(part: Part) -> list[str]:
    """The arguments that decide what the command does."""
    words = [word.removeprefix("./") or word for word in part.arguments if not re.match(COSMETIC, word)]
    if part.program in ("make", "ninja") or "--build" in words:
        words = [word for word in words if not re.fullmatch(BUILD_PACE, word)]
    if part.program == "git" and "commit" in words[:3]:  # Its message is often reworded between two attempts.
        words = [word for word in words if word.startswith("-") or word == "commit"]
    is_script_runner = part.program in ("npm", "pnpm", "yarn", "bun") and words[:1] == ["run"]
    return words[1:] if is_script_runner and part.program != "bun" else words


def launch(part: Part) -> set[str]:
    """How the program is started, leaving out what cannot fix anything."""
    return {word for word in (*part.prefix, part.path.removeprefix("./")) if not re.fullmatch(IDLE_PREFIX, word)}


def way_to_start(part: Part, program: str) -> list[str]:
    """Its words that find that program, as `npx -y yarn@1` for yarn; none if it does not start the program."""
    if part.program == program:
        words = [*part.prefix, part.path]
    elif part.prefix[-2:] == (program, "-m"):
        words = list(part.prefix[:-1])
    else:
        return []
    return [word for word in words if not goals.is_setting(word) or re.match(FINDS_PROGRAMS, word)]


def is_narrowed(part: Part) -> bool:
    """It is given files or a filter."""
    return bool(targets(part) or selectors(part))


def is_no_narrower(old: Part, new: Part, tests: Sequence[str] = ()) -> bool:
    """`pytest tests/test_a.py -k one` is covered by `pytest tests` and by `pytest`."""
    goal = goals.goal_of(old)
    if goal not in (*goals.CHECKS, goals.BUILD, goals.FORMAT) or goals.goal_of(new) != goal or roles.reformats(new):
        return False
    if (old.program == new.program and subcommand(old) != subcommand(new)) or not selectors(new) <= selectors(old):
        return False
    if goal == goals.TYPECHECK and old.program == new.program and _project(old) != _project(new):
        return False
    return has_files_of(old, new, tests)


def has_files_of(old: Part, new: Part, tests: Sequence[str]) -> bool:
    """The new command is given all the files that the old one was, or all its failing tests."""
    wide, narrow = targets(new), targets(old)
    is_whole_folder = not wide or (wide == ["."] and not narrow)
    return is_whole_folder or any(
        names and all(any(_is_within(name, root) for root in wide) for name in names) for names in (narrow, tests)
    )


def _project(part: Part) -> str:
    """The project that a type checker is given, unless it is the one that it would take anyway."""
    named = [value for option, value in pairwise(part.arguments) if option in ("-p", "--project")]
    return posixpath.normpath("".join(named[:1]).removesuffix("tsconfig.json") or ".")


def _options(words: list[str]) -> set[str]:
    return {word for word in words if word.startswith("-") or goals.is_setting(word)}


def selectors(part: Part) -> set[str]:
    """The options that pick some of the tests, each with its value."""
    if goals.goal_of(part) not in goals.CHECKS or part.program == "make":
        return set()
    pairs = _with_next_word(part)
    return {option if "=" in option else f"{option}={value}" for option, value in pairs if re.match(SELECTOR, option)}


def workspaces(part: Part) -> set[str]:
    """The packages or folders that a task runner is sent to."""
    pairs = _with_next_word(part)
    found = {option.partition("=")[2] or value for option, value in pairs if re.match(WORKSPACE, option)}
    return found if part.program in goals.TASK_RUNNERS else set()


def _with_next_word(part: Part) -> list[tuple[str, str]]:
    """Each argument with the one after it, which may be its value."""
    return list(pairwise((*part.arguments, "")))


def subcommand(part: Part) -> tuple[str, ...]:
    if part.program in goals.TASK_RUNNERS:
        return (goals.task(part),)
    if part.program == "cmake":
        named = [value for option, value in pairwise(part.arguments) if option in ("-t", "--target")]
        return () if goals.configures(part) else (part.arguments[0], *named)
    if part.program not in HAS_SUBCOMMANDS and part.program != "golangci-lint":
        return ()
    found = tuple(goals.operands(part))
    return found[: 2 if part.program == "gh" and found[:1] != ("api",) else 1]


def targets(part: Part) -> list[str]:
    """The files, folders and names that a check is limited to."""
    pairs = zip(("", *part.arguments), part.arguments, strict=False)
    values = {word for option, word in pairs if _takes_as_value(option, word)}
    skipped = {*subcommand(part), "run", goals.script(part), *values}
    return [word for word in goals.operands(part) if word not in skipped]


def _takes_as_value(option: str, word: str) -> bool:
    """`-tags integration` and `-n 4` have values, while `-q tests` and `--coverage src/a.ts` name targets."""
    if not option.startswith("-") or "=" in option or re.match(COSMETIC, option) or files.is_native_source(word):
        return False
    return bool(re.match(f"{SELECTOR}|{TAKES_PATH}", option)) or not re.search(r"[/.]|^test", word)


def _is_within(path: str, root: str) -> bool:
    path, root = (posixpath.normpath(name.removesuffix("...") or ".") for name in (path, root))
    return root in (".", path) or path.startswith((f"{root}/", f"{root}::", f"{root} > ", f"{root}."))
