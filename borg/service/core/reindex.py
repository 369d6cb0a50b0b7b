"""Bring a store up to date after new scrub rules, a new signature version or changed seed packs.

Both jobs commit in steps, so one that is cut short is carried on by the next process.
"""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from borg import __version__
from borg.errors import InvalidInput, StorageError
from borg.faults import log_fault, rewrite_faults
from borg.scrub import Scrubber
from borg.seeds.packs import PackFile, enabled_packs, read_pack
from borg.service.core.prepare import prepare, prepare_all
from borg.service.core.screening import is_held, screened_all, without_hold
from borg.signature import SIGNATURE_VERSION
from borg.store import mentions, traces
from borg.store.conversations import drop_episodes
from borg.store.database import Database, Row, Tier
from borg.text import digest
from borg.trace.fields import content_hash, is_seed


def rederive(database: Database, scrubber: Scrubber, home: Path, deadline: float) -> None:
    """Scrub and index every stored trace again if the rules have changed since it was written."""
    rules = f"{scrubber.fingerprint} {SIGNATURE_VERSION}"
    previous = database.setting("rules")
    if previous == rules:
        return
    refuse_newer_signatures(database)
    for tier in Tier:
        done_under, _, last = (database.setting(f"rederived {tier}") or "").rpartition(" ")
        batches = traces.batches(database, tier, int(last) if done_under == rules else 0)
        while _rederive_batch(database, scrubber, rules, tier, batches):
            _check(deadline)
    with database.transaction():
        mentions.rewrite_free_text(database, scrubber.text, logs=True)
    rewrite_faults(home, scrubber.text)
    drop_episodes(home, scrubber.text)
    if previous is not None:
        database.purge()
    with database.transaction():
        database.run("DELETE FROM settings WHERE name LIKE 'rederived %'")
        database.set_setting("rules", rules)


def refuse_newer_signatures(database: Database) -> None:
    """In a rolling upgrade, the older release must neither undo the newer one's index nor add to it."""
    version = (database.setting("rules") or "").rpartition(" ")[2] if database.shared else ""
    if version.isdigit() and int(version) > SIGNATURE_VERSION:
        raise StorageError(f"{database.name} was indexed by a newer release of Borg. Upgrade Borg to use it")


def _rederive_batch(
    database: Database, scrubber: Scrubber, rules: str, tier: Tier, batches: Iterator[list[traces.Stored]]
) -> bool:
    with database.transaction(durable=False):
        batch = next(batches, [])
        for stored in batch:
            entry = prepare(stored.trace, scrubber)
            traces.update(database, stored, entry)
            if entry.trace["id"] != stored.id:
                mentions.rename_trace(database, stored.id, entry.trace["id"])
        if batch:
            database.set_setting(f"rederived {tier}", f"{rules} {batch[-1].number}")
    return bool(batch)


def load_packs(database: Database, scrubber: Scrubber, home: Path, deadline: float) -> None:
    """Make the seed store hold the enabled packs. Ratings are kept apart, by id, and so outlive a replacement."""
    wanted = {pack.name: _by_content(pack) if database.shared else pack for pack in enabled_packs(home)}
    loaded = _loaded(database)
    stale = [name for name in loaded if name not in wanted]
    stale += [name for name, pack in wanted.items() if loaded.get(name) != pack.stamp]
    for name in stale:
        _check(deadline)
        _replace_pack(database, name, wanted.get(name), _entries(wanted.get(name), scrubber, home), scrubber)
    if stale:
        database.index(Tier.SYNTHETIC).compact()


@lru_cache(maxsize=256)
def _by_content(pack: PackFile) -> PackFile:
    """File times differ between machines, which would each reload the others' copy of the same pack."""
    try:
        return replace(pack, stamp=digest(__version__, pack.path.read_bytes().decode("utf-8-sig", "replace")))
    except OSError:
        return pack  # Reading it as a pack reports the fault.


def _loaded(database: Database) -> dict[str, str]:
    stamps: dict[str, str] = json.loads(database.setting("packs") or "{}")
    return stamps


def _entries(pack: PackFile | None, scrubber: Scrubber, home: Path) -> list[traces.Entry]:
    from borg.trace.normalise import normalise

    try:
        seeds = [normalise(seed) for seed in read_pack(pack.path)] if pack else []
    except InvalidInput as error:
        log_fault(home, "seed pack", error)  # One bad pack must not stop lookups.
        return []
    admit = prepare_all if pack and pack.built_in else screened_all
    return admit(list(filter(is_seed, seeds)), scrubber)


def _replace_pack(
    database: Database, name: str, pack: PackFile | None, entries: list[traces.Entry], scrubber: Scrubber
) -> None:
    with database.transaction(durable=False):
        if _loaded(database).get(name) == (pack.stamp if pack else None):
            return  # Another process has just done it.
        old = database.rows("SELECT number, id, status, stale, content_hash FROM seed_traces WHERE pack = ?", (name,))
        traces.delete(database, Tier.SYNTHETIC, [number for number, *_ in old])
        taken = traces.by_ids(database, [entry.trace["id"] for entry in entries])
        new = [e for e in entries if e.trace["id"] not in taken and not traces.is_forgotten(database, e)]
        traces.insert(database, new, "imported", pack=name)
        _carry_over(database, old, new, scrubber)
        stamps = {other: stamp for other, stamp in _loaded(database).items() if other != name}
        database.set_setting("packs", json.dumps(stamps | ({name: pack.stamp} if pack else {})))


def _carry_over(database: Database, old: Sequence[Row], new: list[traces.Entry], scrubber: Scrubber) -> None:
    """A seed stays retired or stale by its id, and stays approved while its text is the same."""
    held = {entry.trace["id"]: entry for entry in new if is_held(entry)}
    states = []
    for _, seed_id, status, stale, known_hash in old:
        if status == "held":
            continue
        if entry := held.get(seed_id):
            if content_hash(entry.trace) != known_hash:
                continue
            stored = traces.by_ids(database, [seed_id])[seed_id]
            traces.update(database, stored, prepare(without_hold(stored.trace), scrubber))
        if entry or status != "active" or stale:
            states.append((status, stale, seed_id))
    database.run_many("UPDATE seed_traces SET status = ?, stale = ? WHERE id = ?", states)


def _check(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise StorageError("the store is being brought up to date; `borg doctor` finishes that now")
