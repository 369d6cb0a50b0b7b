"""Regular expressions that were compiled when the package was built.

A hook is a new process, and compiling its patterns would add much to its time on a failure. `re` has no public way
to save a compiled pattern, so this saves the arguments that `re` gives its matching engine. They are private to one
version of Python and of that engine, so no other uses the file. Without it, patterns compile as usual.
"""

from __future__ import annotations

import marshal
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache

TYPE_CHECKING = False  # Every hook imports this module, and the one for a prompt has no other use for `typing`.
if TYPE_CHECKING:
    from typing import Any

CACHE_FILE = os.path.join(os.path.dirname(__file__), "regexes.cache")
_compiler: Any = vars(re)["_compiler"]
_sre = _compiler._sre


@cache
def use_saved() -> None:
    """From now on, `re` takes a pattern from the file if it is there."""
    with suppress(OSError, ValueError, EOFError), open(CACHE_FILE, "rb") as file:
        python_version, saved = marshal.loads(file.read())
        if python_version == _version():
            _compiler.compile = _with_saved(_compiler.compile, saved)


@contextmanager
def saving() -> Iterator[None]:
    """Write the file, with every pattern that is compiled inside the block. They must hold no user's text."""
    from unittest.mock import patch

    re.purge()
    with (
        patch.object(_compiler, "compile", wraps=_compiler.compile) as requests,
        patch.object(_sre, "compile", wraps=_sre.compile) as engine,
    ):
        yield
    # `re` looks a pattern up by the flags that it was given, and the engine also gets those that the pattern sets.
    given_flags = {request.args[0]: int(request.args[1]) for request in requests.call_args_list}
    saved = {}
    for call in engine.call_args_list:
        pattern, flags, code, *groups = call.args
        # Each is marshalled by itself, so that a process unpacks only those that it uses.
        saved[pattern, given_flags[pattern]] = marshal.dumps((int(flags), list(map(int, code)), *groups))
    with open(CACHE_FILE, "wb") as file:
        marshal.dump((_version(), saved), file)


def _version() -> tuple[str, int, int]:
    """Not the exact build, as an update of the system's Python must not slow the hooks down."""
    return sys.implementation.cache_tag, _sre.MAGIC, _sre.CODESIZE


def _with_saved(compile_anew: Callable[..., object], saved: dict[tuple[object, int], bytes]) -> Callable[..., object]:
    def compile_pattern(pattern: Any, flags: int = 0) -> object:
        if arguments := saved.get((pattern, flags)):
            return _sre.compile(pattern, *marshal.loads(arguments))
        return compile_anew(pattern, flags)

    return compile_pattern
