"""Two traces can match one log and yet have different causes, when the log does not say which it is."""

from borg.match import model
from borg.match.concepts import concepts_in
from borg.match.judge import judge
from borg.match.remedies import same_fix
from borg.match.weighted import Candidate, notes_of
from borg.signature import Signature
from borg.signature.grades import WARNING
from borg.text import clip

MIN_CAUSE_CONCEPTS = 3  # A shorter cause says too little to be called another one.
MAX_SHARED_CAUSE = 0.25


def _state_other_causes(one: Candidate, other: Candidate) -> bool:
    """Words of the error itself are left out: any two causes of one error repeat them."""
    in_error = concepts_in(one.signature.terms + other.signature.terms)
    causes = [concepts_in(notes_of(trace).cause) - in_error for trace in (one, other)]
    if min(map(len, causes)) < MIN_CAUSE_CONCEPTS:
        return False
    weights = model.shipped().rarity.of_concepts
    return weights.total(causes[0] & causes[1]) < MAX_SHARED_CAUSE * min(map(weights.total, causes))


def _are_other_errors(one: Candidate, other: Candidate) -> bool:
    """Whether the two stored logs, which may say more than the query, would not match each other."""
    return not any(judge(a.signature, [b], matches_only=True)[0].match for a, b in ((one, other), (other, one)))


def are_rivals(one: Candidate, other: Candidate) -> bool:
    """Whether the two have different causes, so that what fixed or failed for one says nothing of the other."""
    return (_state_other_causes(one, other) or _are_other_errors(one, other)) and not same_fix(one.fix, other.fix)


def _identities(signature: Signature) -> set[str]:
    return {message.identity() for message in signature.messages}


def how_to_tell(query: Signature, trace: Candidate, rival: Candidate) -> str:
    """What would show that the cause is this trace's: a line that only its log has, or else the cause itself."""
    elsewhere = _identities(query) | _identities(rival.signature)
    known = {*query.terms, *rival.signature.terms}
    opening = "your text fits another stored cause too"
    if not known.issuperset(trace.signature.terms):
        for message in trace.signature.messages:
            if message.grade >= WARNING and message.identity() not in elsewhere:
                return f'{opening}; it is this one if the full log says "{clip(message.tokens, 120)}"'
    if trace.root_cause:
        return f"{opening}; check first that this holds: {clip(trace.root_cause, 160)}"
    return f"{opening}; compare the two with borg_get"
