"""A shared cache of debugging traces for coding agents.

The names in `__all__` are the public Python API. Every submodule is internal.
"""

# Each is imported on first use, and `typing` not at all: hooks start through this file on every agent command.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from borg.errors import BorgError, InvalidInput, NotFound, StorageError
    from borg.service.admin.importing import ImportReport
    from borg.service.api import Borg, save_trace
    from borg.service.capture.conversation import Conversation
    from borg.service.core.receipts import Rated, Saved
    from borg.service.core.results import Link, Lookup, PlanCheck, Result
    from borg.trace.model import Trace

__version__ = "0.1.0"
__all__ = [
    "Borg",
    "BorgError",
    "Conversation",
    "ImportReport",
    "InvalidInput",
    "Link",
    "Lookup",
    "NotFound",
    "PlanCheck",
    "Rated",
    "Result",
    "Saved",
    "StorageError",
    "Trace",
    "save_trace",
]

_DEFINED_IN = ("errors", "service.core.results", "service.core.receipts", "service.api", "trace.model")


def __getattr__(name: str) -> object:
    if name in __all__:
        from importlib import import_module

        for module in (import_module(f"borg.{path}") for path in _DEFINED_IN):
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module 'borg' has no attribute {name!r}")
