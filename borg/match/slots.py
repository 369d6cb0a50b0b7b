"""What it means when two messages have one wording and another value in the same place."""

from dataclasses import dataclass

from borg.match.weighted import WeightedMessage, WeightedSignature
from borg.signature.patterns import regex
from borg.signature.tokens import Kind
from borg.signature.words import parts, word_set

DEPENDENCY, API, OWN, CROSSED = "dependency", "api", "own", "crossed"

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


@dataclass
class Swap:
    """One value in place of another."""

    stored: str
    asked: str
    kind: str
    context: str  # one of the four above, or ""; CROSSED is "int to str" against "str to int"
    is_name: bool = True  # as against a plain word
    only_stored: tuple[str, ...] = ()  # the stems of `stored` that the query has nowhere
    likeness: float = 0.0  # the share of their stems that the two values have in common

    @property
    def decides(self) -> bool:
        """Whether this difference alone makes it another problem, whatever the model says."""
        if self.context == DEPENDENCY:
            return self.likeness < NEARLY_THE_SAME
        if self.kind == Kind.QUOTED and all(
            regex(ONE_CHARACTER).fullmatch(value) for value in (self.stored, self.asked)
        ):
            return not (self.stored + self.asked).isalnum()  # 'x' and 'y' are the user's variables
        return self.context == CROSSED or self.kind == Kind.CODE


def context_of(message: WeightedMessage, n: int) -> str:
    """What the words around a token say that it is."""
    before, after = message.forms[max(n - 5, 0) : n], message.forms[n + 1 : n + 5]
    if message.kinds[n] == Kind.CODE:
        return API
    if regex(AROUND_DEPENDENCY).search(" ".join([*before, "_", *after])):
        is_own = not (OWN_WORDS - {"name", "file"}).isdisjoint(before[-1:] + after[:1])  # could not find table _
        return OWN if is_own else DEPENDENCY
    if n == 0 and message.tokens[1:2] and message.tokens[1].istitle():
        return OWN  # the program that speaks: "backup.service: Failed to ..."
    for word in (*before[:-3:-1], *after[:1]):
        if word in OWN_WORDS:
            return OWN
        if word in API_WORDS:
            return API
    return ""


def swap_at(stored: WeightedMessage, i: int, asked: WeightedMessage, j: int, query: WeightedSignature) -> Swap:
    ours, theirs = (
        {part for part in parts(token) if not part.isdigit()} for token in (stored.tokens[i], asked.tokens[j])
    )
    kinds = stored.kinds[i] + asked.kinds[j]
    return Swap(
        stored=stored.tokens[i],
        asked=asked.tokens[j],
        kind=kinds[0] if kinds[0] == kinds[1] or Kind.CODE not in kinds else Kind.WORD,
        context=context_of(stored, i),
        is_name=kinds != Kind.WORD * 2 or min(stored.weights[i], asked.weights[j]) >= 0.9,
        only_stored=tuple(sorted(ours - query.stems)),
        likeness=0.0 if ours == theirs and len(ours) < 2 else len(ours & theirs) / len(ours | theirs),
    )
