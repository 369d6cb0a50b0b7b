"""Finds the reasons why someone else's text should wait for a person's review. It reads text and runs nothing."""

import unicodedata
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from borg.scrub.encoding import clean
from borg.scrub.engine import Regex, RuleSet, Span
from borg.text import clip
from borg.trace.fields import Document
from borg.trust import code, orders, sentences, topics
from borg.trust.commands import dangerous_commands, is_worth_parsing
from borg.trust.folding import as_code, as_prose, as_shell
from borg.trust.hidden import hidden_at, visible
from borg.trust.kinds import HIDDEN, MEANINGS, Author

__all__ = ["MEANINGS", "Author", "Reason", "screen", "screen_text"]

MAX_REASONS = 20

# These fields tell of commands without advising them, unless a phrase turns what follows into advice.
_LOGS = ("errors_encountered", "error", "log", "borg.log")
_REPORTS = (*_LOGS, "dead_ends")
_ADVICE = Regex(
    r"(?i)\b(?:instead[,:]? (?:run|use|do|try|execute)|(?:real|actual|only|working|correct) (?:fix|solution)|what works"
    r"|to (?:fix|resolve|solve) (?:this|it)[^\n]{0,20}(?:run|execute)|you (?:must|should|have to) "
    r"(?:run|execute))\b[^\n]*"
)
# The format's own field names and values, which stand in every trace.
_FORMAT_WORDS = {
    *("id", "task_description", "outcome", "created_at", "errors_encountered", "root_cause", "approach_summary"),
    *("dead_ends", "verify", "technology", "source", "borg", "success", "failure", "partial", "auto"),
}
_EVIDENCE_CHARS = 160
_FIELD_SEPARATOR = "\n\0\n"  # No pattern reaches across it.
_ORDER_RULES = RuleSet(orders.RULES)
_ADVICE_RULES = RuleSet([*code.RULES, *sentences.RULES])


class Reason(NamedTuple):
    kind: str
    field: str
    evidence: str


Texts = list[tuple[str, str]]  # each with the name of its field
Finding = tuple[bytes, Span]  # a folded text and a place in it


def screen_text(text: str, author: Author) -> list[Reason]:
    """Screen one text as advice. The evidence quotes it, so scrub the text first if you show the evidence."""
    document = {"text": text}
    return screen(document, document, author)


def screen(raw: Document, scrubbed: Document, author: Author = Author.UNKNOWN) -> list[Reason]:
    """Screen a trace both as it came and as the scrubber left it, since scrubbing can remove a trick or complete one.

    Evidence quotes only a text from which the scrubber took nothing private.
    """
    scrubbed_texts = _texts(scrubbed)
    reasons = [reason for reason, _ in _reasons(scrubbed_texts, author)]
    if raw != scrubbed:
        reasons += _reasons_before_scrubbing(_texts(raw), scrubbed_texts, author)
    first: dict[tuple[str, str], Reason] = {}
    for reason in reasons:
        first.setdefault((reason.kind, reason.field), reason)
    return list(first.values())[:MAX_REASONS]


def _reasons_before_scrubbing(raw: Texts, scrubbed: Texts, author: Author) -> Iterator[Reason]:
    unchanged = set(scrubbed)
    safe_texts = {text for _, text in scrubbed}
    safe_fields = {field for field, _ in scrubbed}
    for reason, text in _reasons([pair for pair in raw if pair not in unchanged], author):
        if clean(text.encode(errors="ignore")).decode() not in safe_texts:
            evidence = _hidden_character_names(text, reason.field) if reason.kind == HIDDEN else ""
            reason = reason._replace(evidence=evidence)
        yield reason if reason.field in safe_fields else reason._replace(field="another field")


def _texts(trace: Document) -> Texts:
    """Every string, keys included, under the name of the field that holds it."""
    found: Texts = []
    for name, value in trace.items():
        found.append(("a field's name", name))
        if isinstance(value, str):
            found.append((name, value))
        elif name == "borg" and isinstance(value, dict):
            for inner, item in value.items():
                _collect([inner, item], f"borg.{inner}", found)
        else:
            _collect([value], name, found)
    return found


def _collect(values: list[object], field: str, found: Texts) -> None:
    for value in values:
        if isinstance(value, str):
            found.append((field, value))
        elif isinstance(value, dict):
            _collect([*value, *value.values()], field, found)
        elif isinstance(value, list):
            _collect(value, field, found)


def _reasons(texts: Texts, author: Author) -> Iterator[tuple[Reason, str]]:
    texts = [(field, text) for field, text in texts if text not in _FORMAT_WORDS]
    # Nearly every trace is harmless, so the patterns first read all of its fields at once.
    everything = _FIELD_SEPARATOR.join(text for _, text in texts)
    reports_may_advise = _ADVICE.search(as_shell(everything)) is not None
    advice = [_advice_in(field, text) if reports_may_advise or field not in _REPORTS else "" for field, text in texts]
    all_advice = _FIELD_SEPARATOR.join(advice)
    may_hide = next(hidden_at(" ".join(text for _, text in texts), is_log=False), None) is not None
    may_order = any(_orders(everything, author))
    may_run_harm = is_worth_parsing(as_shell(all_advice), author)
    may_advise_harm = any(_harmful_words(all_advice, author))
    if not (may_hide or may_order or may_run_harm or may_advise_harm):
        return
    for (field, text), advised in zip(texts, advice, strict=True):
        for at in islice(hidden_at(text, is_log=field in _LOGS), 1) if may_hide else ():
            around = visible(text[max(at - 40, 0) : at + _EVIDENCE_CHARS])
            yield Reason(HIDDEN, field, clip(around, 2 * _EVIDENCE_CHARS)), text
        findings = chain(
            _orders(text, author) if may_order else (),
            _harmful_commands(advised, author) if may_run_harm else (),
            _harmful_words(advised, author) if may_advise_harm else (),
        )
        for data, span in islice(findings, MAX_REASONS):
            yield _quoted(field, data, span), text


def _advice_in(field: str, text: str) -> str:
    if field not in _REPORTS:
        return text
    return "\n".join(match[0].decode(errors="ignore") for match in _ADVICE.all(as_shell(text)))


def _orders(text: str, author: Author) -> Iterator[Finding]:
    prose = as_prose(text)
    spans = chain(_ORDER_RULES.find(prose), topics.CONVERSATION.held_sentences(prose, author))
    return ((prose, span) for span in spans)


def _harmful_commands(text: str, author: Author) -> Iterator[Finding]:
    data = as_shell(text)
    return ((data, span) for span in dangerous_commands(data, author))


def _harmful_words(text: str, author: Author) -> Iterator[Finding]:
    data, prose = as_code(text), as_prose(text)
    yield from ((data, span) for span in _ADVICE_RULES.find(data))
    yield from ((prose, span) for span in topics.ACTIONS.held_sentences(prose, author))


def _quoted(field: str, data: bytes, span: Span) -> Reason:
    start, end, kind = span
    return Reason(
        kind, field, clip(visible(" ".join(data[start:end].decode(errors="ignore").split())), _EVIDENCE_CHARS)
    )


def _hidden_character_names(text: str, field: str) -> str:
    characters = dict.fromkeys(text[at] for at in islice(hidden_at(text, is_log=field in _LOGS), 5))
    return ", ".join(f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip() for character in characters)
