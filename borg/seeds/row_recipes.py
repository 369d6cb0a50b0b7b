"""A recipe for each row of the template packs, proving that the named package holds the module or file."""

import hashlib
import json
from collections.abc import Iterator
from shlex import quote

from borg.seeds.pack_format import filled_rows
from borg.seeds.packs import BUILT_IN
from borg.seeds.recipe import Attempt, Recipe
from borg.seeds.toml_table import TomlTable

ROW_ECOSYSTEM = "table"  # The `ecosystem` of these recipes, which make no golden seeds.
NOT_PROVIDED = "the package does not provide"


def row_recipes() -> Iterator[Recipe]:
    for name, steps_for in (("python-packages", _wheel_steps), ("debian-packages", _debian_steps)):
        for row, seed in filled_rows(TomlTable.read(BUILT_IN / f"{name}.toml")):
            needs, unpack, paths = steps_for(row)
            found = f"for path in {' '.join(paths)}; do if [ -e $path ] || [ -L $path ]; then exit 0; fi; done"
            command = f"{found}; echo {NOT_PROVIDED} it; exit 1"
            yield Recipe(
                id=seed.name("id"),
                ecosystem=ROW_ECOSYSTEM,
                digest=hashlib.sha256(json.dumps([unpack, command]).encode()).hexdigest()[:16],
                needs=needs,
                command=command,
                expect=NOT_PROVIDED,
                fix=Attempt(seed.text("fix"), unpack),
                check=command,
            )


def _wheel_steps(row: TomlTable) -> tuple[list[str], str, list[str]]:
    """The tools needed, the command that unpacks the package, and the paths of which one must then exist."""
    # Only the wheel itself, so that no dependency can supply the name and none of its code runs.
    options = "--quiet --no-deps --no-compile --only-binary :all: --target unpacked"
    unpack = f"python3 -m pip install {options} {quote(row.text('package'))}"
    if command := row.optional_text("command"):
        return ["python3"], unpack, [f"unpacked/bin/{quote(command)}"]
    module = f"unpacked/{quote(row.text('module').replace('.', '/'))}"
    return ["python3"], unpack, [module, f"{module}.py", f"{module}.*so"]


def _debian_steps(row: TomlTable) -> tuple[list[str], str, list[str]]:
    unpack = f"apt-get download -qq {quote(row.text('package'))}; dpkg-deb --extract ./*.deb unpacked"
    if command := row.optional_text("command"):
        paths = [f"{folder}/{quote(command)}" for folder in ("bin", "sbin", "usr/bin", "usr/sbin")]
    elif header := row.optional_text("header"):
        paths = [f"usr/include/{folder}{quote(header)}" for folder in ("", "*/")]
    else:
        paths = [f"{folder}/*/{quote(row.text('library'))}" for folder in ("lib", "usr/lib")]
    return ["apt-get", "dpkg-deb"], unpack, [f"unpacked/{path}" for path in paths]
