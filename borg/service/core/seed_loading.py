"""Make the seed store hold the enabled packs."""

import json
from collections.abc import Sequence
from pathlib import Path

from borg.errors import InvalidInput
from borg.faults import log_fault
from borg.scrub import Scrubber
from borg.seeds.packs import LOADED_PACKS_SETTING, PackFile, enabled_packs, read_pack
from borg.service.core import reindex
from borg.service.core.prepare import prepare, prepare_all
from borg.service.core.screening import is_held, screen_and_prepare_all, without_hold
from borg.store import queries, tombstones, traces
from borg.store.database import Database, Tier
from borg.store.traces import Entry, Stored
from borg.trace.fields import Origin, Status, content_hash, is_seed


def load_packs(database: Database, home: Path) -> None:
    """Each pack is replaced in a transaction of its own. Ratings are kept by id, and so outlive a replacement."""
    wanted = {pack.name: pack for pack in enabled_packs(home)}
    loaded = _loaded_stamps(database)
    changed = [name for name in loaded if name not in wanted]
    changed += [name for name, pack in wanted.items() if loaded.get(name) != pack.stamp]
    if reindex.is_newer(database):  # Two releases that share a home must not keep replacing each other's packs.
        changed = [name for name in changed if name in wanted and not wanted[name].built_in]
    if changed:
        scrubber = Scrubber()
        for name in changed:
            pack = wanted.get(name)
            _replace_pack(database, name, pack, _entries(pack, scrubber, home) if pack else [], scrubber)
        database.index(Tier.SYNTHETIC).compact()
    if database.setting(LOADED_PACKS_SETTING) is None:
        _save_stamps(database, {})


def _loaded_stamps(database: Database) -> dict[str, str]:
    stamps: dict[str, str] = json.loads(database.setting(LOADED_PACKS_SETTING) or "{}")
    return stamps


def _save_stamps(database: Database, stamps: dict[str, str]) -> None:
    database.set_setting(LOADED_PACKS_SETTING, json.dumps(stamps))


def _entries(pack: PackFile, scrubber: Scrubber, home: Path) -> list[Entry]:
    from borg.trace.normalise import normalise

    try:
        seeds = [seed for seed in map(normalise, read_pack(pack.path)) if is_seed(seed)]
    except InvalidInput as error:
        log_fault(home, "seed pack", error)  # One bad pack must not stop lookups.
        return []
    return prepare_all(seeds, scrubber) if pack.built_in else screen_and_prepare_all(seeds, scrubber)


def _replace_pack(
    database: Database, name: str, pack: PackFile | None, entries: list[Entry], scrubber: Scrubber
) -> None:
    """With no `pack`, the seeds under this name are only removed."""
    with database.transaction(durable=False):
        stamps = _loaded_stamps(database)
        if stamps.pop(name, None) == (pack.stamp if pack else None):
            return  # Another process has just done it.
        old = queries.in_pack(database, name)
        traces.delete(database, Tier.SYNTHETIC, [stored.number for stored in old])
        taken = traces.by_ids(database, [entry.trace["id"] for entry in entries])
        new = [
            entry
            for entry in entries
            if entry.trace["id"] not in taken and not tombstones.is_forgotten(database, entry.trace["id"], entry.keys)
        ]
        traces.insert(database, new, Origin.IMPORTED, pack=name)
        _carry_over_status(database, old, new, scrubber)
        _save_stamps(database, stamps | ({name: pack.stamp} if pack else {}))


def _carry_over_status(database: Database, old: Sequence[Stored], new: list[Entry], scrubber: Scrubber) -> None:
    """A seed stays retired or stale by its id, and stays approved for as long as its text is the same."""
    held_again = {entry.trace["id"]: content_hash(entry.trace) for entry in new if is_held(entry)}
    for before in old:
        if before.status == Status.HELD or held_again.get(before.id, before.content_hash) != before.content_hash:
            continue
        has_state = before.id in held_again or before.status != Status.ACTIVE or before.stale
        if has_state and (now := traces.by_id(database, before.id)) and now.tier is Tier.SYNTHETIC:
            if before.id in held_again:
                traces.update(database, now, prepare(without_hold(now.trace), scrubber))
            traces.set_status(database, now, before.status)
            traces.set_stale(database, now, before.stale)
