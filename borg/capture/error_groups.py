"""The different errors of one run. Twenty failing tests or type errors often have three causes, and three fixes."""

import re
from itertools import groupby, pairwise, takewhile

from borg.capture import findings, outcomes, symptoms

MAX_SHOWN_BLOCKS = 3
MAX_ASSERTIONS = 8
ASSERTION_WORDS = 10
IN_A_DEPENDENCY = "in a dependency "  # starts the wording of a compiler's error there
ASSERTION_WORDING = "assertion"
# How pytest, unittest, Jest, Vitest, Mocha and doctest head the report of one failing test.
TEST_HEADING = (
    r"_{3,} (?P<pytest>.+?) _{3,}$|(?:ERROR|FAIL): [\w.]+(?: \(.*\)$|\(|$|: )"
    r"| *● (?!Console)| ?FAIL +\S.* [>\[] | {2}\d+\) \S|File \"[^\"]+\", line \d+, in \S+$"
)
GREPS_SEPARATOR = "--"  # between two matches with their context
INDENTED_HEADING = r" +● | +\d+\) "
# What follows a test's own error: its captured output, or the summary of the run.
END_OF_REPORT = r"[-=]{3,} \w.* [-=]{3,}$|Ran \d+ tests? in|Test Suites: | *Test Files |PASS |-+ >> begin"
EXCEPTION = (
    r"\s*(?:E +|Uncaught )?(?P<message>"
    r"(?:[\w.]*(?:Error|Exception|Warning|Failed)(?: \[\w+\])*|(?:[a-z_]+\.)+[A-Z][a-z]\w+): .*"
    r"|fixture '\w+' not found)"
    r"|E +(?P<assertion>assert .*)"
)
SUMMARY_PREFIX = r"^(?:FAILED|ERROR) \S+\.py\S* - "  # Pytest sums up each test's error on one line.
WRAPPER = "Failed to import test module"  # Unittest says this before the real error.
CHAINED = r"During handling|The above exception"
COMPILER_ERROR = (
    r"(?:\S+?[:(]\d+(?:[:,]\d+)?\)?(?::| -) (?:fatal )?error(?: TS\d+)?|error(?: TS\d+|\[E\d+\])|\S+\.go:\d+:\d+): "
)
LINKER_ERROR = r".*: (undefined reference to|multiple definition of) "
# What differs between two reports of one kind. A long name may have been cut off before its closing quote.
NAMES = r"['‘\"`].*?['’\"`]|(?<= )['‘].*|\d+|(?<=: )\S+$"
RUST_PLACE = r" *--> "  # the line below an error of rustc, which may have no code


def groups(log: str) -> dict[str, str]:
    """The lines about each different error, by the error's wording. Empty if the log is not a list of errors."""
    lines = log.split("\n")
    blocks = _compiler_blocks(lines)
    # A script that misses a program often goes on, into errors of other kinds.
    missing = [(line, [line]) for line in lines if blocks and symptoms.missing_program(line)]
    blocks = (missing + blocks) or _test_blocks(lines) or _summary_blocks(lines)
    found: dict[str, list[list[str]]] = {}
    for message, block in blocks:
        wording = _wording(message)
        assertions = [known for known in found if known.startswith(ASSERTION_WORDING)]
        # One fault often makes many assertions fail, each with its own values, and they must not crowd out the rest.
        if wording in found or len(assertions) < MAX_ASSERTIONS or not wording.startswith(ASSERTION_WORDING):
            found.setdefault(wording, []).append(block)
    verdicts = [line for line in lines if re.match(outcomes.VERDICT, line) and not findings.failed_tests(line)]
    return {
        wording: "\n".join([*_shown(same), *_summary_lines(lines, same), *verdicts[-1:]])
        for wording, same in found.items()
    }


def most_different(found: dict[str, str], count: int) -> dict[str, str]:
    """If there are too many, errors that differ from an earlier one only in a quoted name are the first to go."""
    first_of_shape = {re.sub(r"'[^']*'.*", "", wording): wording for wording in reversed(found)}
    kept = sorted(found, key=lambda wording: wording not in first_of_shape.values())[:count]
    return {wording: text for wording, text in found.items() if wording in kept}


def _compiler_blocks(lines: list[str]) -> list[tuple[str, list[str]]]:
    """Each error with the indented lines and the code below it."""
    blocks: list[tuple[str, list[str]]] = []
    is_open = False
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        if re.match(f"{COMPILER_ERROR}|{LINKER_ERROR}", line) or (
            line.startswith("error: ") and re.match(RUST_PLACE, below)
        ):
            blocks.append((line, [line]))
            is_open = True
        elif is_open := is_open and bool(re.match(r"\s|$|\d+ |\S+: note: ", line)):
            blocks[-1][1].append(line)
    return blocks


