"""`borg.Trace`, the class with which Python callers build a trace."""

from datetime import UTC, datetime
from typing import Any, get_type_hints

from pydantic import ConfigDict, Field, create_model

from borg.text import new_id
from borg.trace.fields import Outcome
from borg.trace.shape import TraceDict

# Every field of the format but Borg's own, the optional ones defaulting to None.
_FIELDS: dict[str, Any] = {
    name: (kind, ...) if name in TraceDict.__required_keys__ else (kind | None, None)
    for name, kind in get_type_hints(TraceDict).items()
    if name != "borg"
}
_Fields: Any = create_model("TraceFields", **_FIELDS)


class Trace(_Fields):  # type: ignore[misc]
    """A trace in format v1 (BORG_TRACE_FORMAT_v1.md). Further fields are allowed and kept."""

    model_config = ConfigDict(extra="allow", use_enum_values=True, hide_input_in_errors=True)

    id: str = Field(default_factory=new_id)
    outcome: Outcome = Field(default=Outcome.SUCCESS, validate_default=True)
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
