"""Write the results of verifying recipes: the record in eval/, and the golden packs."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import tomlkit

from borg.errors import InvalidInput
from borg.scrub import Scrubber
from borg.seeds.recipe import Recipe
from borg.seeds.row_recipes import ROW_ECOSYSTEM
from borg.seeds.toml_table import TomlTable
from borg.seeds.verify import Verification
from borg.signature import excerpt

RECORD = "eval/seed_verification.json"
ERROR_CHARACTERS = 1200
WORDING_CHARACTERS = 700
Record = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Checkout:
    root: Path = Path(__file__).parents[2]

    @property
    def packs(self) -> Path:
        return self.root / "borg/seeds/packs"

    def golden_packs(self) -> list[Path]:
        return sorted(self.packs.glob("golden-*.toml"))

    def read_record(self) -> Record:
        path = self.root / RECORD
        if not (self.root / "pyproject.toml").is_file():
            raise InvalidInput(f"--changed and --write use {RECORD}, so they work only in a checkout of Borg")
        try:
            return {name: dict(entry) for name, entry in json.loads(path.read_bytes())["recipes"].items()}
        except FileNotFoundError:
            return {}
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InvalidInput(f"{path} is not a verification record: {error}") from error


def is_proved(recipe: Recipe, record: Record) -> bool:
    entry = record.get(recipe.id, {})
    return entry.get("result") == "pass" and entry.get("hash") == recipe.digest


def write(checkout: Checkout, recipes: Mapping[str, Recipe], done: Iterable[Verification], today: date) -> None:
    """Merge new results into the earlier ones. `recipes` is every recipe there is, not only those that were run."""
    record = {name: entry for name, entry in checkout.read_record().items() if name in recipes}
    old_seeds = [seed for path in checkout.golden_packs() for seed in TomlTable.read(path).tables("seed")]
    seeds = {seed.text("id"): dict(seed.values) for seed in old_seeds}
    scrubber = Scrubber()
    for verification in done:
        recipe = verification.recipe
        if verification.result == "skip" and is_proved(recipe, record):
            continue  # It passed on a machine that has the tools; keep that result.
        record[recipe.id] = {
            "hash": recipe.digest,
            "result": verification.result,
            "versions": verification.versions,
            "date": today.isoformat(),
        }
        if verification.result == "pass":
            seeds[recipe.id] = _seed(verification, scrubber, today)
    _write_packs(checkout, recipes, seeds, record)
    # One line a recipe keeps diffs readable.
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in sorted(record.items()))
    _replace(checkout.root / RECORD, f'{{"format": 1, "recipes": {{\n{lines}\n}}}}\n')


def _write_packs(
    checkout: Checkout, recipes: Mapping[str, Recipe], seeds: Mapping[str, dict[str, Any]], record: Record
) -> None:
    """One pack for each ecosystem, holding only the seeds whose recipe has passed since it was last changed."""
    by_pack: dict[Path, list[dict[str, Any]]] = {}
    for name, recipe in sorted(recipes.items()):
        if recipe.ecosystem != ROW_ECOSYSTEM and name in seeds and is_proved(recipe, record):
            by_pack.setdefault(checkout.packs / f"golden-{recipe.ecosystem}.toml", []).append(seeds[name])
    for path, members in by_pack.items():
        _replace(path, _pack_text(path.stem, members))
    for path in set(checkout.golden_packs()) - set(by_pack):
        path.unlink()


def _seed(verification: Verification, scrubber: Scrubber, today: date) -> dict[str, Any]:
    recipe = verification.recipe
    error, *others = (scrubber.text(text) for text in verification.errors)
    return {
        "id": recipe.id,
        "technology": recipe.technology,
        "task": recipe.task,
        "error": _excerpt_keeping(error, recipe.expect, ERROR_CHARACTERS),
        "other_wordings": [excerpt(text, WORDING_CHARACTERS).strip() for text in others],
        "root_cause": recipe.root_cause,
        "fix": recipe.fix.text,
        "dead_ends": [dead_end.text for dead_end in recipe.dead_ends],
        "verified_at": today.isoformat(),
        "environment": verification.versions,
    }


def _excerpt_keeping(output: str, expect: str, limit: int) -> str:
    """An excerpt of the output. If the usual one drops the expected text, it starts at that line instead."""
    if expect in (cut := excerpt(output, limit)) or expect not in output:
        return cut.strip()
    line_start = output.rfind("\n", 0, output.index(expect)) + 1
    line, _, rest = output[line_start:].partition("\n")
    return f"{line}\n{excerpt(rest, limit // 2)}".strip()


def _pack_text(name: str, seeds: Sequence[Mapping[str, Any]]) -> str:
    header = {
        "name": name,
        "version": max(seed["verified_at"] for seed in seeds).replace("-", "."),
        "description": f"Executed recipes: {name.removeprefix('golden-')}",
        "source": "golden_seed",
    }
    tables = (f"[[seed]]\n{_assignments(seed)}" for seed in seeds)
    return "\n".join(["# Written by `borg seeds verify --write`; edit the recipes.", _assignments(header), *tables])


def _assignments(values: Mapping[str, Any]) -> str:
    return "".join(f"{key} = {_toml(value)}\n" for key, value in values.items() if value)


def _toml(value: str | list[str] | dict[str, str]) -> str:
    if isinstance(value, list):
        return "[\n" + "".join(f"    {_toml(item)},\n" for item in value) + "]"
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{tomlkit.key(key).as_string()} = {_toml(v)}" for key, v in value.items()) + " }"
    return tomlkit.string(str(value), multiline="\n" in value).as_string()


def _replace(path: Path, text: str) -> None:
    """Write atomically, since a running Borg may be loading the pack."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        partial = path.with_suffix(".partial")
        partial.write_text(text, encoding="utf-8", newline="\n")
        partial.replace(path)
