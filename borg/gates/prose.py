"""Finds the numbers in a Markdown page that read as measurements of performance.

A number with a unit of performance is taken for a measurement unless the words around it make it a limit or a setting.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

_DIGITS = r"(?<![\w.:/=^~-])\d[\d,]*(?:\.\d+)?(?!\.?\d)|(?<=[~=-])(?<![A-Za-z_]-)\d[\d,]*(?:\.\d+)?(?!\.?\d)"
_NUMBER_WORDS = r"\b(?:two|three|four|five|six|seven|eight|nine|ten|\w+ty|hundred|thousand|million)"
_NUMBER = rf"(?:{_DIGITS}|{_NUMBER_WORDS})"
_TIME = r"(?:[mµμun]s|(?:milli|micro|nano)?seconds?|secs?|s|minutes?|mins?)"
_COMPARED = r"(?:\w+er|less|more|as|the|that)"
_MEASURE = re.compile(
    rf"{_NUMBER} ?(?:%(?! (?:confidence |bootstrap )?interval)|per ?cent\b|(?:percentage )?points?\b)"  # 93%
    rf"|{_NUMBER}(?:[ -]?(?:x|×|fold)(?!\w| \d| cross)| times {_COMPARED}\b)"  # 7x, 7 times faster
    rf"|{_NUMBER}[km]? ?(?:\w+ ?){{0,2}}(?:/ ?| per | a | each | every )(?:second|sec|s|minute)\b"  # 900 traces/s
    rf"|{_NUMBER}[km]? ?(?:qps|rps)\b"
    rf"|{_NUMBER}[ -]?(?:{_TIME}|[MG]i?B|(?:mega|giga)bytes?)\b"  # 12 ms, 80 MB
    r"|(?<![\w.])(?<!version )0?\.\d+(?!\.?\w)"  # 0.93
    r"|\btwice as \w+|\bsub-?(?:milli)?second\b|\b(?:under|about|within|than|half) (?:a|one) (?:milli)?second\b"
    r"|\bin (?:a|one) (?:milli)?second\b(?! \w)",  # but not "in a second conversation"
    re.I,
)
# These count only beside a word of performance: "finds 9 of 10", "saves 12 tool calls", "hit rate: 93".
_COUNT = re.compile(
    rf"{_NUMBER}(?: (?:out of|of|in)(?: every| the)? |/)(?:\d|{_NUMBER_WORDS})[\w,]*"
    rf"|{_NUMBER} fewer\b|\b(?:sav\w+|cuts?|reduc\w+) (?:\w+ ){{0,3}}(?:{_NUMBER}|half|a (?:third|quarter))"
    r"|\bhalves (?:the|your|tool|time|cost)\b"
    rf"|\b(?:rate|accuracy|precision|recall|speed-?up|throughput|latency|p\d\d|hit_\w+)(?: of| is|:)? (?:{_DIGITS})",
    re.I,
)
_PERFORMANCE = re.compile(
    r"\b(?:faster|quicker|slower|as fast|fewer|sav(?:es|ed|ings?)|cuts?|halves|reduc\w+|improv\w+|outperform\w*|beats?"
    r"|speed-?up|latency|throughput|overhead|accura\w+|precision|recall|p\d\d|median|on average|typically|usually"
    r"|measured|achiev\w+|scor(?:es|ed)|hits?|hit_\w+|\w+_match|false match\w*|success rate|correct\w*|solv\w+|catches"
    r"|(?:answer|respond|return|finish|complete|run|start|load)s? (?:\w+ ){0,3}in(?! the| an?\b| that)|finds|imports"
    r"|takes? (?:about|only|just|under|less|\d)|(?:uses|needs) (?:about|only|just|under|less|\d))\b",
    re.I,
)
_SETTING = re.compile(
    r"\b(?:limit\w*|time-?outs?|times? out|deadlines?|defaults?|settings?|configur\w+|caps?|capped|maxim\w+|minim\w+"
    r"|at most|no more than|longer than|larger than|threshold|cut-?off|tolerance|budget|wait\w*|gives? up|retr(?:y|ies)"
    r"|refus\w+|reject\w+|expir\w+|weigh\w+|significan\w+|power|guardrail|planned|allowed|to finish|every \d+"
    r"|(?:up to|after|within|for) [\d,.]+ ?(?:seconds?|minutes?|[MG]i?B))\b|\bp ?[<>≤≥]",
    re.I,
)
# "By default it is right 99% of the time" states no setting.
_CIRCUMSTANCE = re.compile(r"^by default|\b(?:with|on|under) (?:the |its )?default \w+|\b(?:no|without) \w+", re.I)
_TARGET = re.compile(r"\b(?:targets?|floors?|goals?|must|invariants?|I[1-5])\b", re.I)
_EXEMPT = re.compile(r"[\d.,]+(?: ?[^\s\d<]+){0,3} ?<!-- *(?:setting|\w+\.\w+[^>]*?) *-->")
_NOT_PROSE = re.compile(r"<!--.*?-->|\]\([^)]*\)|https?://\S+|`[^`]*[A-Za-z]{3}[^`]*`", re.S)


class Passage(NamedTuple):
    line: int
    text: str
    headers: str  # For a table's cell, the headers of its column and row.
    heading: str


def code_lines(page: str) -> set[int]:
    """Counted from 1."""
    blocks = [token.map for token in MarkdownIt().parse(page) if token.type in ("fence", "code_block") and token.map]
    return {line for start, end in blocks for line in range(start + 1, end + 1)}


def measurements(page: str, targets: Collection[float]) -> Iterator[tuple[int, str]]:
    """The line and text of each. `targets` are the numbers that may be stated as a target or a floor."""
    for passage in _passages(page):
        # In a span of code only the names of figures matter: `hit_log` is 0.93.
        text = _NOT_PROSE.sub(
            lambda found: " ".join(re.findall(r"`(\w+_\w+)`", found[0])), _EXEMPT.sub("", passage.text)
        )
        for sentence in re.split(r"(?<=[.!?;])\s+(?=\D)", re.sub(r"[*`]|\s+", lambda m: " " * m[0].isspace(), text)):
            yield from ((passage.line, found) for found in _in_sentence(sentence, passage, targets))


def _in_sentence(sentence: str, passage: Passage, targets: Collection[float]) -> Iterator[str]:
    context = f"{passage.headers} {sentence}"
    claims = _PERFORMANCE.search(context)
    found = [match[0] for match in _MEASURE.finditer(sentence)]
    if not found and claims:
        found = [match[0] for match in _COUNT.finditer(sentence)]
    # A cell may leave its unit to the header: | p95 (ms) | 12 |
    if not found and re.fullmatch(r"[<>≤≥~ ]*[\d,.]+", sentence.strip()) and (claims or _has_unit(passage.headers)):
        found = [sentence.strip()]
    table = f"{passage.headers} {passage.heading}" if passage.headers else ""
    if not claims and (_SETTING.search(_CIRCUMSTANCE.sub("", sentence)) or _SETTING.search(table)):
        return
    for text in found:
        digits = re.search(r"\d*\.?\d+", text.replace(",", ""))
        value = digits and round(float(digits[0]) / (100 if "%" in text else 1), 6)
        if not (_TARGET.search(context) and value in targets):
            yield text


def _has_unit(header: str) -> bool:
    return bool(re.search(r"%|\b(?:ms|seconds?|[MG]i?B)\b|\(s\)|/s\b", header))


def _passages(page: str) -> Iterator[Passage]:
    tokens = MarkdownIt().enable("table").parse(page)
    heading, line = "", 0
    header: list[str] = []
    row: list[str] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        line = token.map[0] + 1 if token.map else line
        opened = before.type if before else ""
        if token.type == "table_open":
            header = []
        elif token.type == "tr_open":
            row = []
        elif token.type in ("fence", "code_block"):
            # Code is full of numbers, so only pasted results count: hit_log 0.93
            for offset, text in enumerate(token.content.splitlines(), token.type == "fence"):
                if re.search(r"^\W*(?:hit_\w+|\w+_match|\w*p95\w*)\W+\d|\b(?:faster|fewer)\b", text):
                    yield Passage(line + offset, text, "", heading)
        elif token.type == "html_block":
            yield Passage(line, re.sub(r"</?[a-z][^>]*>", " ", token.content), "", heading)
        elif token.type == "inline":
            heading = token.content if opened == "heading_open" else heading
            headers = f"{header[len(row)]} | {row[0] if row else ''}" if opened == "td_open" else ""
            (header if opened == "th_open" else row).append(token.content)
            yield Passage(line, token.content, headers, heading)
