"""Sets a query beside one trace: which of their messages correspond, and how those differ."""

from borg.match.alignment import counterpart
from borg.match.coverage import SPECIFIC_WEIGHT, Coverage
from borg.match.difference import Difference, compare
from borg.match.rarity import Rarity
from borg.match.weighted import MAIN, Candidate, WeightedMessage, notes_of, weighted
from borg.signature import Signature

MAX_ALIGNED = 3
NEAR_LINES = 5  # lines of the query further than this from the aligned one may be about something else
MIN_SHARE_TO_ALIGN = 0.15


class Comparison:
    """What every measure starts from. Both sides must have at least one message."""

    def __init__(self, query: Signature, candidate: Candidate, rarity: Rarity) -> None:
        self.rarity = rarity
        self.query, self.trace = weighted(query, rarity), weighted(candidate.signature, rarity)
        self.notes = notes_of(candidate)
        self.known = self.trace.stems | self.notes.stems | self.notes.task  # every stem that the trace has anywhere

        self.stored = [Coverage(message, self.query) for message in self.trace.messages]
        self.main = [one for one in self.stored if one.message.importance > MAIN]
        self.key = max(self.stored, key=self._how_telling) if len(self.stored) > 1 else self.stored[0]
        self.differences = self._align()
        self.best = self.differences[0]
        around = (message for message in self.query.messages if abs(message.line - self.best.asked.line) <= NEAR_LINES)
        self.near = [Coverage(message, self.trace) for message in around]
        self.asked_main = [one.message for one in self.near if one.message.importance > MAIN] or [self.best.asked]

    def _how_telling(self, stored: Coverage) -> float:
        """The trace's key message is specific, and the one whose words its cause and fix repeat."""
        message, noted_stems = stored.message, self.notes.stems
        noted = {
            token: weight
            for token, weight, stems in zip(message.tokens, message.weights, message.parts, strict=True)
            if weight > 0.25 and stems and noted_stems.issuperset(stems)
        }
        return stored.size / 2 + message.importance * min(sum(noted.values()), SPECIFIC_WEIGHT)

    def _how_well_repeated(self, stored: Coverage) -> float:
        # A message with its value swapped must not lose to an intact banner, so half of it counts as all.
        held = min(stored.share, 0.5) * (2 if stored is self.key else 1)
        return stored.message.importance * held * (20 + stored.held_weight)  # the weight only settles near ties

    def _align(self) -> list[Difference]:
        """The stored message that the query repeats best, then the next best and the trace's first one."""
        best, *others = sorted(self.stored, key=self._how_well_repeated, reverse=True)
        chosen = [best]
        for place, stored in enumerate(others, 1):
            matters = stored is self.stored[0] or (place < MAX_ALIGNED and stored.message.importance > MAIN)
            if matters and stored.share > MIN_SHARE_TO_ALIGN:
                chosen.append(stored)
        return [compare(one.message, counterpart(one.message, self.query), self.trace, self.query) for one in chosen]

    def new_in_query(self, message: WeightedMessage) -> float:
        """The weight of the plain words in a message of the query that the trace has nowhere."""
        return self.rarity.total(message.word_stems - self.known)

    def lacking_in_query(self, message: WeightedMessage) -> float:
        """The weight of the plain words in a stored message that the query has nowhere."""
        return self.rarity.total(message.word_stems - self.query.stems)
