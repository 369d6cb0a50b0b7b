"""The command line. Each module here that has an `app` adds its commands; heavy imports stay inside them."""

import os
import pkgutil
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from borg import __version__
from borg.cli.output import fail
from borg.config import find_home
from borg.errors import BorgError
from borg.faults import describe, log_fault

# The order of `borg --help`. A command that is not named here is listed with the maintainers'.
_GROUPS = {
    "Everyday": ("install", "learn", "ui", "observe", "record", "rate", "search", "list", "show", "edit", "forget"),
    "This project": ("briefing", "lessons", "report", "run"),
    "Keeping it true": ("conflicts", "resolve", "undo", "review", "timeline", "prune"),
    "With a team": ("connect", "share", "sync", "who"),
    "Your data and set-up": (
        "stats",
        "doctor",
        "import",
        "export",
        "backup",
        "restore",
        "scrub",
        "seeds",
        "semantic",
        "experiment",
        "uninstall",
    ),
    "Running a team server": ("serve", "token", "migrate"),
    "Started by agents": ("mcp", "hook"),
    "For Borg's maintainers": ("bench", "gate"),
}
_GROUP_OF = {command: title for title, commands in _GROUPS.items() for command in commands}


class _GroupedCommands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        for name, command in self.commands.items():
            vars(command)["rich_help_panel"] = _GROUP_OF.get(name, list(_GROUPS)[-1])
        return [name for name in dict.fromkeys([*_GROUP_OF, *self.commands]) if name in self.commands]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"borg {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """A shared cache of debugging traces: what fixed an error before, and what did not."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        cls=_GroupedCommands,
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in pkgutil.iter_modules(__path__):
        if commands := getattr(import_module(f"{__name__}.{module.name}"), "app", None):
            app.add_typer(commands)
    return app


def _with_text_shielded(arguments: list[str]) -> list[str]:
    """In `borg observe "-bash: foo: command not found"` the error is no option: an option's name holds no space."""
    if arguments[:1] != ["observe"]:
        return arguments
    return [f" {word}" if word.startswith("-") and " " in word.partition("=")[0] else word for word in arguments]


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # A legacy console cannot show every stored character.
    try:
        try:
            build_app()(_with_text_shielded(sys.argv[1:] if arguments is None else arguments), prog_name="borg")
        finally:
            sys.stdout.flush()
    except BorgError as error:
        fail(str(error))
    except OSError as error:
        # What is still buffered for a closed pipe or a full disk would fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        fail(f"{error.filename or 'cannot read or write'}: {error.strerror or error}")
    except Exception as error:
        if os.environ.get("BORG_DEBUG"):
            raise
        log_fault(find_home(), "cli", error)
        fail(f"unexpected fault: {describe(error, find_home())}. BORG_DEBUG=1 shows the traceback")
