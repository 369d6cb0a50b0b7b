"""The shape of a trace in format v1. Validation, the JSON Schema and the public `Trace` class all come from here.

After adding a field, run `python -m borg.trace.schema` and describe it in BORG_TRACE_FORMAT_v1.md.
This module loads pydantic, which is too slow for a hook, so other code imports `TraceDict` from `fields`.
"""

from typing import Annotated, Required

from pydantic import ConfigDict, StrictBool, with_config
from typing_extensions import TypedDict

from borg.trace.fields import Origin, Outcome, Scope, Status
from borg.trace.values import ANY_CASE, ANY_SPELLING, Count, Fraction, Id, Source, Texts, Time


class Rating(TypedDict, total=False):
    rater: Required[Id]
    helpful: Required[StrictBool]
    at: Required[Time]
    weight: Fraction
    comment: str


class Confirmation(TypedDict):
    id: Id
    rater: Id
    at: Time


class HistoryEvent(TypedDict, total=False):
    at: Required[Time]
    event: Required[str]
    id: Id
    by: Id


class NextError(TypedDict):
    error: Id
    id: Id


class Project(TypedDict, total=False):
    id: Required[Id]
    name: str


class Lesson(TypedDict, total=False):
    """What kind of knowledge a captured trace holds, and how its situation is recognised again."""

    kind: Required[str]
    identity: str
    statement: str
    goal: str
    command: str
    folder: str
    rests_on: Texts
    keys: Texts
    wrong_words: Texts
    right_words: Texts


class Extras(TypedDict, total=False):
    """Borg's own additions. They live under one key, so that they cannot collide with another writer's."""

    origin: Annotated[Origin, ANY_CASE]
    status: Annotated[Status, ANY_CASE]
    author: Id
    stale: str
    log: str
    history: list[Annotated[HistoryEvent, ANY_SPELLING]]
    followed_by: list[Annotated[NextError, ANY_SPELLING]]
    project: Annotated[Project, ANY_SPELLING]
    scope: Annotated[Scope, ANY_CASE]
    lesson: Annotated[Lesson, ANY_SPELLING]
    environment: dict[str, str]
    references: Texts
    verified_at: str
    supersedes: Id
    rewritten_at: Time
    history_dropped_at: Time
    original_source: str
    ratings: list[Annotated[Rating, ANY_SPELLING]]
    confirmations: list[Annotated[Confirmation, ANY_SPELLING]]


# Enums are kept as plain strings, which is also what reading a stored trace gives. Nested objects inherit this.
@with_config(ConfigDict(extra="allow", coerce_numbers_to_str=True, use_enum_values=True, hide_input_in_errors=True))
class TraceDict(TypedDict, total=False):
    """One piece of debugging. Other fields are allowed, here and in every nested object."""

    id: Required[Id]
    task_description: Required[str]
    outcome: Required[Annotated[Outcome, ANY_CASE]]
    created_at: Required[Time]
    errors_encountered: Texts
    root_cause: str
    approach_summary: str
    causal_intervention: str
    dead_ends: Texts
    verify: str
    technology: str
    tool_calls: Count
    helpfulness_score: Fraction
    agent_id: str
    source: Source
    borg: Annotated[Extras, ANY_SPELLING]
