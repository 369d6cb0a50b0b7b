"""Stand-ins for `dataclasses` and `typing.NamedTuple`, which `importer.py` gives to Borg's modules in a hook's process.

The originals write and compile source code for every class. That makes each instance quicker to create, but a hook
defines some seventy classes and creates few instances. These cover what Borg uses and no more: they do not stop an
assignment to a frozen instance, which every other process does. A test compares each class with its original.
"""

from __future__ import annotations

from operator import itemgetter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, Self

_REQUIRED = object()


class _Factory:
    def __init__(self, make: Callable[[], object]) -> None:
        self.make = make


def field(
    *, default: object = _REQUIRED, default_factory: Callable[[], object] | None = None, repr: bool = True
) -> object:
    return _Factory(default_factory) if default_factory else default


def dataclass(cls: Any = None, /, *, frozen: bool = False, eq: bool = True, slots: bool = False) -> Any:
    if cls is None:
        return lambda cls: dataclass(cls, frozen=frozen, eq=eq)
    _collect_fields(cls)
    methods: dict[str, object] = {"__init__": _initialise, "__repr__": _describe}
    if eq:
        methods |= {"__eq__": _equals, "__hash__": _hash if frozen else None}
    for name in methods.keys() - vars(cls).keys():
        setattr(cls, name, methods[name])
    return cls


def replace(record: Any, /, **changes: object) -> Any:
    return type(record)(**_values(record) | changes)


def asdict(value: Any) -> Any:
    """Calls itself for whatever a record holds."""
    if isinstance(value, NamedTuple):
        return value._make(map(asdict, value))
    if isinstance(value, list | tuple):
        return type(value)(map(asdict, value))
    if isinstance(value, dict):
        return {key: asdict(item) for key, item in value.items()}
    return asdict(_values(value)) if hasattr(value, "_defaults") else value


class NamedTuple(tuple[object, ...]):
    __slots__ = ()
    _fields: tuple[str, ...]

    def __init_subclass__(cls) -> None:
        cls._fields = _collect_fields(cls)
        for position, name in enumerate(cls._fields):
            setattr(cls, name, property(itemgetter(position)))

    def __new__(cls, /, *given: object, **named: object) -> Self:
        is_complete = not named and len(given) == len(cls._fields)
        return tuple.__new__(cls, given if is_complete else _bind(cls, given, named).values())

    def __getnewargs__(self) -> tuple[object, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        return _describe(self)

    @classmethod
    def _make(cls, values: Iterable[object]) -> Self:
        return cls(*values)

    def _asdict(self) -> dict[str, object]:
        return dict(zip(self._fields, self, strict=True))

    def _replace(self, /, **changes: object) -> Self:
        return self._make((self._asdict() | changes).values())


def _collect_fields(cls: Any) -> tuple[str, ...]:
    own = {name: vars(cls).get(name, _REQUIRED) for name in cls.__annotations__}
    cls._defaults = getattr(cls, "_defaults", {}) | own
    setattr(cls, "__match_args__", tuple(cls._defaults))  # noqa: B010 (mypy allows no assignment to it)
    return tuple(cls._defaults)


def _bind(cls: Any, given: tuple[object, ...], named: dict[str, object]) -> dict[str, object]:
    """Each field's value, in the order of the fields."""
    values: dict[str, object] = cls._defaults | dict(zip(cls._defaults, given, strict=False)) | named
    if max(len(given) + len(named), len(values)) > len(cls._defaults):
        raise TypeError(f"{cls.__name__}() got an argument too many")
    for name, value in values.items():
        if value is _REQUIRED:
            raise TypeError(f"{cls.__name__}() is missing the argument {name!r}")
        if type(value) is _Factory:
            values[name] = value.make()
    return values


def _values(record: Any) -> dict[str, object]:
    return {name: getattr(record, name) for name in record.__match_args__}


def _initialise(record: Any, /, *given: object, **named: object) -> None:
    vars(record).update(_bind(type(record), given, named))
    if hasattr(record, "__post_init__"):
        record.__post_init__()


def _equals(record: object, other: object) -> bool:
    return type(record) is type(other) and _values(record) == _values(other)


def _hash(record: object) -> int:
    return hash(tuple(_values(record).values()))


def _describe(record: object) -> str:
    shown = ", ".join(f"{name}={value!r}" for name, value in _values(record).items())
    return f"{type(record).__qualname__}({shown})"
