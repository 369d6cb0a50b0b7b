"""Reads a log into messages: lines without their prefixes, wrapped lines joined, and each graded in its context."""

from collections.abc import Iterator

from borg.signature import frames, lines
from borg.signature.grades import (
    ADVICE,
    BANNER,
    COMPLAINT,
    DETAIL,
    FAILED_STEP,
    FAILURE,
    LABELLED_ERROR,
    NOISE,
    PLAIN,
    WARNING,
    grade_line,
)
from borg.signature.patterns import regex
from borg.signature.prose import is_request
from borg.signature.words import FUNCTION_WORDS

DETAIL_LINES = 3  # how many lines after an error may still belong to it
ANNOUNCED_DETAIL_LINES = 8  # the same, when the error ends in a colon
TEST_OUTPUT_LINES = 30  # how far above a test's verdict its own output is looked for
# The summary of a run in which everything passed: "OK", "ok  example.org/app 0.2s", "==== 3 passed in 0.1s ===="
RUN_PASSED = r"""(?:OK|PASS)(?:$|\ \() | ok\s+\S+\s+[\d(] | test\ result:\ ok
  | (?:=+\ |Tests:\ +)?\d+\ pass(?:ed|ing)(?!.*(?:fail|error))"""
# The verdict on one test or one file of tests, as Bun, Go, Jest, Mocha, TAP, pytest, unittest and cargo print it.
TEST_PASSED = r"\(pass\)\  | ---\ PASS: | [✓✔√]\  | PASS\ +\S | ok(?:\ \d+\ |$) | PASSED\b"
TEST_FAILED = r"\(fail\)\  | ---\ FAIL: | [✗✕✖×●]\  | FAIL(?:ED)?\b | not\ ok\ \d | _{3,}\s"
NOT_A_CONTINUATION = r"[^\s:]++:[\s\d]"  # "note: ...", "main.c:3"


class Line:
    __slots__ = ("grade", "number", "text")

    def __init__(self, number: int, text: str, grade: int) -> None:
        self.number, self.text, self.grade = number, text, grade


class ParsedLog:
    """The lines of a text by what they are good for."""

    def __init__(self) -> None:
        self.messages: list[Line] = []
        self.frames: list[Line] = []
        self.other: list[Line] = []  # banners, progress and source code
        self.passed_at = -1  # the last line that ends a passing run


def _continues(previous: Line, line: Line) -> bool:
    """Whether a line is the rest of a sentence that the terminal or the tool wrapped."""
    start, text = previous.text, line.text
    if line.number != previous.number + 1 or previous.grade == PLAIN or line.grade == LABELLED_ERROR:
        return False
    if len(start) > 400 or start[-1] in ".!?" or text[:20] == start[:20] or regex(NOT_A_CONTINUATION).match(text):
        return False
    if start.rpartition(" ")[2] in FUNCTION_WORDS and len(start) > 30:
        return True
    # A compiler follows "main.c:3:1: error: ..." with source code, and the first line may be the caller's task.
    if regex(r"\S+:\d").match(start) or (previous.number == 0 and previous.grade < LABELLED_ERROR):
        return False
    return len(start) > 58 and text[0].islower() and (start[-1].isalpha() or start[-1] == ",")


def _is_quoted_code(content: str, following: list[str]) -> bool:
    """Node shows the line that threw, with a caret under it: `throw new Error(` is not the message."""
    is_marked = any("^" in raw and not lines.strip_prefix(raw)[1].strip("^~") for raw in following)
    return is_marked and ": " not in content.partition("(")[0]


def _graded(raw_lines: list[str], log: ParsedLog) -> Iterator[Line]:
    """Every line but the stack frames, which go straight to the log, graded by its wording alone."""
    frame_indent = None  # Python prints each frame's source line under it, indented further.
    for number, raw in enumerate(raw_lines):
        prefix, content = lines.strip_prefix(raw)
        if not content:
            continue
        if frames.is_frame(content):
            log.frames.append(Line(number, content, NOISE))
            frame_indent = len(prefix) if content.startswith("File ") or ".py:" in content else None
            continue
        is_pytest_error = "e  " in prefix[:3]
        is_source = frame_indent is not None and len(prefix) > frame_indent and not is_pytest_error
        frame_indent = None
        grade = NOISE if is_source else grade_line(prefix, content)
        if grade > PLAIN and _is_quoted_code(content, raw_lines[number + 1 : number + 2]):
            grade = NOISE
        if grade <= BANNER and regex(RUN_PASSED).match(content):
            log.passed_at = number
        yield Line(number, content, grade)


