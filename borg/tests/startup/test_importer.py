import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import borg

PACKAGE = Path(borg.__file__).parent
# What no hook imports.
ELSEWHERE = ("tests", "cli", "web", "server", "bench", "gates", "startup", "store.migrations", "integrations")
INSTALL = "from borg.startup import importer; importer.install()\n"
DESCRIBE_RECORDS = """
import importlib, json, sys

described = {}
for name in sys.argv[1:]:
    for cls in vars(importlib.import_module(name)).values():
        if isinstance(cls, type) and cls.__module__ == name and getattr(cls, "__match_args__", ()):
            described[f"{name}.{cls.__name__}"] = made = [cls.__match_args__, cls.__hash__ is None]
            for count in range(len(cls.__match_args__) + 2):
                try:
                    record = cls(*range(count))
                    made += [repr(getattr(record, field)).partition(" at 0x")[0] for field in cls.__match_args__]
                    made.append(record == cls(*range(count)))
                except Exception as error:
                    made.append(type(error).__name__)
print(json.dumps(described))
"""
USE_RECORDS = """
import copy, json
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

class Point(NamedTuple):
    x: int
    count: int = 2

@dataclass(frozen=True)
class Path:
    start: Point
    steps: list = field(default_factory=list)

point = Point(count=5, x=1)
path = Path(point)
longer = replace(path, steps=[Path(Point(3), [{"at": point}])])
print(point, point._replace(x=7), point._asdict(), Point._make([1, 2]), json.dumps(point), copy.deepcopy(point))
print(longer, asdict(longer), vars(path), path == Path(point), path == longer, path.steps is Path(point).steps)
print(len({Path(point, ()), Path(point, ())}), asdict(longer)["steps"] is longer.steps)
for wrong in (lambda: Point(), lambda: Point(1, y=2), lambda: point._replace(y=2), lambda: replace(path, end=1)):
    try:
        wrong()
    except (TypeError, ValueError):
        print("refused")
"""


def run(program, *arguments, folder=PACKAGE.parent):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    command = [sys.executable, "-c", program, *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def package_with(folder, source):
    """A package named borg that holds the importer and one module."""
    shutil.copytree(PACKAGE / "startup", folder / "borg/startup")
    (folder / "borg/__init__.py").touch()
    (folder / "borg/example.py").write_text(source)


def test_every_record_class_of_borg_is_the_same_in_a_hook():
    paths = (path.relative_to(PACKAGE).with_suffix("") for path in PACKAGE.rglob("[!_]*.py"))
    names = [f"borg.{name}" for name in (".".join(path.parts) for path in paths) if not name.startswith(ELSEWHERE)]
    original = json.loads(run(DESCRIBE_RECORDS, *names))
    assert {"borg.service.core.results.Result", "borg.capture.events.Command"} <= original.keys()
    assert json.loads(run(INSTALL + DESCRIBE_RECORDS, *names)) == original


def test_the_stand_ins_behave_as_the_originals_do(tmp_path):
    package_with(tmp_path, USE_RECORDS)
    program = "import sys, borg.example; print('dataclasses' in sys.modules)"
    original = run(program, folder=tmp_path)
    assert original.endswith("refused\n" * 4 + "True\n")
    assert run(INSTALL + program, folder=tmp_path) == original.removesuffix("True\n") + "False\n"


def test_a_changed_module_is_compiled_again_and_other_packages_are_left_alone(tmp_path):
    package_with(tmp_path, "print('old')")
    (tmp_path / "other.py").write_text("from dataclasses import fields")
    program = INSTALL + "import borg.example, other"
    assert [run(program, folder=tmp_path) for _ in range(2)] == ["old\n", "old\n"]
    assert list((tmp_path / "borg/__pycache__").glob("example.*.pyc"))
    (tmp_path / "borg/example.py").write_text("print('newer')")
    assert run(program, folder=tmp_path) == "newer\n"
