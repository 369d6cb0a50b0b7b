"""Search by meaning for one home: which model it uses, and what searches and lookups get from it."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from borg.config import semantic_model
from borg.errors import InvalidInput, StorageError
from borg.search import engine, semantic
from borg.search.encoder import Encoder, SemanticUnavailable, load_encoder
from borg.service.core.home import BRIEF_LOCK_TIMEOUT
from borg.service.core.search_filters import visible_keys
from borg.service.core.workspace import Workspace
from borg.store import semantic_index
from borg.store.traces import Stored

DOWNLOADS = "models"  # A folder in the home.
_LOOKUP_CANDIDATES = 8
_LOOKUP_ENCODING_SECONDS = 1


class Similar(NamedTuple):
    keys: list[int]  # Closest first.
    notices: list[str]


def is_hub_name(model: str) -> bool:
    """Whether the setting has the form owner/name. Anything else is a folder."""
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model))


def model_folder(home: Path, model: str) -> Path:
    if is_hub_name(model):
        return home / DOWNLOADS / model.replace("/", "--")
    return home / os.path.expanduser(model)


def open_encoder(workspace: Workspace) -> Encoder | None:
    """None if search by meaning is switched off. Raises SemanticUnavailable if it is on and cannot work."""
    if not (model := semantic_model(workspace.config)):
        return None
    if not semantic_index.can_compare(workspace.database):
        raise SemanticUnavailable("the database lacks the pgvector extension")
    return load_encoder(model_folder(workspace.home, model))


def similar(workspace: Workspace, text: str, among: Collection[int], limit: int, index_seconds: float) -> Similar:
    """The traces closest in meaning to a scrubbed text. Whatever prevents that becomes a notice, not an error."""
    try:
        encoder = open_encoder(workspace)
    except (SemanticUnavailable, InvalidInput) as error:
        return Similar([], [f"Searched by words only, as {error}. See `borg semantic status`."])
    if encoder is None:
        return Similar([], [])
    database = workspace.database
    try:
        with database.lock_timeout(BRIEF_LOCK_TIMEOUT):
            left = semantic.index_missing(database, encoder, index_seconds, lambda *_: None)
    except StorageError:  # The store is locked, full or read-only. The vectors that it has can still be compared.
        left = len(semantic_index.missing(database, encoder.fingerprint))
    notices = [f"{left:,} traces are not yet found by meaning; `borg semantic index` adds them."] if left else []
    return Similar(semantic.nearest(database, encoder, text, among, limit), notices)


def candidates_for_description(workspace: Workspace, text: str) -> tuple[list[Stored], list[str]]:
    """The traces served to the caller that are closest to a scrubbed description, and notices."""
    visible = visible_keys(workspace.database, workspace.caller.project_id)
    keys, notices = similar(workspace, text, visible, _LOOKUP_CANDIDATES, _LOOKUP_ENCODING_SECONDS)
    return list(engine.load(workspace.database, keys).values()), notices
