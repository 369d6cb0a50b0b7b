"""The types of a trace's values: what pydantic checks, and which other spellings of each are accepted."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache, partial
from typing import Annotated, Any, Required, get_args, get_origin, get_type_hints

from pydantic import AfterValidator, BeforeValidator, Field, GetCoreSchemaHandler, GetPydanticSchema, WithJsonSchema
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from borg.trace.fields import MAX_ID_LENGTH, STANDARD_SOURCES, source_name
from borg.trace.times import read_time

MAX_NESTING = 64
_TIME_SCHEMA = {
    "type": "string",
    "description": "ISO 8601. Without a zone it is UTC.",
    "pattern": "^[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9]{2}.*)?$",
}


def _trimmed_id(text: str) -> str:
    if not 0 < len(text.strip()) <= MAX_ID_LENGTH:
        raise ValueError(f"must have 1 to {MAX_ID_LENGTH} characters")
    return text.strip()


def _standard_source(source: str) -> str:
    name = source_name(source)
    return name if name in STANDARD_SOURCES else source


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _as_texts(value: object) -> object:
    """Accept one text in place of a list, a list that a database stored as JSON, and items that are not text."""
    if isinstance(value, str):
        value = _list_in(value)
    if not isinstance(value, list | tuple):
        return value
    items = [item for item in _json_value(value) if item is not None]
    return [item if isinstance(item, str) else json.dumps(item, ensure_ascii=False) for item in items]


def _list_in(text: str) -> list[Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(items := json.loads(text), list):
            return items
    return [text] if text.strip() else []


def _json_value(value: object, depth: int = 0) -> Any:
    """A copy of a value of unknown shape. Raises ValueError unless it can be exported as JSON."""
    if depth > MAX_NESTING:
        raise ValueError(f"is nested more than {MAX_NESTING} levels deep")
    if isinstance(value, Mapping):
        return {str(key): _json_value(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json_value(item, depth + 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("holds NaN or an infinity, which JSON does not have")
    if value is not None and not isinstance(value, str | int | float):
        raise ValueError(f"holds a {type(value).__name__}, which JSON does not have")
    return value


Id = Annotated[str, AfterValidator(_trimmed_id), WithJsonSchema({"type": "string", "minLength": 1})]
Source = Annotated[str, AfterValidator(_standard_source)]
Texts = Annotated[list[str], BeforeValidator(_as_texts)]
Time = Annotated[str, BeforeValidator(read_time), WithJsonSchema(_TIME_SCHEMA)]
Count = Annotated[int, Field(ge=0), BeforeValidator(_not_boolean)]
Fraction = Annotated[float, Field(ge=0, le=1), BeforeValidator(_not_boolean)]


@lru_cache(maxsize=1024)
def _folded(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _with_standard_names(names: dict[str, str], text_fields: set[str], record: object) -> object:
    """Rename `taskDescription` to `task_description`, and drop known fields that were left empty."""
    if not isinstance(record, Mapping):
        return record
    result: dict[str, object] = {}
    for key, value in record.items():
        name = names.get(_folded(str(key)))
        # With both "id" and "ID", the second is an unknown field.
        if name is None or (name != key and (name in record or name in result)):
            result[str(key)] = _unknown_value(str(key), value)
        elif value is not None and (value != "" or name in text_fields):
            result[name] = value
    return result


def _unknown_value(name: str, value: object) -> Any:
    try:
        return _json_value(value)
    except ValueError as error:
        raise PydanticCustomError("unknown_field", "{error}", {"error": str(error), "field": name}) from None


def _any_spelling(shape: type, handler: GetCoreSchemaHandler) -> CoreSchema:
    hints = get_type_hints(shape, include_extras=True)
    types = {name: get_args(hint)[0] if get_origin(hint) is Required else hint for name, hint in hints.items()}
    names = {_folded(name): name for name in types}
    text_fields = {name for name, kind in types.items() if kind in (str, Id)}
    return core_schema.no_info_before_validator_function(
        partial(_with_standard_names, names, text_fields), handler(shape)
    )


# Annotations: the first for an enum, the second for a TypedDict.
ANY_CASE = BeforeValidator(lambda value: str(value).strip().lower())
ANY_SPELLING = GetPydanticSchema(_any_spelling)
