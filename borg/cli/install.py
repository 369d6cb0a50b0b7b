"""Wiring Borg into agents: `install` and `uninstall`."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from borg.cli.output import JsonOption, print_json
from borg.errors import BorgError, InvalidInput

if TYPE_CHECKING:
    from borg.integrations.install.clients import Client
    from borg.integrations.install.installer import Change

app = typer.Typer()
_NAMES = "claude-code, codex, cursor, gemini, copilot, claude-desktop, cline, vscode, opencode"
_DRY_RUN_WORDS = {"added": "would add", "updated": "would update", "removed": "would remove"}

Names = Annotated[list[str] | None, typer.Argument(metavar="[CLIENT]...", help=f"{_NAMES}. Default: all found.")]
ProjectOption = Annotated[bool, typer.Option("--project", help="Change this project's settings, not the user's.")]
LocalOption = Annotated[
    bool, typer.Option("--local", help="With --project: write this machine's paths, for settings that stay out of git.")
]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]


@app.command()
def install(
    names: Names = None,
    project: ProjectOption = False,
    local: LocalOption = False,
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
) -> None:
    """Wire Borg's MCP server, hooks and skill into your agents. The exit status is 1 if a file was left alone."""
    from borg.integrations.install import installer
    from borg.integrations.install.launch import Launch
    from borg.integrations.install.portable import PROGRAM, PortableLaunch

    if local and not project:
        raise InvalidInput("--local goes with --project; your user settings are local already")
    shared = project and not local and sys.platform != "win32"  # The shared commands need a POSIX shell.
    clients = [client for client in _clients(names, project, shared) if names or (client.is_installed and client.files)]
    if not clients:
        raise InvalidInput(f"found no client to wire; name one of {_NAMES}")
    launch = PortableLaunch() if shared else Launch.current()
    changes = [change for client in clients for change in installer.install(client, launch, dry_run=dry_run)]
    changed = {change.client for change in changes if change.status in _DRY_RUN_WORDS}
    to_do = [*_launch_warnings(shared), *_manual_steps(clients, changed)]
    to_do += [] if dry_run else _upgrade_store()
    if changed and shared:
        to_do.append("Commit these files if you like: they hold no paths, and do nothing where Borg is not installed.")
    elif changed and project:
        to_do.append("Keep these settings out of version control: their paths hold on this machine only.")
    if changed:
        to_do.append("Restart the clients that are open, and run `borg doctor` to test the wiring.")
    runs = {"python": launch.python, **launch.env} if isinstance(launch, Launch) else {"program": PROGRAM}
    _report(changes, to_do, dry_run, as_json, runs)


def _upgrade_store() -> list[str]:
    """So that the first conversation after a new release need not do without the store. Returns what is left to do."""
    from borg.cli.session import cli_session

    try:
        with cli_session() as session:
            if session.home.has_store:
                session.open()
    except BorgError as error:
        return [f"Run `borg doctor`, as the store could not be opened: {error}"]
    return []


def _launch_warnings(shared: bool) -> Iterator[str]:
    """Reasons why the commands just written may not reach this installation and its traces."""
    from borg.config import find_home
    from borg.integrations.install.launch import is_in_a_cache
    from borg.integrations.install.portable import NOT_FOUND, find_program

    if not shared and is_in_a_cache():
        yield "This Borg lives in a cache that may be cleaned. Install it with `uv tool install`, and run this again."
    if shared and not find_program():
        yield f"{NOT_FOUND}. Or add --local, which writes this machine's paths."
    if shared and find_home() != find_home("~/.borg"):
        yield "Set BORG_HOME where your agents start: shared settings do not hold it."


def _manual_steps(clients: "list[Client]", changed: set[str]) -> Iterator[str]:
    from borg.integrations.install.installer import manual_repairs

    for client in clients:
        yield from (f"In {_short(str(path))}, {repair}." for path, repair in manual_repairs(client))
        if client.manual_step and client.name in changed:
            yield f"In {client.name}, {client.manual_step}."


@app.command()
def uninstall(
    names: Names = None, project: ProjectOption = False, dry_run: DryRunOption = False, as_json: JsonOption = False
) -> None:
    """Take Borg out of your agents' settings. Your traces stay."""
    from borg.integrations.install import installer

    changes = [change for client in _clients(names, project) for change in installer.uninstall(client, dry_run=dry_run)]
    if not changes and not as_json:
        where = "this project's settings" if project else "your user settings; --project looks in this project's"
        print(f"Nothing to remove: Borg is not in {where}.")
    _report(changes, [], dry_run, as_json, runs={})


def _clients(names: list[str] | None, project: bool, shared: bool = True) -> "list[Client]":
    from borg.integrations.install.clients import Machine, Project, all_clients, named
    from borg.project import project_root

    machine, root = Machine.current(), project_root(".") if project else None
    # Also from any folder below a home that is a dotfiles repository.
    if root and root.resolve() == machine.home.resolve():
        raise InvalidInput("the project here is your home folder, with your user settings; leave out --project")
    clients = all_clients(machine, Project(root, shared) if root else None)
    if not names:
        return clients
    clients = named(clients, names)
    if without := [client.name for client in clients if not client.files]:
        raise InvalidInput(f"{without[0]} has no settings per project; leave out --project")
    return clients


def _report(changes: "list[Change]", to_do: list[str], dry_run: bool, as_json: bool, runs: dict[str, str]) -> None:
    failures = {(change.path, change.reason): None for change in changes if change.status == "failed"}
    if as_json:
        rows = [asdict(change) for change in changes]
        print_json({"ok": not failures, "dry_run": dry_run, "changes": rows, "runs": runs, "to_do": to_do})
    elif changes:
        print("\n".join(_lines(changes, to_do, dry_run, runs)), flush=True)
    for path, reason in failures:
        print(f"borg: left {path} alone: {reason}", file=sys.stderr)
    raise typer.Exit(1 if failures else 0)


def _lines(changes: "list[Change]", to_do: list[str], dry_run: bool, runs: dict[str, str]) -> Iterator[str]:
    from borg.integrations.install.files import BACKUP_FOLDER

    width = max(len(change.client) for change in changes)
    for change in changes:
        status = _DRY_RUN_WORDS.get(change.status, change.status) if dry_run else change.status
        note = f" ({change.reason})" if change.reason and change.status != "failed" else ""
        yield f"{change.client:{width}}  {change.part:6}  {status:{12 if dry_run else 9}}  {_short(change.path)}{note}"
    if runs:
        settings = "".join(
            f", with {name}={value}" for name, value in runs.items() if name not in ("python", "program")
        )
        start = runs.get("python") or f"{runs['program']} on each machine's PATH"
        yield f"\nAgents start Borg from {start}{settings}"
    if dry_run:
        yield "This was a dry run: nothing has changed."
        return
    if any(change.backup for change in changes):
        yield f"Each file that was there before has a copy in {BACKUP_FOLDER}/ beside it."
    if to_do:
        yield "\nLeft to do:"
        yield from (f"  {step}" for step in to_do)


def _short(path: str) -> str:
    return str("~" / Path(path).relative_to(Path.home())) if Path(path).is_relative_to(Path.home()) else path
