"""Cuts a long log down to its decisive regions, in time linear in its size."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate

from borg.signature import frames, lines
from borg.signature.grades import COMPLAINT, NOISE, grade_line
from borg.signature.patterns import regex
from borg.signature.vocabulary import FOREIGN_FAILURES

# Alarms are the words that make a line worth grading.
# They are plain substrings, as searching megabytes for each is far quicker than one pattern for all.
ALARMS = (
    "error", "error:", "error[", "exception", "fatal", "fail", "panic", "err!", "err_", "cannot", "can't", "could not",
    "couldn't", "unable", "denied", "refus", "reject", "not found", "no such", "invalid", "missing", "undefined",
    "unknown", "unexpected", "unsupported", "incompatible", "conflict", "timed out", "killed", "segmentation",
    "exceeded", "out of", "no space", "does not", "is not", "already", "too ", "require", "caused by", "\ne: ",
    "warning", "no module", "has no", "not a ", "traceback", "fehler", "erreur", "шибка", *FOREIGN_FAILURES,
)  # fmt: skip
HITS_PER_ALARM = 120  # from each end of the log
MAX_GRADED = 3000
MAX_COMPARED = 250_000  # lines; beyond this, looking for repeats would take longer than it saves
LONG_LINE = 2000
PASSAGE_CHARS = 600


def _shape(text: str) -> bytes:
    """The text in lower case and without digits, so that repeated lines look alike."""
    return text.encode(errors="replace").translate(None, b"0123456789").lower()


def _hits(haystack: bytes, alarm: bytes) -> Iterator[int]:
    """The first and the last places where the alarm occurs."""
    start, end = 0, len(haystack)
    for _ in range(HITS_PER_ALARM):
        if (first := haystack.find(alarm, start, end)) < 0:
            return
        end = haystack.rfind(alarm, first, end)
        start = first + 1
        yield first
        yield end


def _whole_words(text: str, width: int) -> str:
    """The start of the text, cut between words: half a secret would slip past the scrubber."""
    if len(text) <= width:
        return text
    cut = max(text.rfind(mark, 0, width + 1) for mark in " \t,;，。")
    return text[: cut if cut > 0 else width]


def _passages(line: str, width: int, alarms: list[str]) -> list[str]:
    """An over-long line as its start and the passages around its alarms."""
    lower = line.lower() if line.isascii() else line
    starts = {0}
    for alarm in alarms:
        for hit in {lower.find(alarm), lower.rfind(alarm)} - {-1}:
            # Begin at a sentence or at the alarm's own word, never between a secret and the name that gives it away.
            before = line[max(hit - 120, 0) : hit]
            mark = before.rfind(". ") + 1 or before.rfind(" ")
            starts.add(hit - len(before) + mark + 1 if mark > 0 else hit)
    passages: list[str] = []
    covered = -1
    for start in sorted(starts):
        if start > covered:
            passages.append(_whole_words(line[start : start + width + 1], width))
            covered = start + len(passages[-1]) // 2
    return passages


def _split(text: str, limit: int) -> list[str]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    rows = (regex(r"\n\n\n+").sub("\n\n", text) if "\n\n\n" in text else text).split("\n")
    longest = min(LONG_LINE, limit)
    if max(map(len, rows)) <= longest:
        return rows
    long_rows = [n for n, row in enumerate(rows) if len(row) > longest]
    searched = {*long_rows[:100], *long_rows[-100:]}
    alarms = [alarm for alarm in ALARMS if alarm.isascii() or not text.isascii()]
    width = min(PASSAGE_CHARS, limit)
    for n in long_rows:
        rows[n] = "\n".join(_passages(rows[n], width, alarms)) if n in searched else _whole_words(rows[n], longest)
    return "\n".join(rows).split("\n")


def _lines_with_alarms(rows: list[str]) -> list[int]:
    """The numbers of the distinct lines that hold an alarm, those with the rarest alarms first."""
    haystack = _shape("\n".join(rows))
    shapes: Collection[bytes] = haystack.split(b"\n")
    numbers: Sequence[int] = range(len(rows))
    if len(rows) <= MAX_COMPARED:
        distinct: dict[bytes, int] = {}
        for number, shape in enumerate(shapes):
            distinct.setdefault(shape, number)
        shapes = distinct
        haystack, numbers = b"\n".join(distinct), list(distinct.values())
    ends = list(accumulate([len(shape) + 1 for shape in shapes]))
    found = sorted((list(_hits(haystack, alarm.encode())) for alarm in ALARMS), key=len)
    return list(dict.fromkeys(numbers[bisect_right(ends, hit + 1)] for hits in found for hit in hits))[:MAX_GRADED]


def _grade(row: str) -> int:
    prefix, text = lines.strip_prefix("".join(lines.split(row[:PASSAGE_CHARS])))
    return NOISE if not text or frames.is_frame(text) else grade_line(prefix, text)


def _errors_and_repeats(rows: list[str]) -> tuple[list[int], list[int]]:
    """The numbers of the error lines, highest grade and latest first, and of the lesser or repeated ones.

    Of many errors with one wording the first three count, as in a log that is short enough to be read whole.
    """
    seen: Counter[tuple[str, ...]] = Counter()
    errors: list[tuple[int, int]] = []
    repeats: list[tuple[int, int]] = []
    for n in sorted(_lines_with_alarms(rows)):
        if (grade := _grade(rows[n])) > NOISE:
            wording = tuple(regex(r"(?<!\S)[A-Za-z]+:?(?!\S)").findall(rows[n][:PASSAGE_CHARS])[:6])
            seen[wording] += 1
            (errors if seen[wording] <= 3 and grade >= COMPLAINT else repeats).append((grade, n))
    return [n for _, n in sorted(errors, reverse=True)], [n for _, n in sorted(repeats, reverse=True)]


def _by_value(rows: list[str]) -> Iterator[int]:
    """Line numbers, the most valuable first: errors, then what surrounds them, then the end of the log."""
    errors, repeats = _errors_and_repeats(rows)
    tail = range(len(rows) - 1, max(len(rows) - 5000, -1), -1)
    # Lines, and how many of their neighbours to take on either side.
    rounds = [(errors[:1], 1), (errors[:12], 0), (tail[:3], 0), (errors[:12], 3), (errors[:40], 1)]
    rounds += [(repeats[:10], 2), (errors[:12], 12), (tail[:20], 0), (errors, 2), (repeats, 0), (tail, 0)]
    for group, reach in rounds:
        for n in group:
            yield from range(n, min(n + reach + 1, len(rows)))
            yield from range(n - 1, max(n - reach - 1, -1), -1)


def excerpt(text: str, limit: int) -> str:
    """The text itself if it fits; else its decisive regions, in whole lines, within `limit` characters.

    Only a line too long to be of use whole is cut, and then between words.
    """
    if len(text) <= limit:
        return text
    if limit <= 0:
        return ""
    rows = _split(text, limit)
    kept: set[int] = set()
    room = limit + 1
    for n in _by_value(rows):
        if n not in kept and len(rows[n]) < room:
            kept.add(n)
            room -= len(rows[n]) + 1
    return "\n".join(rows[n] for n in sorted(kept))
