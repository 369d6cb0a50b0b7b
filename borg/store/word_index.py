"""The index for search by words: FTS5 on SQLite, a GIN index on PostgreSQL.

Writes only queue a trace, and the next search indexes it, so recording and importing do not pay for search.
A key names a trace of either store: twice its number, plus one for a seed.
"""

from collections.abc import Sequence

from borg.store.database import Database, Tier, placeholders

_PHRASES_AT_ONCE = 400


def key_of(tier: Tier, number: int) -> int:
    return 2 * number + (tier is Tier.SYNTHETIC)


def is_seed(key: int) -> bool:
    return key % 2 == 1


def numbers_in(keys: Sequence[int], tier: Tier) -> list[int]:
    return [key // 2 for key in keys if is_seed(key) == (tier is Tier.SYNTHETIC)]


def enqueue(database: Database, tier: Tier, numbers: Sequence[int]) -> None:
    rows = [(key_of(tier, number),) for number in numbers]
    database.run_many("INSERT INTO unindexed (key) VALUES (?) ON CONFLICT DO NOTHING", rows)


def drop(database: Database, tier: Tier, numbers: Sequence[int]) -> None:
    database.run_many("DELETE FROM word_index WHERE rowid = ?", [(key_of(tier, number),) for number in numbers])


def queued(database: Database, limit: int) -> list[int]:
    return [key for (key,) in database.rows("SELECT key FROM unindexed ORDER BY key DESC LIMIT ?", (limit,))]


def queue_length(database: Database) -> int:
    return int(database.value("SELECT count(*) FROM unindexed"))


def fill(database: Database, keys: Sequence[int], tokens: dict[int, str]) -> None:
    """Take these keys off the queue. One without tokens is of a trace that has been deleted since."""
    database.run(f"DELETE FROM word_index WHERE rowid IN ({placeholders(keys)})", keys)
    database.run_many(
        "INSERT INTO word_index (rowid, words) VALUES (?, ?)", [(k, f" {tokens[k]} ") for k in sorted(tokens)]
    )
    database.run(f"DELETE FROM unindexed WHERE key IN ({placeholders(keys)})", keys)


def having(database: Database, phrases: Sequence[Sequence[str]]) -> set[int]:
    """The keys of the traces that have any of the phrases. Tokens hold only letters and digits."""
    found: set[int] = set()
    for at in range(0, len(phrases), _PHRASES_AT_ONCE):
        texts = [" ".join(phrase) for phrase in phrases[at : at + _PHRASES_AT_ONCE]]
        if not database.shared:
            condition, values = "word_index MATCH ?", [" OR ".join(f'"{text}"' for text in texts)]
        else:
            one = "(string_to_array(words, ' ') @> string_to_array(?, ' ') AND strpos(words, ?) > 0)"
            condition = " OR ".join([one] * len(texts))
            values = [value for text in texts for value in (text, f" {text} ")]
        found.update(key for (key,) in database.rows(f"SELECT rowid FROM word_index WHERE {condition}", values))
    return found
