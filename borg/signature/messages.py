"""Reads a log into messages: lines without their prefixes, wrapped lines joined, each graded and the best kept."""

from collections.abc import Iterator
from dataclasses import dataclass, field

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
from borg.signature.words import FUNCTION_WORDS

DETAIL_LINES = 3  # how many lines after an error may still belong to it
PASSED = r"""(?:OK|PASS)(?:$|\ \() | ok\s+\S+\s+[\d(] | test\ result:\ ok
  | (?:=+\ |Tests:\ +)?\d+\ pass(?:ed|ing)(?!.*(?:fail|error))"""
NOT_A_CONTINUATION = r"[^\s:]++:[\s\d]"
# What a person writes, and a tool does not: "My build fails since ...", "Fix the failing login test".
SENTENCE = r"[A-Za-z][\w'.+-]*+,?(?:\ [^\s:]++){3,}+$"
TOOL_MARKS = r"^\S+:\s | (?i:error|exception|fatal|warning)[\])]?: | :\ [^:]*+:\  | \ ->\  | (?<!\S)\[(?!REDACTED)"
REQUEST = r"(?:I|I'm|My|We|Our|Why|How|Fix|Debug|Investigate|Help|Get|Make|Trying|Add|Implement|[A-Z][a-z]+ing)\ "


@dataclass(slots=True)
class Line:
    number: int
    text: str
    grade: int


@dataclass
class ParsedLog:
    """The lines of a text by what they are good for."""

    messages: list[Line] = field(default_factory=list)
    frames: list[Line] = field(default_factory=list)
    other: list[Line] = field(default_factory=list)  # banners, progress and source code
    passed_at: int = -1  # the last line that ends a passing run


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


def _graded(text: str, log: ParsedLog) -> Iterator[Line]:
    """Every line but the stack frames, which go straight to the log."""
    source_indent = None
    raws = lines.split(text)
    for number, raw in enumerate(raws):
        prefix, content = lines.strip_prefix(raw)
        if not content:
            continue
        if frames.is_frame(content):
            log.frames.append(Line(number, content, NOISE))
            source_indent = len(prefix) if content.startswith("File ") or ".py:" in content else None
            continue
        is_source = source_indent is not None and len(prefix) > source_indent and "e  " not in prefix[:3]
        source_indent = None
        grade = NOISE if is_source else grade_line(prefix, content)
        if grade > PLAIN and _is_quoted_code(content, raws[number + 1 : number + 2]):
            grade = NOISE
        if grade <= BANNER and regex(PASSED).match(content):
            log.passed_at = number
        yield Line(number, content, grade)


def _regrade(log: ParsedLog) -> None:
    """Corrections that need the whole text."""
    messages = log.messages
    last_complaint = max((line.number for line in messages if line.grade >= COMPLAINT), default=-1)
    if log.passed_at < last_complaint:  # what a passing run printed earlier is not the problem
        for line in messages:
            if line.number < log.passed_at and line.grade < LABELLED_ERROR:
                line.grade = min(line.grade, WARNING)
    first, strongest = messages[0], max((line.grade for line in messages[1:]), default=PLAIN)
    if (
        first.number == 0
        and strongest >= WARNING
        and regex(SENTENCE).match(first.text)
        and regex(REQUEST).match(first.text)
    ):
        first.grade = PLAIN  # the caller's task, in front of a tool's output
    elif strongest <= ADVICE and (hint := next((line for line in messages if line.text.startswith("hint:")), None)):
        hint.grade = COMPLAINT  # git reports some faults only so


def read(text: str) -> ParsedLog:
    log = ParsedLog()
    messages = log.messages
    details = 0
    label = ""
    for line in _graded(text, log):
        if label and line.grade > BANNER:
            line.text, line.grade = f"{label} {line.text}", LABELLED_ERROR
        label = (
            line.text if line.grade == LABELLED_ERROR and regex(r"[\w.:]+:").fullmatch(line.text) else ""
        )  # NameError:
        if log.frames and log.frames[-1].number == line.number - 1 and log.frames[-1].text[0] != "-":
            details = 0
        if line.grade <= BANNER or label:
            log.other.append(line)
            if line.grade == BANNER and regex(r"(?i:error|wrong|caused|stderr|reason|panicked)").search(line.text):
                details = DETAIL_LINES
        elif messages and _continues(messages[-1], line):
            messages[-1] = Line(line.number, f"{messages[-1].text} {line.text}", max(line.grade, messages[-1].grade))
        else:
            if details and line.grade in (PLAIN, COMPLAINT):
                line.grade = DETAIL if line.grade == COMPLAINT or details == DETAIL_LINES else WARNING
            opens = line.grade >= FAILURE or line.grade == FAILED_STEP
            details = DETAIL_LINES if opens else 0 if line.grade == ADVICE else max(details - 1, 0)
            messages.append(line)
    if messages:
        _regrade(log)
    return log


def is_sentence(text: str) -> bool:
    """Whether the text could be a person's description: a sentence or two without a tool's punctuation."""
    return text.strip().count("\n") < 2 and len(text.split(maxsplit=4)) > 3 and not regex(TOOL_MARKS).search(text)


def is_description(sentence: str) -> bool:
    """Whether a sentence surely is one. "The virtual machine could not be started" is a tool's."""
    words = sentence.lower().split()
    if "\n" in sentence.strip():
        return False
    return (
        bool(regex(REQUEST).match(sentence))
        or not {"i", "my", "our", "we"}.isdisjoint(words)
        or (len(words) >= 12 and sentence[0].isupper() and sentence.rstrip()[-1] in ".?" and ": " not in sentence)
    )
