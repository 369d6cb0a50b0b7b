"""Switch search by meaning on and off, and bring its index up to date."""

import math
import os
import shutil
from dataclasses import dataclass

from borg.config import read_config, semantic_model, write_section
from borg.errors import InvalidInput, StorageError
from borg.search.encoder import DEFAULT_MODEL as DEFAULT_MODEL
from borg.search.encoder import SemanticUnavailable, download_model, load_encoder
from borg.search.semantic import Progress, index_missing
from borg.service.core.semantic import DOWNLOADS, is_hub_name, model_folder, open_encoder
from borg.service.core.workspace import Workspace
from borg.store import semantic_index


@dataclass(frozen=True)
class SemanticStatus:
    """`model` is empty while search by meaning is off. `problem` says why it is on and yet unused."""

    model: str = ""
    indexed: int = 0
    waiting: int = 0
    problem: str = ""


def enable(workspace: Workspace, model: str, progress: Progress) -> SemanticStatus:
    """Use this model from now on, and index every trace. A model that does not work changes no setting."""
    if os.path.isdir(folder := os.path.expanduser(model)):
        model = os.path.abspath(folder)
    elif not is_hub_name(model):
        raise InvalidInput(f"{model!r} is neither a folder nor a model's name on Hugging Face, such as owner/name")
    _prepare(workspace, model)
    write_section(workspace.home, "semantic", {"model": model})
    return index(workspace._replace(config=read_config(workspace.home)), progress)


def index(workspace: Workspace, progress: Progress) -> SemanticStatus:
    """Encode the traces that have no vector yet, and drop the vectors of earlier models."""
    if not (model := semantic_model(workspace.config)):
        raise InvalidInput("search by meaning is off; `borg semantic enable` switches it on")
    _prepare(workspace, model)
    encoder, database = load_encoder(model_folder(workspace.home, model)), workspace.database
    semantic_index.drop_other_models(database, encoder.fingerprint)
    index_missing(database, encoder, math.inf, progress)
    return status(workspace)


def disable(workspace: Workspace) -> SemanticStatus:
    """Also deletes the vectors and the models that Borg downloaded. A folder that the user named is left alone."""
    write_section(workspace.home, "semantic", None)
    semantic_index.drop_other_models(workspace.database)
    for download in (workspace.home / DOWNLOADS).glob("*--*"):
        shutil.rmtree(download, ignore_errors=True)
    return SemanticStatus()


def status(workspace: Workspace) -> SemanticStatus:
    model = semantic_model(workspace.config)
    try:
        encoder = open_encoder(workspace)
    except SemanticUnavailable as error:
        return SemanticStatus(model, problem=str(error))
    if encoder is None:
        return SemanticStatus()
    waiting = semantic_index.missing(workspace.database, encoder.fingerprint)
    return SemanticStatus(model, semantic_index.count(workspace.database, encoder.fingerprint), len(waiting))


def _prepare(workspace: Workspace, model: str) -> None:
    """Make sure that the database can compare vectors and that the model loads, downloading it if it does not."""
    database = workspace.database
    try:
        semantic_index.install_pgvector(database)
    except StorageError as error:
        advice = "Install pgvector on the database's server, and run `CREATE EXTENSION vector` as its administrator"
        raise SemanticUnavailable(f"{error}. {advice}") from None
    folder = model_folder(workspace.home, model)
    try:
        load_encoder(folder)
    except SemanticUnavailable:
        if not is_hub_name(model):
            raise
        shutil.rmtree(folder, ignore_errors=True)
        load_encoder(download_model(model, folder))
