"""Whether two texts describe the same remedy, such as one trace's fix and another's dead end.

Commands and prose are brought to one form, which must then be equal: one word more can be the whole fix, and calling
a good fix a dead end is the worse mistake.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from borg.match.actions import attempts_in, ways_of
from borg.signature.words import stem
from borg.trace.fields import Outcome, TraceLike, fix_of

_FILLER = (
    "a again an and at by command directory execute export file flag folder for in instead "
    "it its just library module my of on option our package pass plain ran run set setting simply that "
    "the then this to try use using version via with your &&"
)
_VERBS = (
    "install | reinstall | upgrade update | downgrade | pin | increase raise bump | decrease lower reduce | "
    "delete remove uninstall | clear clean purge flush wipe | restart reboot | enable | disable | add | rebuild | "
    "create | kill"
)
_INSTALLERS = r"uv pip|pip|uv|poetry|conda|npm|yarn|pnpm|apt(?:-get)?|brew|gem|cargo"
_PIP_LAUNCHER = r"\bpython[\d.]* -m (?=pip\b)|(?<=\bpip)3\b"
_REWRITES = (
    (r"\brm(?: -[rRf]+)*(?= )", "delete"),
    (r"^cp ", "copy "),
    (r"^mv ", "move "),
    (r"\b(?:systemctl|brew services) (?=restart)", ""),
    (r"\b(?:turn|switch)\w* off\b", "disable"),
    (r"\b(?:turn|switch)\w* on\b", "enable"),
    (r"\bre-(?=[a-z])", "re"),
    (r"\benv(?:ironment)? var(?:iable)?\b", ""),
    (r"\binstall((?: [^\s&;]+)*?)(?: -U| --upgrade|@latest)(?!\S)", r"upgrade\1"),
    (r"\b(?:install|upgrad|updat|us|mov)\w*((?: [^\s&;]+)??)(?: to)?(?: the)? (?:latest|newest)\b", r"upgrade\1"),
    (r"(\d[\w.]*) or (?:later|newer|above|higher)\b", r">=\1"),
    (r"\b(?:below|under) (?=\d)", "<"),
)
# numpy<2 is two tokens, and so are a=1, react@18 and protobuf==3.20; `<` and `>=` stay with their number.
_TOKEN = r"""[<>!~]=?\s?\d[^\s,`'"]*|(?:[^\s,`'"()=<>@]|(?<!\w)@)+|[<>]+"""
_PLACE = r"\s(?:in|inside|before)\s(?!.*(?:\b(?:and|then|not|with|without|to)\b|&&|[,;]))"
_FLAG = r"--?[A-Za-z]"
_ORDER_MATTERS = r"\d|\b(?:from|not|but|without)\b"  # Otherwise "install a b" is "install b a".
_AMOUNT = r"\s(?:to|by) \d\S*(?: \w+)?$"


class Remedy(NamedTuple):
    verbs: tuple[str, ...]
    things: tuple[str, ...]  # In order: "replace A with B" is not "replace B with A".
    flags: frozenset[str]
    installers: frozenset[str]  # Prose often names none.
    details: frozenset[str]  # Where, how much, with sudo or through which pip.

    def is_like(self, other: "Remedy") -> bool:
        """The same but for details."""
        installers_agree = self.installers == other.installers or not (self.installers and other.installers)
        action = (self.verbs, self.things, self.flags)
        return any(action) and action == (other.verbs, other.things, other.flags) and installers_agree

    def is_same(self, other: "Remedy") -> bool:
        return self.is_like(other) and self.details == other.details


def same_remedy(fix: str, attempt: str) -> bool:
    """True if the attempt, which may end with why it failed, tried every way that the fix offers."""
    ways = remedies_of(fix)
    return bool(ways) and all(any(way.is_same(tried) for tried in tried_in(attempt)) for way in ways)


def same_fix(one: str, other: str) -> bool:
    """True if two fixes have a way in common, of which one may say more."""
    pairs = ((a, b) for a in remedies_of(one) for b in remedies_of(other))
    return any(a.is_like(b) and (a.details <= b.details or b.details <= a.details) for a, b in pairs)


def lists_as_failed(trace: TraceLike, fix: str) -> bool:
    dead_ends = trace.get("dead_ends", ())
    if trace["outcome"] == Outcome.FAILURE:
        return any(same_remedy(fix, attempt) for attempt in (*dead_ends, fix_of(trace)))
    # "X fails while the server runs" beside the fix X is a caution, not a verdict on X.
    return any(same_remedy(fix, attempt) and not same_remedy(fix_of(trace), attempt) for attempt in dead_ends)


@lru_cache(maxsize=512)
def remedies_of(fix: str) -> tuple[Remedy, ...]:
    return tuple(map(read_remedy, ways_of(fix)))


@lru_cache(maxsize=512)
def tried_in(dead_end: str) -> tuple[Remedy, ...]:
    return (*map(read_remedy, attempts_in(dead_end)), *remedies_of(dead_end))


def words_in(text: str, *, stemmed: bool = True) -> list[str]:
    tokens = (re.sub(r"\s|(?<=\w)[.:;!/]+$|^\./", "", token) for token in re.findall(_TOKEN, text))
    words = [token if token.startswith("-") else token.casefold() for token in tokens]
    return [_stem(word) if stemmed else word for word in words if _stem(word) not in _filler()]


def read_remedy(text: str) -> Remedy:
    text = text.strip().removesuffix(".")
    if "\n" in text or len(text) > 1000:  # In a patch or a script, every sign counts.
        return Remedy((), (" ".join(text.split()),), frozenset(), frozenset(), frozenset())
    text = (text[:1].lower() + text[1:]).replace("`", "").removeprefix("$ ")
    text, launchers = _without_launchers(text)
    text, installers = _without_installers(text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    text, details = _without_detail(text)
    verbs = [_verbs()[word] for word in words_in(text) if word in _verbs()]
    words = words_in(text, stemmed=verbs != ["install"])  # `request` and `requests` are two packages.
    flags = {word for word in words if re.match(_FLAG, word)}
    things = [word for word in words if word not in flags and not {word, _stem(word)} & _verbs().keys()]
    verbs = _simplest_verbs(verbs, things)
    if verbs in (["install"], ["upgrade"], ["delete"]) and not re.search(_ORDER_MATTERS, text):
        things.sort()
    if installers:
        flags.discard("-y")
    return Remedy(tuple(verbs), tuple(things), frozenset(flags), frozenset(installers), frozenset(launchers | details))


def _without_launchers(text: str) -> tuple[str, set[str]]:
    """The text without `sudo` and the choice of pip, and those."""
    launcher = rf"\bsudo\b|{_PIP_LAUNCHER}"
    return re.sub(launcher, "", text), {found.strip() for found in re.findall(launcher, text)}


def _without_installers(text: str) -> tuple[str, set[str]]:
    """Makes "install x" of both `npm i x` and "install x with npm", and gives the installers apart."""
    in_command = rf"\b({_INSTALLERS}) (?:(?:i|add|install)\b|(?=uninstall|remove|upgrade|update))"
    in_prose = rf"\b(?:with|using|via) ({_INSTALLERS})\s*$"
    installers = {name.removesuffix("-get") for name in re.findall(in_command, text) + re.findall(in_prose, text)}
    text = re.sub(in_command, lambda found: "" if found[0].endswith(" ") else "install", re.sub(in_prose, "", text))
    return text, installers


def _simplest_verbs(verbs: list[str], things: list[str]) -> list[str]:
    names_a_version = any(re.match(r"[<>!~=]*\d", thing) for thing in things)
    if names_a_version and verbs in (["pin"], ["upgrade"], ["downgrade"]):
        return ["install"]  # The version says in which direction.
    return ["delete", "install"] if verbs == ["delete", "reinstall"] else verbs


def _without_detail(text: str) -> tuple[str, set[str]]:
    """In "run it in the venv" the place is the remedy; in "set x=1 in db.py" it is a detail."""
    verbs = {_verbs().get(word) for word in words_in(text)} - {None}
    end = len(text)
    if place := re.search(_PLACE, text):
        is_change = verbs or re.match(r"(?:set|export|replac)|\S+=", text) or "before" in place[0]
        if is_change and len(words_in(text[: place.start()])) > 1:
            end = place.start()
    if verbs & {"increase", "decrease"} and (amount := re.search(_AMOUNT, text[:end])):
        end = amount.start()
    return text[:end], set(words_in(text[end:]))


@cache
def _filler() -> frozenset[str]:
    return frozenset(map(_stem, _FILLER.split()))


@cache
def _verbs() -> dict[str, str]:
    return {_stem(verb): group.split()[0] for group in _VERBS.split("|") for verb in group.split()}


def _stem(word: str) -> str:
    """A name with a digit or a sign in it is left whole."""
    return stem(word) if word.isalpha() else word
