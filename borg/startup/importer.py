"""Imports Borg's own modules in a hook's process, where a failure needs well over a hundred of them.

It does two things that Python's importer does not. It goes straight to a module's file, without listing its folder
and trying each kind of module. And it gives the module the stand-ins of `records.py`. Other packages are left alone.
"""

from __future__ import annotations

import builtins
import marshal
import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import MAGIC_NUMBER
from types import CodeType, ModuleType, SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


def install() -> None:
    """Only in a new process: the standard library's `replace` could not be used on a stand-in."""
    if "dataclasses" not in sys.modules and _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not path or not name.startswith("borg."):
            return None
        folder, stem = path[0], name.rpartition(".")[2]
        if os.access(f"{folder}{os.sep}{stem}.py", os.F_OK):
            return _spec(name, folder, stem)
        if os.access(os.path.join(folder, stem, "__init__.py"), os.F_OK):
            return _spec(name, os.path.join(folder, stem), "__init__")
        return None


def _spec(name: str, folder: str, stem: str) -> ModuleSpec:
    source = f"{folder}{os.sep}{stem}.py"
    spec = ModuleSpec(name, _Loader(name, source), origin=source)
    spec.has_location = True
    spec.cached = f"{folder}{os.sep}__pycache__{os.sep}{stem}.{sys.implementation.cache_tag}.pyc"
    spec.submodule_search_locations = [folder] if stem == "__init__" else None
    return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        namespace = vars(module)
        namespace["__builtins__"] = _BUILTINS
        code = self._saved_code(namespace["__spec__"].cached) or self.get_code(self.name)
        assert code
        exec(code, namespace)

    def _saved_code(self, path: str) -> CodeType | None:
        """None if the module has to be compiled first."""
        try:
            source = os.stat(self.path)
            with open(path, "rb", buffering=0) as file:
                data = file.read()
        except OSError:
            return None
        # As PEP 552 has it: no flags, then the time and the size of the source that was compiled.
        numbers = (0, int(source.st_mtime) & 0xFFFFFFFF, source.st_size)
        header = MAGIC_NUMBER + b"".join(number.to_bytes(4, "little") for number in numbers)
        return marshal.loads(data[len(header) :]) if data.startswith(header) else None


def _import(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> object:
    if name != "dataclasses" and not (name == "typing" and "NamedTuple" in (fromlist or ())):
        return __import__(name, globals, locals, fromlist, level)
    from borg.startup import records

    if name == "dataclasses":
        return records
    return SimpleNamespace(**vars(__import__(name)) | {"NamedTuple": records.NamedTuple})


_BUILTINS = vars(builtins) | {"__import__": _import}
