"""Turn a record as someone wrote it into a valid trace, or name the field that is wrong."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from borg.errors import InvalidInput
from borg.trace.fields import Document

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

# pydantic's wording is kept for the other kinds of error.
_PROBLEMS = {
    "missing": "is missing",
    "string_type": "must be text",
    "bool_type": "must be true or false",
    "dict_type": "must be an object",
    "list_type": "must be a list",
}


def normalise(record: object) -> Document:
    """Raises InvalidInput. Unknown fields are kept as they are; a null in a known field is the same as no field."""
    # Imported here, so that only a process that writes a trace loads pydantic.
    from pydantic import ValidationError

    from borg.trace.schema import VALIDATOR

    if not isinstance(record, Mapping):
        raise InvalidInput("a trace must be a JSON object")
    try:
        return dict(VALIDATOR.validate_python(record))
    except ValidationError as error:
        raise InvalidInput(_describe(error.errors()[0])) from None


def _describe(error: "ErrorDetails") -> str:
    """The message never quotes the value, which has not been scrubbed yet."""
    context = error.get("ctx", {})
    path = [part for part in (*error["loc"], context.get("field")) if isinstance(part, str)]
    problem = context.get("error") or _PROBLEMS.get(error["type"]) or error["msg"].replace("Input should", "must")
    return f"field '{'.'.join(path)}' {problem}" if path else f"a field's name {problem}"
