"""Search by meaning: keep a vector for each trace, find the nearest, and merge that ranking with the word search's."""

import time
from collections.abc import Callable, Collection, Sequence

from borg.search.encoder import Encoder
from borg.search.engine import load
from borg.store import semantic_index
from borg.store.database import Database
from borg.store.traces import Stored
from borg.trace.fields import fix_of

# With the default model, "disk full" is about 0.3 from a terse trace of ENOSPC, and unrelated text stays under 0.2.
MIN_SIMILARITY = 0.25
_MAX_FIELD_CHARS = 400
_BATCH = 16
_FUSION_CONSTANT = 60  # The usual one. A larger one narrows the lead of the first places.

Progress = Callable[[int, int], None]  # Takes the traces done and their total.


def text_of(stored: Stored) -> str:
    """What is encoded of a trace. The encoder reads only the start of a long text, so the error and cause lead."""
    trace = stored.trace
    fields = [stored.headline, trace.get("root_cause", ""), trace["task_description"], fix_of(trace)]
    return "\n".join(field[:_MAX_FIELD_CHARS] for field in dict.fromkeys(fields) if field)


def index_missing(database: Database, encoder: Encoder, seconds: float, progress: Progress) -> int:
    """Encode the traces that have no vector yet, for up to about this long. Returns how many are left."""
    deadline = time.monotonic() + seconds
    keys = semantic_index.missing(database, encoder.fingerprint)
    for start in range(0, len(keys), _BATCH):
        if time.monotonic() >= deadline:
            return len(keys) - start
        progress(start, len(keys))
        _index(database, encoder, keys[start : start + _BATCH])
    return 0


def nearest(database: Database, encoder: Encoder, text: str, among: Collection[int], limit: int) -> list[int]:
    """The keys of the traces that are close to the text in meaning, closest first."""
    found = semantic_index.nearest(database, encoder.fingerprint, encoder.encode(text), among, limit)
    return [key for key, similarity in found.items() if similarity >= MIN_SIMILARITY]


def fuse(*rankings: Sequence[int]) -> list[int]:
    """Reciprocal rank fusion, which needs no common scale for the rankings' scores. Ties go to the first ranking."""
    scores: dict[int, float] = {}
    for ranking in rankings:
        for rank, key in enumerate(ranking, 1):
            scores[key] = scores.get(key, 0.0) + 1 / (_FUSION_CONSTANT + rank)
    return sorted(scores, key=lambda key: -scores[key])


def _index(database: Database, encoder: Encoder, keys: Sequence[int]) -> None:
    # Encoding is slow, so it is done before the write lock is taken.
    texts = _texts(database, keys)
    vectors = {key: encoder.encode(text) for key, text in texts.items()}
    with database.transaction(durable=False):
        # A trace that was edited or forgotten in the meantime must not get the vector of its old text.
        unchanged = [key for key, text in _texts(database, keys).items() if text == texts.get(key)]
        semantic_index.add(database, encoder.fingerprint, {key: vectors[key] for key in unchanged})


def _texts(database: Database, keys: Sequence[int]) -> dict[int, str]:
    return {key: text_of(stored) for key, stored in load(database, keys).items()}
