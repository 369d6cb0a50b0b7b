"""`borg install` and `borg uninstall`. A file that cannot be changed is reported, and the rest carry on."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from borg.errors import BorgError, InvalidInput
from borg.integrations.install import files, templates
from borg.integrations.install.clients import Client
from borg.integrations.install.dialects import why_refused
from borg.integrations.install.entries import Server
from borg.integrations.install.launch import AnyLaunch, Launch
from borg.integrations.install.settings import Settings

FAILED, UNCHANGED = "failed", "unchanged"


@dataclass(frozen=True)
class Change:
    client: str
    part: str  # mcp, hooks, skill or backup
    path: str
    status: str  # added, updated, removed, unchanged or failed
    reason: str = ""
    backup: str = ""


# What became of each part of one file: its status, then the reason and the backup.
_Outcomes = dict[str, tuple[str, ...]]


def install(client: Client, launch: AnyLaunch, *, dry_run: bool = False) -> Iterator[Change]:
    for path, entries in client.files.items():
        step = partial(_add_entries, Settings(path, entries), launch, dry_run)
        yield from _attempt(client, path, [entry.label for entry in entries], step)
    if client.hook_script:
        step = partial(_add_whole_file, "hooks", client.hook_script, templates.opencode_plugin(launch), dry_run)
        yield from _attempt(client, client.hook_script, ["hooks"], step)
    # Shared settings get no skill: it would tell the model to call Borg on machines that do not have it.
    if client.skill and isinstance(launch, Launch):
        step = partial(_add_whole_file, "skill", client.skill, templates.skill(), dry_run)
        yield from _attempt(client, client.skill, ["skill"], step)


def uninstall(client: Client, *, dry_run: bool = False) -> Iterator[Change]:
    for path, entries in client.all_files.items():
        step = partial(_remove_entries, Settings(path, entries), dry_run)
        yield from _attempt(client, path, [entry.label for entry in entries], step)
    for part, file in (("hooks", client.hook_script), ("skill", client.skill)):
        if file:
            yield from _attempt(client, file, [part], partial(_remove_whole_file, part, file, dry_run))


def manual_repairs(client: Client) -> Iterator[tuple[Path, str]]:
    """Changes that the wiring needs and that only the user should make, each with its file."""
    for path, entries in client.files.items():
        with suppress(BorgError, OSError):  # The install has reported these.
            data = files.read(path) or b""
            document = Settings(path, entries).open(data)
            if reason := why_refused(client.name, path, data):
                yield path, reason
            servers = [entry for entry in entries if isinstance(entry, Server)]
            for name in (name for server in servers for name in server.other_names(document)):
                yield path, f"the server {name!r} is Borg too; remove it, or its tools are listed twice"


def mentions_borg(data: bytes | None) -> bool:
    """A file that does not mention Borg is not parsed, so it is not reported even if it is broken."""
    return b"borg" in (data or b"").replace(b"\0", b"")


def reason_of(error: BorgError | OSError) -> str:
    return getattr(error, "strerror", None) or str(error)


def _attempt(client: Client, path: Path, parts: list[str], step: Callable[[], _Outcomes]) -> list[Change]:
    try:
        outcomes = step()
    except (BorgError, OSError) as error:
        outcomes = dict.fromkeys(parts, (FAILED, reason_of(error)))
    return [Change(client.name, part, str(path), *outcome) for part, outcome in outcomes.items()]


def _add_entries(settings: Settings, launch: AnyLaunch, dry_run: bool) -> _Outcomes:
    before = after = files.read(settings.path)
    document, outcomes = settings.open(before), _Outcomes()
    changed = {}
    for entry in settings.entries:
        try:
            edited = settings.with_entry(after, entry, launch)
        except InvalidInput as error:
            outcomes[entry.label] = (FAILED, str(error))
            continue
        outcomes[entry.label] = (UNCHANGED,)
        if edited != after:
            after, changed[entry.label] = edited, "updated" if entry.is_in(document) else "added"
    if not changed:
        return outcomes
    files.check_writable(settings.path)
    backup = None if before is None else settings.backup_before_change(before)
    if not dry_run:
        if backup is None:
            files.drop_backup(settings.path)  # Of an earlier file, which uninstalling must not bring back.
        else:
            files.save_backup(settings.path, backup)
        files.replace(settings.path, before, after)
    saved = "" if backup is None else str(files.backup_of(settings.path))
    return outcomes | {part: (status, "", saved) for part, status in changed.items()}


def _remove_entries(settings: Settings, dry_run: bool) -> _Outcomes:
    before = files.read(settings.path)
    if before is None or not mentions_borg(before) or not settings.has_borg(before):
        return _remove_backup(settings, before, dry_run)
    document = settings.open(before)
    files.check_writable(settings.path)
    after = settings.without_borg(before)
    if not dry_run:
        files.replace(settings.path, before, after)
        files.drop_backup(settings.path)
    return {entry.label: ("removed",) for entry in settings.entries if entry.is_in(document)}


def _remove_backup(settings: Settings, data: bytes | None, dry_run: bool) -> _Outcomes:
    """For a file whose entries were removed by hand. The backup may hold keys, so it goes unless it is needed."""
    backup = files.backup_of(settings.path)
    if backup.parent.is_symlink() or not backup.exists():
        return {}
    try:
        is_intact = bool(settings.open(data).data)
    except InvalidInput:
        is_intact = False
    if not is_intact:
        return {"backup": (UNCHANGED, f"it is gone, empty or broken, so its copy stays in {files.BACKUP_FOLDER}/")}
    if not dry_run:
        files.drop_backup(settings.path)
    return {"backup": ("removed",)}


def _add_whole_file(part: str, path: Path, content: bytes, dry_run: bool) -> _Outcomes:
    before = files.read(path)
    if before == content:
        return {part: (UNCHANGED,)}
    if before is not None and templates.MARK not in before:
        return {part: (UNCHANGED, "a file of your own has this name")}
    files.check_writable(path)
    if not dry_run:
        files.replace(path, before, content)
    return {part: ("added" if before is None else "updated",)}


def _remove_whole_file(part: str, path: Path, dry_run: bool) -> _Outcomes:
    before = files.read(path)
    if templates.MARK not in (before or b""):
        return {}
    if not dry_run:
        files.replace(path, before, None)
    return {part: ("removed",)}
