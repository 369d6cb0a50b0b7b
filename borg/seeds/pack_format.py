"""A pack file, checked and turned into trace-format dicts. Nothing in a pack is ever executed."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import chain
from pathlib import Path
from typing import Any

from borg.seeds.toml_table import TomlTable
from borg.trace.fields import SEED_SOURCES, Outcome

SEED_KEYS = "id technology task error other_wordings root_cause fix dead_ends verify url environment verified_at"
MAX_SEEDS = 10_000
MAX_SEED_CHARACTERS = 32_000
PLACEHOLDER = r"\{\{(\w+)\}\}"


@dataclass(frozen=True)
class Pack:
    name: str
    version: str
    description: str
    source: str
    traces: list[dict[str, Any]]


def parse_pack(path: Path) -> Pack:
    pack = TomlTable.read(path)
    pack.allow_only("name version description source seed template")
    name, version, source = pack.name("name"), pack.text("version"), pack.text("source")
    if source not in SEED_SOURCES:
        raise pack.error(f"'source' must be one of {', '.join(SEED_SOURCES)}")
    released = _date(pack, "version")
    traces = [_trace(seed, source, released) for seed in _seeds(pack)]
    if not traces:
        raise pack.error("holds no [[seed]]")
    most_used, uses = Counter(trace["id"] for trace in traces).most_common(1)[0]
    if uses > 1:
        raise pack.error(f"the id {most_used.removeprefix('seed-')!r} is used {uses} times")
    return Pack(name, version, pack.optional_text("description"), source, traces)


def filled_rows(pack: TomlTable) -> Iterator[tuple[TomlTable, TomlTable]]:
    """Each row of each template, with the seed that it makes."""
    for template in pack.tables("template"):
        for row in template.tables("rows"):
            yield row, _filled(template, row)


def _seeds(pack: TomlTable) -> Iterator[TomlTable]:
    for count, seed in enumerate(chain(pack.tables("seed"), (seed for _, seed in filled_rows(pack))), 1):
        if count > MAX_SEEDS:
            raise pack.error(f"holds more than the limit of {MAX_SEEDS:,} seeds")
        yield seed


def _filled(template: TomlTable, row: TomlTable) -> TomlTable:
    """The template with each {{placeholder}} replaced by the row's value."""
    characters_left = MAX_SEED_CHARACTERS

    def value_of(placeholder: re.Match[str]) -> str:
        nonlocal characters_left
        value = row.text(placeholder[1])
        if (characters_left := characters_left - len(value)) < 0:
            raise row.error(f"longer than the limit of {MAX_SEED_CHARACTERS:,} characters")
        return value

    def fill(value: object) -> object:
        return re.sub(PLACEHOLDER, value_of, value) if isinstance(value, str) else value

    seed = {
        key: [fill(item) for item in value] if isinstance(value, list) else fill(value)
        for key, value in template.values.items()
        if key != "rows"
    }
    # Placeholders stand for names such as PIL and openssl/ssl.h.
    seed["id"] = re.sub(r"[^a-z0-9._+-]", "-", TomlTable(seed, row.where).text("id").lower()).replace("+", "p")
    return TomlTable(seed, row.where)


def _trace(seed: TomlTable, source: str, released: date) -> dict[str, Any]:
    seed.allow_only(SEED_KEYS)
    url = seed.optional_text("url")
    if url and not url.startswith(("https://", "http://")):
        raise seed.error("'url' must start with https:// or http://")
    details: dict[str, Any] = {"environment": seed.mapping("environment"), "references": [url] if url else []}
    created = released
    if source == "golden_seed":
        created = _date(seed, "verified_at")
        details["verified_at"] = created.isoformat()
    trace = {
        "id": f"seed-{seed.name('id')}",
        "task_description": seed.text("task"),
        "outcome": Outcome.SUCCESS,
        "created_at": f"{created.isoformat()}T00:00:00+00:00",
        "source": source,
        "technology": seed.optional_text("technology"),
        "errors_encountered": [seed.text("error"), *seed.texts("other_wordings")],
        "root_cause": seed.text("root_cause"),
        "approach_summary": seed.text("fix"),
        "dead_ends": seed.texts("dead_ends"),
        "verify": seed.optional_text("verify"),
        "borg": details,
    }
    if len(str(trace)) > MAX_SEED_CHARACTERS:
        raise seed.error(f"longer than the limit of {MAX_SEED_CHARACTERS:,} characters")
    return trace


def _date(table: TomlTable, key: str) -> date:
    text = table.text(key)
    try:
        year, month, day = (int(part) for part in re.split(r"[.-]", text)[:3])
        return date(year, month, day)
    except (ValueError, OverflowError) as error:
        raise table.error(f'{key!r} must be a date such as "2026.12.25"') from error
