"""Turn what a caller gives into a query: cut it down, scrub it, and take its signature."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from borg.scrub import Scrubber
from borg.service.core.caller import Caller
from borg.service.core.limits import MAX_LOG_CHARS, check_text
from borg.signature import Signature, excerpt, extract
from borg.store.traces import EXCERPT_CHARS
from borg.trace.environment import environment_in, local_system

_NAME_AND_VERSION = r"[\w@/.-]{1,50}=[\w.+-]{1,20}"


class Query(NamedTuple):
    text: str  # Scrubbed.
    signature: Signature
    environment: dict[str, str]  # The system, and the versions that the log names.


def read_query(
    scrubber: Scrubber, caller: Caller, task: str, context: str = "", environment: Mapping[str, str] | None = None
) -> Query:
    """The error may be in `task`, in `context` or in both. `environment` holds versions that the caller states."""
    check_text("task", task, MAX_LOG_CHARS)
    check_text("context", context, MAX_LOG_CHARS)
    text = f"{task}\n{context}" if context and context != task else task
    check_text("the input", text, MAX_LOG_CHARS)
    if len(text) > EXCERPT_CHARS:
        # A cut could separate a key or a <private> block from the line that marks it, so those are removed first.
        text = excerpt(scrubber.blocks(text), EXCERPT_CHARS)
    text = scrubber.text(text)
    return Query(text, extract(text), environment_of(caller, text) | _versions_in(environment or {}, scrubber))


def environment_of(caller: Caller, log: str) -> dict[str, str]:
    """A server's own system says nothing about its caller's."""
    system = {} if caller.remote_user else {"os": local_system()}
    return system | environment_in(log)


def _versions_in(stated: Mapping[str, str], scrubber: Scrubber) -> dict[str, str]:
    """Versions go into the lookup log, so anything that does not look like one is dropped."""

    def is_version(pair: str) -> bool:
        return bool(re.fullmatch(_NAME_AND_VERSION, pair)) and scrubber.text(pair) == pair

    return {name: version for name, version in stated.items() if is_version(f"{name}={version}")}
