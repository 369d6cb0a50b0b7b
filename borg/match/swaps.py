"""What it means when two messages have one wording and another value in the same place."""

from enum import Enum, auto
from typing import NamedTuple

from borg.match.weighted import WeightedMessage, WeightedSignature
from borg.signature.patterns import regex
from borg.signature.tokens import Kind
from borg.signature.words import parts, word_set


class Slot(Enum):
    """What the words around a value say that it is."""

    DEPENDENCY = auto()  # the thing to install, upgrade or look up: No module named _
    OWN_NAME = auto()  # something that the user named: table _ does not exist
    EXCHANGED = auto()  # one of two words that changed places
    UNKNOWN = auto()


# The words around a slot (written _) that make its value the thing to install, upgrade or look up.
AROUND_DEPENDENCY = r"""
    (?:module\ named | (?:find|resolve|load|locate)\ (?:module|package|crate|gem|library|plugin|preset|name)
      | import\ name(?:\ \S+\ from)? | not\ (?:resolve|find|found|loaded) | resolve\ import | load\ such\ file
      | shared\ librar(?:y|ies) | undefined\ (?:reference\ to|symbol) | distribution\ found\ for | no\ package
      | satisfies\ the\ requirement | classnotfoundexception | noclassdeffounderror | for\ kind | unable\ to\ find
      | no\ such\ module | open\ include\ file | unrecognized\ arguments
      | unexpected\ keyword\ argument | (?:module\ \S+|nonetype\ object)\ has\ no\ attribute
      | (?:undefined|null)\ reading)\ _
  | _\ (?:command\ not\ found | not\ found$ | is\ not\ (?:recognized|installed|defined) | executable\ file\ not
      | can\ not\ open\ shared | object\ is\ not)
  | module\ _\ has\ no | fatal\ error\ _\ no\ such
"""
API_WORDS = word_set("""
    module package library crate gem plugin attribute symbol import class type function method argument keyword option
    flag extension version feature command header trait export member property constant driver dialect engine encoding
    codec algorithm protocol kind object operator parameter syntax rule backend platform directive
""")
OWN_WORDS = word_set("""
    table column relation database user role key field task project branch repository container pod service host name
    file directory folder path index constraint bucket variable target thread job release resource deployment image
    volume network secret id app application test record topic queue model entity component bean schema url address ref
    namespace context alias
""")
ONE_CHARACTER = r". | \W\W | \\x\w\w"
NEARLY_THE_SAME = 0.6  # rollup-linux-x64-gnu and rollup-linux-arm64-gnu


class Swap(NamedTuple):
    """One value in place of another."""

    stored: str
    asked: str
    kind: str
    slot: Slot
    is_name: bool = True  # as against a plain word
    only_stored: tuple[str, ...] = ()  # the stems of `stored` that the query has nowhere
    likeness: float = 0.0  # the share of their stems that the two values have in common

    @property
    def decides(self) -> bool:
        """Whether this difference alone makes it another problem, whatever the model says."""
        if self.slot is Slot.DEPENDENCY:
            return self.likeness < NEARLY_THE_SAME
        values = (self.stored, self.asked)
        if self.kind == Kind.QUOTED and all(regex(ONE_CHARACTER).fullmatch(value) for value in values):
            return not "".join(values).isalnum()  # 'x' and 'y' are the user's variables
        return self.slot is Slot.EXCHANGED or self.kind == Kind.CODE


def slot_at(message: WeightedMessage, n: int) -> Slot:
    if message.kinds[n] == Kind.CODE:
        return Slot.UNKNOWN
    before = [token.lower() for token in message.tokens[max(n - 5, 0) : n]]
    after = [token.lower() for token in message.tokens[n + 1 : n + 5]]
    if regex(AROUND_DEPENDENCY).search(" ".join([*before, "_", *after])):
        is_own = not (OWN_WORDS - {"name", "file"}).isdisjoint(before[-1:] + after[:1])  # could not find table _
        return Slot.OWN_NAME if is_own else Slot.DEPENDENCY
    if Kind.QUOTED * 2 in message.kinds[max(n - 1, 0) : n + 2]:
        return Slot.OWN_NAME  # a list of what the tool found in the project: ['assets', 'cli']
    if n == 0 and message.tokens[1:2] and message.tokens[1].istitle():
        return Slot.OWN_NAME  # the program that speaks: "backup.service: Failed to ..."
    nearest_first = (*reversed(before[-2:]), *after[:1])
    noun = next((word for word in nearest_first if word in OWN_WORDS or word in API_WORDS), "")
    return Slot.OWN_NAME if noun in OWN_WORDS else Slot.UNKNOWN


def _stems_without_digits(token: str) -> set[str]:
    return {stem for stem in parts(token) if not stem.isdigit()}


def swap_at(stored: WeightedMessage, i: int, asked: WeightedMessage, j: int, query: WeightedSignature) -> Swap:
    """Token `j` of the query's message in place of token `i` of the stored one."""
    ours, theirs = _stems_without_digits(stored.tokens[i]), _stems_without_digits(asked.tokens[j])
    kinds = stored.kinds[i] + asked.kinds[j]
    is_one_stem = ours == theirs and len(ours) < 2  # 'request' and 'requests'
    return Swap(
        stored=stored.tokens[i],
        asked=asked.tokens[j],
        kind=Kind.WORD if kinds.count(Kind.CODE) == 1 else kinds[0],  # Only two codes contradict each other.
        slot=slot_at(stored, i),
        is_name=kinds != Kind.WORD * 2 or min(stored.weights[i], asked.weights[j]) >= 0.9,
        only_stored=tuple(sorted(ours - query.stems)),
        likeness=0.0 if is_one_stem else len(ours & theirs) / len(ours | theirs),
    )
