"""Writes eval/data/recipes.jsonl: whole logs of the golden recipes, each run in two different projects.

usage: python eval/run_recipes.py [RECIPE...]     (the other recipes' rows are kept)

The first run is the recipe as written, and gives the trace. The second has other names, another folder and, where the
recipe allows it, another Python. It gives the queries: one plain, and two behind a wrapper such as make or npm.
"""

import json
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from borg.scrub import Scrubber
from borg.seeds.neutral import neutral
from borg.seeds.recipe import Recipe, built_in_recipes
from borg.seeds.workspace import Workspace, workspace
from borg.signature import excerpt

OUT = Path(__file__).parent / "data" / "recipes.jsonl"
LONGEST_LOG = 5000
# The names that recipes give to a project's own things, and what another project might call them.
OTHER_NAMES = {
    "app": ["ledger", "portal", "ingest", "backend", "crawler"],
    "shop": ["billing", "clinic", "fleet"],
    "tool": ["migrator", "bundlegen"],
    "users": ["tenants", "invoices"],
    "User": ["Tenant", "Invoice"],
    "Item": ["Parcel", "Ticket"],
    "util": ["helpers", "shared"],
    "greet": ["render", "notify"],
    "feature": ["hotfix", "redesign"],
}
FOLDERS = ["work/{}", "src/acme/{}-service", "ci/builds/4412/{}", "Projects/{}_v2"]
# Each wrapper runs step.sh, from a folder of its own so that it changes nothing in the project.
WRAPPERS = {
    "make": "printf 'check:\\n\\tbash {step}\\n' > {folder}/Makefile; make -f {folder}/Makefile check",
    "npm": """echo '{{"name": "ci", "version": "2.1.0", "scripts": {{"check": "cd $INIT_CWD && bash {step}"}}}}' \
        > {folder}/package.json; npm --prefix {folder} run check""",
    "python": """python3 -c 'import subprocess; subprocess.run(["bash", "{step}"], check=True)'""",
    "xtrace": "bash -x {step}",
    "timestamps": """bash {step} 2>&1 | while IFS= read -r line; do printf '%(%FT%T)TZ %s\\n' -1 "$line"; done""",
}


def renamed(recipe: Recipe, rng: random.Random) -> Recipe:
    names = {name: rng.choice(others) for name, others in OTHER_NAMES.items()}
    own_name = re.compile(rf"(?<![A-Za-z0-9])({'|'.join(names)})(?![A-Za-z0-9])")

    def rename(text: str) -> str:
        return own_name.sub(lambda found: names[found[0]], text)

    return replace(
        recipe,
        files={rename(name): rename(content) for name, content in recipe.files.items()},
        other_commands=[rename(command) for command in recipe.other_commands],
        setup=rename(recipe.setup),
        command=rename(recipe.command),
        expect=rename(recipe.expect),
        teardown=rename(recipe.teardown),
    )


@contextmanager
def project(recipe: Recipe, folder_name: str, cache: Path) -> Iterator[Workspace]:
    with workspace(recipe.files, cache) as space:
        folder = space.home / folder_name
        folder.parent.mkdir(parents=True, exist_ok=True)
        space.folder.rename(folder)
        path = space.environment["PATH"].replace(str(space.folder), str(folder))
        moved = replace(space, folder=folder, environment={**space.environment, "PATH": path})
        try:
            moved.run(recipe.setup)
            yield moved
        finally:
            moved.run(recipe.teardown)


def failure(space: Workspace, command: str, expect: str) -> str:
    """The command's output if it failed as expected, and otherwise ""."""
    output = space.run(command)
    if output.status == 0 or expect not in output.text:
        return ""
    return str(Scrubber().text(excerpt(neutral(output.text, space), LONGEST_LOG)))


def other_projects_logs(recipe: Recipe, rng: random.Random, cache: Path) -> list[dict[str, str]]:
    with project(recipe, rng.choice(FOLDERS).format(rng.choice(OTHER_NAMES["app"])), cache) as space:
        if not (plain := failure(space, recipe.command, recipe.expect)):
            return []
        folder = space.home / "ci-scripts"
        folder.mkdir()
        (folder / "step.sh").write_text(f"set -e -o pipefail\n{recipe.command}\n")
        logs = [("log", "plain", plain)]
        for name in rng.sample(sorted(WRAPPERS), 2):
            command = WRAPPERS[name].format(step=shlex.quote(str(folder / "step.sh")), folder=folder)
            logs.append(("log", name, failure(space, command, recipe.expect)))
        logs += [("variant", "another command", failure(space, command, "")) for command in recipe.other_commands]
    return [{"kind": kind, "text": text, "source": source} for kind, source, text in logs if text]


def family(recipe: Recipe, cache: Path) -> dict[str, Any] | None:
    rng = random.Random(recipe.id)
    with project(recipe, "app", cache) as space:
        error = failure(space, recipe.command, recipe.expect)
    if not error:
        return None
    other = renamed(recipe, rng)
    older = replace(other, setup=other.setup.replace("-p python3.11", "-p python3.10"))
    queries = other_projects_logs(older, rng, cache)
    if not queries and older != other:
        queries = other_projects_logs(other, rng, cache)
    trace = {"task": recipe.task, "error": error, "root_cause": recipe.root_cause, "fix": recipe.fix.text}
    row = {"family": recipe.id, "group": recipe.technology, "ecosystem": recipe.ecosystem}
    return row | {"fold": zlib.crc32(recipe.id.encode()) % 3, "trace": trace, "queries": queries} if queries else None


def main(names: list[str]) -> None:
    lines = OUT.read_text(encoding="utf-8").split("\n") if OUT.exists() else []
    rows = {json.loads(line)["family"]: line for line in lines if line}
    recipes = {recipe.id: recipe for recipe in built_in_recipes()}
    with tempfile.TemporaryDirectory() as cache:
        for recipe in [recipes[name] for name in names or recipes]:
            try:
                row = family(recipe, Path(cache)) if all(map(shutil.which, recipe.needs)) else None
            except subprocess.TimeoutExpired:
                row = None
            print(recipe.id, f"{len(row['queries'])} queries" if row else "did not run", flush=True)
            if row:
                rows[recipe.id] = json.dumps(row, ensure_ascii=False)
                OUT.write_text("".join(f"{rows[name]}\n" for name in sorted(rows)), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
