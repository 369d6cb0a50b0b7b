"""The session that every command works through."""

import os
from typing import Annotated

import typer

from borg.errors import InvalidInput
from borg.service.core.caller import Caller, EntryPoint
from borg.service.core.home import Home
from borg.service.session import Session

ProjectFilter = Annotated[
    str, typer.Option("--project", metavar="PROJECT", help="Only this project: its folder, such as ., or its name.")
]
DatabaseOption = Annotated[
    str | None,
    typer.Option(metavar="URL", help="A postgresql:// URL. The default is BORG_DATABASE, else SQLite in BORG_HOME."),
]


def cli_session(*, folder: str | None = None, rater: str | None = None, database: str | None = None) -> Session:
    """By default it is the home's owner, working in the current folder."""
    return Session(Caller(EntryPoint.CLI, rater or "", folder=folder or os.getcwd()), Home(database=database))


def project_session(project: str, agent: str = "") -> Session:
    """For a command with a `--project FOLDER` option."""
    folder = os.path.abspath(os.path.expanduser(project))
    if not os.path.isdir(folder):
        raise InvalidInput("--project must name a folder")
    return Session(Caller(EntryPoint.CLI, agent=agent, folder=folder))
