"""A recipe: shell steps that reproduce an error, try its dead ends and fix it. Reading one runs nothing."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from borg.seeds.toml_table import NAME, TomlTable

BUILT_IN = Path(__file__).with_name("recipes")
KEYS = (
    "technology task needs versions setup command expect root_cause check teardown other_commands files dead_ends fix"
)


@dataclass(frozen=True)
class Attempt:
    text: str  # what the reader sees
    run: str
    command: str = ""  # replaces the recipe's command, when the attempt is another way to call it


@dataclass(frozen=True)
class Recipe:
    id: str
    ecosystem: str
    digest: str  # of the content, so layout, comments and line endings do not change it
    needs: list[str]
    command: str
    expect: str
    fix: Attempt
    check: str
    technology: str = ""
    task: str = ""
    root_cause: str = ""
    setup: str = ""
    teardown: str = ""
    versions: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    other_commands: list[str] = field(default_factory=list)
    dead_ends: list[Attempt] = field(default_factory=list)


def built_in_recipes() -> list[Recipe]:
    return [read_recipe(path) for path in sorted(BUILT_IN.glob("*/*.toml"))]


def read_recipe(path: Path) -> Recipe:
    table = TomlTable.read(path)
    table.allow_only(KEYS)
    if not re.fullmatch(NAME, path.stem):
        raise table.error("the file name is the seed's id: use lower-case letters, digits and hyphens")
    files = table.mapping("files")
    for name in files:
        if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
            raise table.error(f"the file {name!r} would lie outside the recipe's folder")
    return Recipe(
        id=path.stem,
        ecosystem=path.resolve().parent.name,
        technology=table.text("technology"),
        task=table.text("task"),
        needs=table.texts("needs"),
        versions=table.mapping("versions"),
        files=files,
        setup=table.optional_text("setup"),
        command=table.text("command"),
        other_commands=table.texts("other_commands"),
        expect=table.text("expect"),
        root_cause=table.text("root_cause"),
        dead_ends=[_attempt(entry, "text run command") for entry in table.tables("dead_ends")],
        fix=_attempt(table.table("fix"), "text run"),
        check=table.optional_text("check") or table.text("command"),
        teardown=table.optional_text("teardown"),
        digest=hashlib.sha256(json.dumps(table.values, sort_keys=True).encode()).hexdigest()[:16],
    )


def _attempt(table: TomlTable, keys: str) -> Attempt:
    table.allow_only(keys)
    command = table.optional_text("command")
    return Attempt(table.text("text"), table.optional_text("run") if command else table.text("run"), command)