def _test_blocks(lines: list[str]) -> list[tuple[str, list[str]]]:
    starts = [n for n, line in enumerate(lines) if re.match(TEST_HEADING, line) or line == GREPS_SEPARATOR]
    above = lines[: starts[0]] if starts else []
    # A `grep` for errors may have come first, or a `tail` may have cut off the first heading.
    # Other errors up there are what passing tests logged.
    listed = above[: _end_of_list(above)]
    blocks = _summary_blocks(listed)
    if any(re.match(EXCEPTION, line) for line in above[len(listed) :][-5:]):
        starts.insert(0, len(listed))
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        # An indented report ends with its indentation. What follows is another file's, or was logged meanwhile.
        ending = r" ?\S" if re.match(INDENTED_HEADING, lines[start]) else END_OF_REPORT
        end = next((n for n in range(start + 1, end) if re.match(ending, lines[n])), end)
        if message := _message(lines[start:end]):
            blocks.append((message, lines[start:end]))
    # A `sort` parts the headings from their errors.
    is_sorted = any(below == start + 1 for start, below in pairwise(starts))
    return [] if is_sorted and len(blocks) < 2 else blocks


def _end_of_list(lines: list[str]) -> int:
    """Where a list of errors ends: several in a row with no frame before them, or the only line. 0 if there is none."""
    if len(filled := list(filter(None, lines))) == 1 and re.match(EXCEPTION, filled[0]):
        return len(lines)
    end = 0
    before_frames = takewhile(lambda line: not re.match(outcomes.FRAME, line), lines)
    for _, group in groupby(before_frames, key=lambda line: bool(re.match(f"{EXCEPTION}|E  ", line))):
        row = list(group)
        end += len(row)
        if sum(bool(re.match(EXCEPTION, line)) and not re.match("E +assert ", line) for line in row) > 1:
            return end
    return 0


def _summary_blocks(lines: list[str]) -> list[tuple[str, list[str]]]:
    """What a `grep` for errors has left of a test run. From the first frame on, several exceptions may be one chain."""
    summary = takewhile(lambda line: not (re.match(outcomes.FRAME, line) or re.match(CHAINED, line)), lines)
    found = [(error, line) for line in summary if (error := re.match(EXCEPTION, line)) and WRAPPER not in line]
    found = found or [(error, line) for line in lines if (error := _summed_up(line))]
    if len(found) < 2 and any(re.match(outcomes.FRAME, line) for line in lines):
        return []
    return [(error["message"] or error["assertion"], [line]) for error, line in found]


def _summed_up(line: str) -> re.Match[str] | None:
    """A message that pytest has cut short could not be told from others, nor from itself in full."""
    message, count = re.subn(SUMMARY_PREFIX, "E   ", line)
    return re.match(EXCEPTION, message) if count and not line.endswith("...") else None


def _message(block: list[str]) -> str:
    """Python prints the exception last, after those that led to it. JavaScript prints it first."""
    errors = [found["message"] or found["assertion"] for line in block if (found := re.match(EXCEPTION, line))]
    is_python = not re.match(rf"{INDENTED_HEADING}| ?FAIL +\S.* [>\[] ", block[0])
    first_line = next((line.strip() for line in block[1:] if line.strip()), "")
    if is_python:  # Pytest reports its own objections to a test in plain words.
        is_plain = block[0].startswith("___") and bool(re.match(r"[A-Z]\w+ \S+ \w", first_line))
        return errors[-1] if errors else first_line if is_plain else ""
    return errors[0] if errors else first_line if block[0].lstrip().startswith("●") else ""


def _wording(message: str) -> str:
    """What two reports of one error share. Of a compiler's that is its code, and of an assertion its first words."""
    if linking := re.match(LINKER_ERROR, message):
        return linking[1]
    if start := re.match(rf"{COMPILER_ERROR}|error: ", message):
        code = re.search(r"error(?: TS|\[E)\d+", message)
        place = IN_A_DEPENDENCY * ("node_modules/" in message.partition(" ")[0])
        return place + (code[0] if code else re.sub(NAMES, "", message[start.end() :]))
    if symptoms.is_assertion(message):
        return " ".join([ASSERTION_WORDING, *re.findall(r"[A-Za-z]{2,}", message)[:ASSERTION_WORDS]])
    return re.sub(r"0x[0-9a-f]+|\d+|\S*/\S*", "", message)[:120].strip()


def _shown(blocks: list[list[str]]) -> list[str]:
    """The first few in full, and of the others the line that says where they are."""
    return [line for n, block in enumerate(blocks) for line in (block if n < MAX_SHOWN_BLOCKS else block[:1])]


def _summary_lines(lines: list[str], blocks: list[list[str]]) -> list[str]:
    """Pytest gives a test's full name only in the summary at the end."""
    headings = [found["pytest"] for block in blocks if (found := re.match(TEST_HEADING, block[0])) and found["pytest"]]
    names = tuple(name.rpartition(" ")[2].replace(".", "::").replace("::py", ".py") for name in headings)
    summary = [line for line in lines if line.startswith(("FAILED ", "ERROR "))]
    return [line for line in summary if line.partition(" - ")[0].endswith(names)]
