"""What a trace is indexed under: its words in order, then its whole identifiers, its title and its facets."""

from borg.search.words import fold, words_of
from borg.store.traces import Stored
from borg.text import digest
from borg.trace.fields import Origin, errors_of, extras, fix_of

OWNER = "you"
# Markers that no text can produce, because a digit after three letters always starts a new token.
_FIELD_END = "end0field"  # Keeps a phrase from matching across two fields.
_IN_TITLE = "title0"
_MAX_FIELD_CHARS = 20_000
_MAX_TITLE_TASK_CHARS = 300
# Lists that other programs write into their traces, and which `borg who` can use.
_FILE_LISTS = ("files_modified", "files_read")


def fields_of(stored: Stored) -> list[str]:
    """The distinct texts of a trace that are searched."""
    trace = stored.trace
    fields = [trace["task_description"], *errors_of(trace), fix_of(trace), *trace.get("dead_ends", ())]
    fields += [trace.get("root_cause", ""), trace.get("verify", ""), trace.get("technology", "")]
    for name in _FILE_LISTS:
        if isinstance(files := trace.get(name), list):
            fields += map(str, files)
    return [field[:_MAX_FIELD_CHARS] for field in dict.fromkeys(fields)]


def tokens_of(stored: Stored) -> str:
    in_order: list[str] = []
    unordered: list[str] = []
    for field in fields_of(stored):
        for word in words_of(field):
            in_order += word.parts
            unordered += [whole for whole in word.wholes if whole not in word.parts]
        in_order.append(_FIELD_END)
    unordered += _title_tokens(stored)
    return " ".join([*in_order, f" {_FIELD_END} ".join(dict.fromkeys(unordered)), *_facet_tokens(stored)])


def author_of(stored: Stored) -> str:
    if stored.author or stored.origin != Origin.IMPORTED:
        return stored.author or OWNER
    return str(stored.trace.get("agent_id") or "unknown")


def in_title(token: str) -> str:
    return _IN_TITLE + token


def facet(name: str, value: str) -> str:
    """The token by which a filter, such as `project`, finds the traces with this value."""
    return f"{name}0{digest(fold(value).strip().casefold())[:12]}"


def _title_tokens(stored: Stored) -> list[str]:
    title = f"{stored.headline}\n{stored.trace['task_description'][:_MAX_TITLE_TASK_CHARS]}"
    return [in_title(token) for word in words_of(title) for token in (*word.parts, *word.wholes)]


def _facet_tokens(stored: Stored) -> list[str]:
    project = extras(stored.trace).get("project", {})
    facets = [
        ("project", project.get("id", "")),
        ("project", project.get("name", "")),
        ("technology", stored.trace.get("technology", "")),
        ("author", author_of(stored)),
        ("author", stored.trace.get("agent_id", "")),
    ]
    return [facet(name, value) for name, value in facets if value]