def _with_labels_joined(graded: Iterator[Line]) -> Iterator[Line]:
    """Joins a bare label such as "NameError:" to the line after it."""
    label = ""
    for line in graded:
        if label and line.grade > BANNER:
            line.text, line.grade = f"{label} {line.text}", LABELLED_ERROR
        label = line.text if line.grade == LABELLED_ERROR and regex(r"[\w.:]+:").fullmatch(line.text) else ""
        yield Line(line.number, line.text, NOISE) if label else line


def _details_after(line: Line, remaining: int) -> int:
    """How many of the lines after this one count as an error's details."""
    if line.grade >= FAILURE or line.grade == FAILED_STEP:
        return ANNOUNCED_DETAIL_LINES if line.text.endswith(":") else DETAIL_LINES
    return 0 if line.grade == ADVICE else max(remaining - 1, 0)


def _collect_messages(raw_lines: list[str], log: ParsedLog) -> None:
    messages = log.messages
    details, is_first_detail = 0, False
    for line in _with_labels_joined(_graded(raw_lines, log)):
        follows_stack = log.frames and log.frames[-1].number == line.number - 1 and log.frames[-1].text[0] != "-"
        if follows_stack:
            details = 0
        if line.grade <= BANNER:
            log.other.append(line)
            if line.grade == BANNER and regex(r"(?i:error|wrong|caused|stderr|reason|panicked)").search(line.text):
                details, is_first_detail = DETAIL_LINES, True  # "* What went wrong:"
        elif messages and _continues(messages[-1], line):
            start = messages[-1]
            messages[-1] = Line(line.number, f"{start.text} {line.text}", max(line.grade, start.grade))
        else:
            if details and line.grade in (PLAIN, COMPLAINT):
                line.grade = DETAIL if line.grade == COMPLAINT or is_first_detail else WARNING
            details = _details_after(line, details)
            is_first_detail = line.grade >= FAILURE or line.grade == FAILED_STEP
            messages.append(line)


def _demote_earlier_runs(log: ParsedLog) -> None:
    """What a passing run printed is not the problem, if something complains after it."""
    if any(line.grade >= COMPLAINT and line.number > log.passed_at for line in log.messages):
        for line in log.messages:
            if line.number < log.passed_at and line.grade < LABELLED_ERROR:
                line.grade = min(line.grade, WARNING)


def _printed_by_passing_tests(raw_lines: list[str]) -> set[int]:
    """The numbers of the lines that lead up to a passing test's verdict, in a run where another test failed.

    Lines after a failing verdict are left out, since many runners print a failure's details below it.
    """
    passed, failed = regex(TEST_PASSED), regex(TEST_FAILED)
    printed: set[int] = set()
    start, after_failure, any_failed = 0, False, False
    for number, raw in enumerate(raw_lines):
        text = raw[: lines.MAX_LINE_CHARS].strip()
        if passed.match(text) or " PASSED" in text or " ... ok" in text:
            if not after_failure:
                printed.update(range(max(start, number - TEST_OUTPUT_LINES), number))
            start, after_failure = number, False
        elif failed.match(text) or " FAILED" in text or " ... FAIL" in text:
            after_failure = any_failed = True
    return printed if any_failed else set()


def _demote_output_of_passing_tests(raw_lines: list[str], log: ParsedLog) -> None:
    """A test of error handling logs errors and passes. They give way to any error outside such a test."""
    errors = [line for line in log.messages if line.grade >= FAILURE]
    if len(errors) < 2:
        return
    printed = _printed_by_passing_tests(raw_lines)
    if any(line.number not in printed for line in errors):
        for line in log.messages:
            if line.number in printed:
                line.grade = PLAIN


def _regrade_first_line_and_hints(messages: list[Line]) -> None:
    first, strongest = messages[0], max((line.grade for line in messages[1:]), default=PLAIN)
    if first.number == 0 and strongest >= WARNING and is_request(first.text):
        first.grade = PLAIN  # the caller's task, in front of a tool's output
    elif strongest <= ADVICE and (hint := next((line for line in messages if line.text.startswith("hint:")), None)):
        hint.grade = COMPLAINT  # git reports some faults only so


def read(text: str) -> ParsedLog:
    log, raw_lines = ParsedLog(), lines.split(text)
    _collect_messages(raw_lines, log)
    if log.messages:
        _demote_earlier_runs(log)
        _demote_output_of_passing_tests(raw_lines, log)
        _regrade_first_line_and_hints(log.messages)
    return log
