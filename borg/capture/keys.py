"""The exact keys by which rules, detours, habits and known failures are recognised again.

A fix is found by comparing error messages. These kinds cannot be: a rule's message differs with every file and name.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from borg.capture import goals, symptoms
from borg.capture.extent import subcommand
from borg.capture.failures import Failure
from borg.capture.findings import Finding
from borg.capture.shell import Part, file_name
from borg.trace.fields import LessonKind

SHAPE_WORDS = 14
TELLING_WORDS = 7  # A key with fewer, such as "command:bun run found error", fits too many errors by itself.
FROM_THE_ROOT = "shell:path from the root"
NOT_INSTALLED = "checkout:tools not installed"
GLOB = "shell:unmatched glob"


def of_failure(failure: Failure) -> list[str]:
    found = [of_path(failure.missing_path)] if failure.missing_path else []
    found += [FROM_THE_ROOT] if failure.path_from_root else []
    found += [NOT_INSTALLED] if lacks_a_tool_of_the_project(failure.parts, failure.error) else []
    if failure.tool:
        found.append(of_tool(failure.tool, failure.headline))
    elif not failure.is_search:
        found += [of_command(part, failure.headline, failure.error) for part in failure.parts]
        found += of_refused_option(failure.goal, failure.headline)
        found += [*map(of_rule, failure.rules), *map(of_test, failure.tests), *map(of_finding, failure.findings)]
        found.append(of_error(failure.key))
        if failure.goal == goals.RUN and any(map(goals.script, failure.parts)):
            found.append(of_script(failure.headline))
    return list(dict.fromkeys(found))


def applies(lesson: Mapping[str, Any], failure: Failure, *, is_matched: bool) -> bool:
    """Whether a stored lesson is about this failure. `is_matched`: their messages were judged to be the same."""
    kind, known_by = lesson.get("kind", LessonKind.FIX), lesson.get("keys", [])
    shared = set(known_by) & set(of_failure(failure))
    if kind not in (LessonKind.DETOUR, LessonKind.HABIT, LessonKind.RULE, LessonKind.KNOWN_FAILURE):
        return not failure.is_search or is_matched
    if kind in (LessonKind.RULE, LessonKind.KNOWN_FAILURE):
        return bool(shared)
    used, wrong, right = (
        set(masked([*failure.words, *(word.partition("=")[0] for word in failure.words if word.startswith("--"))])),
        set(lesson.get("wrong_words", ())),
        set(lesson.get("right_words", ())),
    )
    if not wrong <= used or (right and right <= used):
        return False
    # A variable or a launcher helps whatever program gives that error.
    helps_any_program = bool(right) and all(re.match(r"[A-Z_]+=|sudo$", word) for word in right)
    is_vague = not wrong and any(key.startswith("command:") and len(key.split()) < TELLING_WORDS for key in shared)
    return (bool(shared) and (is_matched or not is_vague)) or (is_matched and helps_any_program)


def fails_another_way(lesson: Mapping[str, Any], headline: str, failure: Failure) -> bool:
    """A test that is known to fail now raises another exception, which the agent may well have caused."""
    if lesson.get("kind") != LessonKind.KNOWN_FAILURE or len(lesson.get("keys", ())) != 1:
        return False  # The stored headline is about only one of several tests.
    before, now = (set(re.findall(r"\b\w+(?:Error|Exception)\b", text)) for text in (headline, failure.log))
    return bool(before and now) and before.isdisjoint(now)


def lacks_a_tool_of_the_project(parts: Sequence[Part], error: str) -> bool:
    """`npm test` found no `vitest`, as in a fresh checkout. Which tool it missed first does not matter."""
    missing = symptoms.missing_program(error)
    runners = [part for part in parts if part.program in ("npm", "pnpm", "yarn", "bun")]
    return bool(missing) and any(missing not in part.words[: len(part.prefix) + 1] for part in runners)


def of_rule(rule: str) -> str:
    return f"rule:{_plain(rule)}"


def of_test(name: str) -> str:
    return f"test:{_plain(name)}"


def of_finding(finding: Finding) -> str:
    return f"finding:{_plain(finding.rule)} in {_plain(finding.path)}"


def of_error(error_key: str) -> str:
    return f"error:{error_key[:10]}"


def of_path(path: str) -> str:
    return f"path:{_plain(path)}"


def of_script(headline: str) -> str:
    """Which module is missing matters, while the names in any other error are the script's own."""
    return f"script:{shape(headline if symptoms.shows(symptoms.MISSING, headline) else without_names(headline))}"


def without_names(headline: str) -> str:
    """An exception's message without its identifiers."""
    kind, colon, message = headline.partition(": ")
    return kind.rpartition(".")[2] + colon + re.sub(r"\S*(?:_|\w\.\w)\S*", "", message)


def of_tool(name: str, headline: str) -> str:
    return f"tool:{_plain(name)} {shape(headline)}"


def of_command(part: Part, headline: str, error: str) -> str:
    if symptoms.shows(symptoms.UNMATCHED_GLOB, error):
        return GLOB
    # "pytest: command not found" and "No module named pytest" are one lesson.
    missing = file_name(symptoms.missing_program(headline))
    if missing in (part.program, *part.prefix[:1]):
        return f"missing:{_plain(missing)}"
    return f"command:{_plain(' '.join((part.program, *subcommand(part))))} {shape(headline)}"


def of_refused_option(goal: str, headline: str) -> list[str]:
    """A check refuses an option in the same words whether it is started directly or by a script."""
    is_refusal = symptoms.shows(symptoms.WRONG_USAGE, headline) and re.search(r"--\w", headline)
    return [f"option:{goal} {shape(headline)}"] if is_refusal and goal in (*goals.CHECKS, goals.BUILD) else []


def shape(message: str) -> str:
    """A message without what changes from one sighting to the next: numbers, folders, hashes and addresses."""
    message = re.sub(r"\S*@\S+|\b[0-9a-f]{7,}\b|\S*/", " ", message.lower())
    return " ".join(re.findall(r"[a-z][a-z_-]*", message)[:SHAPE_WORDS])


def masked(words: Sequence[str]) -> list[str]:
    """Words of a command with their numbers made alike, so that pull request 12 stands for pull request 34."""
    return list(dict.fromkeys(re.sub(r"\d+", "0", word) for word in words))


def _plain(text: str) -> str:
    """Only characters that mean the same in JSON and in a LIKE pattern."""
    return re.sub(r"[^A-Za-z0-9 @:./_>()-]", "-", text)[:200]
