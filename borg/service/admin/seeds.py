"""Managing seed packs, and verifying recipes. `verify_recipes` is the only way by which a recipe is executed."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import tomlkit

from borg.config import open_private, prepare_home
from borg.errors import InvalidInput, NotFound
from borg.seeds import golden
from borg.seeds.pack_format import Pack, parse_pack
from borg.seeds.packs import PackFile, all_packs, disabled_marker, user_folder
from borg.seeds.recipe import Recipe, built_in_recipes, read_recipe
from borg.seeds.row_recipes import row_recipes
from borg.seeds.toml_table import TomlTable
from borg.seeds.verify import Verification, verify
from borg.service.core.workspace import Workspace

# Run by every `--changed`: quick, offline, and needing only Python, git, a C compiler and Node.
SAMPLE = (
    "git-unrelated-histories",
    "ld-libm-missing-or-before-objects",
    "node-esm-dirname-not-defined",
    "py-310-collections-abc",
    "py-relative-import-no-parent",
)


@dataclass(frozen=True)
class PackStatus:
    name: str
    built_in: bool
    enabled: bool
    path: str
    version: str = ""
    source: str = ""
    description: str = ""
    seeds: int = 0
    problem: str = ""  # why the pack cannot be loaded


def list_packs(workspace: Workspace) -> list[PackStatus]:
    return [_status(workspace, file) for file in all_packs(workspace.home)]


def add_pack(workspace: Workspace, path: Path) -> PackStatus:
    """Keep a scrubbed copy of the pack in the home, replacing the user's earlier pack of that name."""
    pack = parse_pack(path)
    if pack.source == "golden_seed":
        raise InvalidInput(f'{path}: only `borg seeds verify` makes golden seeds; set source = "curated"')
    _refuse_clashes(workspace, pack, path)
    scrubbed = tomlkit.dumps(workspace.scrubber.value(TomlTable.read(path).values))
    folder = _prepared_folder(workspace)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        copy = Path(scratch, "pack.toml")
        with open(copy, "w", encoding="utf-8", newline="\n", opener=open_private) as file:
            file.write(scrubbed)
        try:
            parse_pack(copy)
        except InvalidInput as error:
            fault = str(error).removeprefix(f"{copy}: ")
            raise InvalidInput(f"{path}: no longer valid once its secrets are removed: {fault}") from error
        copy.replace(folder / f"{pack.name}.toml")
    return _status(workspace, _find(workspace, pack.name))


def set_enabled(workspace: Workspace, name: str, enabled: bool) -> PackStatus:
    """The store follows at the next lookup. Ratings of a disabled pack's seeds are kept."""
    file = _find(workspace, name)
    marker = disabled_marker(workspace.home, name)
    if enabled:
        marker.unlink(missing_ok=True)
    else:
        _prepared_folder(workspace)
        marker.touch(0o600)
    return _status(workspace, file)


def verify_recipes(
    names: Sequence[str] = (), *, changed: bool = False, write: bool = False, cache: Path | None = None
) -> Iterator[Verification]:
    """Execute the recipes named by id, ecosystem or file; with no name, all. `write` also saves a run cut short."""
    checkout = golden.Checkout()
    record = checkout.read_record() if changed or write else {}
    known = all_recipes()
    chosen = {(recipe.id, recipe.digest): recipe for name in names or known for recipe in _named(name, known)}.values()
    if write and (strangers := [recipe.id for recipe in chosen if known.get(recipe.id) != recipe]):
        raise InvalidInput(f"--write takes only recipes in borg/seeds/recipes, and {strangers[0]} is not one")
    done = []
    try:
        for recipe in chosen:
            if not changed or recipe.id in SAMPLE or not golden.is_proved(recipe, record):
                done.append(verify(recipe, cache))
                yield done[-1]
    finally:
        if write:
            golden.write(checkout, all_recipes(), done, datetime.now(UTC).date())


def all_recipes() -> dict[str, Recipe]:
    recipes: dict[str, Recipe] = {}
    for recipe in (*built_in_recipes(), *row_recipes()):
        if recipes.setdefault(recipe.id, recipe) is not recipe:
            raise InvalidInput(f"two recipes have the id {recipe.id!r}")
    return recipes


def _named(name: str, known: dict[str, Recipe]) -> list[Recipe]:
    if found := [recipe for recipe in known.values() if name in (recipe.ecosystem, recipe.id, f"seed-{recipe.id}")]:
        return found
    if name.endswith(".toml"):
        return [read_recipe(Path(name))]
    ecosystems = ", ".join(sorted({recipe.ecosystem for recipe in known.values()}))
    raise NotFound(f"{name!r} is not a recipe's id, a .toml file or one of {ecosystems}")


def _refuse_clashes(workspace: Workspace, pack: Pack, path: Path) -> None:
    ids = {trace["id"] for trace in pack.traces}
    for other in all_packs(workspace.home):
        if other.name == pack.name:
            if other.built_in:
                raise InvalidInput(f"{path}: {pack.name!r} is the name of a built-in pack; choose another")
            continue
        theirs = set()
        with suppress(InvalidInput):  # A broken pack loads no seeds, so it clashes with none.
            theirs = {trace["id"] for trace in parse_pack(other.path).traces}
        if shared := ids & theirs:
            raise InvalidInput(f"{path}: the pack {other.name} already has the id {min(shared).removeprefix('seed-')}")


def _prepared_folder(workspace: Workspace) -> Path:
    prepare_home(workspace.home)
    folder = user_folder(workspace.home)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def _find(workspace: Workspace, name: str) -> PackFile:
    for file in all_packs(workspace.home):
        if file.name == name:
            return file
    raise NotFound(f"no pack is named {name!r}; `borg seeds list` shows them")


def _status(workspace: Workspace, file: PackFile) -> PackStatus:
    enabled = not os.path.exists(disabled_marker(workspace.home, file.name))
    known = (file.name, file.built_in, enabled, str(file.path))
    try:
        pack = parse_pack(file.path)
    except InvalidInput as error:
        return PackStatus(*known, problem=workspace.scrubber.text(str(error)))
    description = workspace.scrubber.text(pack.description)
    return PackStatus(*known, workspace.scrubber.text(pack.version), pack.source, description, len(pack.traces))
