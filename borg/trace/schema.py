"""The validator for the trace shape, and its JSON Schema. Run this module to rewrite the published schema."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import TypeAdapter

from borg.trace.shape import TraceDict
from borg.trace.values import ANY_SPELLING

SCHEMA_FILE = Path(__file__).with_name("trace-v1.schema.json")
VALIDATOR: TypeAdapter[TraceDict] = TypeAdapter(Annotated[TraceDict, ANY_SPELLING])


def json_schema() -> dict[str, Any]:
    header = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$id": "urn:borg:trace:v1",
        "$comment": "Dedicated to the public domain under CC0 1.0.",
    }
    return header | VALIDATOR.json_schema() | {"title": "Borg trace, format v1"}


if __name__ == "__main__":
    SCHEMA_FILE.write_text(json.dumps(json_schema(), indent=2) + "\n", encoding="utf-8")
