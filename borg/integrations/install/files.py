"""Reads and replaces other programs' files, keeping their encoding, mode, owner and links."""

import errno
import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from borg.config import find_home, prepare_home
from borg.errors import InvalidInput, StorageError
from borg.text import digest, encoding_of

MAX_BYTES = 64_000_000
BACKUP_FOLDER = ".borg-backup"


def read(path: Path) -> bytes | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        raise InvalidInput("not a regular file")
    if status.st_size > MAX_BYTES:
        raise InvalidInput(f"larger than {MAX_BYTES:,} bytes")
    return path.read_bytes()


def decode(data: bytes) -> str:
    """Bytes that are not valid text are kept as surrogates, so that `encode` writes them back."""
    try:
        return data.decode(_codec(data), "surrogateescape")
    except UnicodeError:
        raise InvalidInput(f"not valid {_codec(data)}") from None


def encode(text: str, like: bytes) -> bytes:
    return text.encode(_codec(like), "surrogateescape")


def _codec(data: bytes) -> str:
    """Clients read a Windows-1252 file as UTF-8, so what Borg adds to one must be UTF-8 too."""
    return encoding_of(data).replace("cp1252", "utf-8")


def check_writable(path: Path) -> None:
    """A rename would replace a read-only file, but its owner has asked for it not to change."""
    if path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise StorageError("it is read-only")


def replace(path: Path, before: bytes | None, after: bytes | None) -> None:
    """None stands for no file. A link stays, and its target changes."""
    target = Path(os.path.realpath(path))
    if after is None:
        _check_unchanged(target, before)
        target.unlink()
        _remove_folders(target.parent)
    else:
        _make_folders(target.parent)
        if before is not None and target.stat().st_nlink > 1:
            _overwrite(target, before, after)
            return
        try:
            _write(target, before, after)
        except OSError as error:
            if error.errno != errno.EBUSY:  # A file that is mounted by itself, as containers do.
                raise
            _overwrite(target, before, after)


def is_linked(path: Path) -> bool:
    """Whether the file has another name, such as one in a dotfiles repository."""
    return path.is_symlink() or (path.exists() and path.stat().st_nlink > 1)


def backup_of(path: Path) -> Path:
    # Settings hold API keys, so the copy stays beside them, out of BORG_HOME, in a folder that git ignores.
    return path.parent / BACKUP_FOLDER / path.name


def save_backup(path: Path, data: bytes) -> None:
    backup = backup_of(path)
    backup.parent.mkdir(mode=0o700, exist_ok=True)
    if backup.parent.is_symlink():
        raise StorageError(f"{backup.parent} is a link, so no backup can go there")
    for file, content in ((backup.with_name(".gitignore"), b"*\n"), (backup, data)):
        _write(file, read(file), content)


def drop_backup(path: Path) -> None:
    backup = backup_of(path)
    if backup.parent.is_symlink() or not backup.exists():
        return
    backup.unlink()
    if os.listdir(backup.parent) == [".gitignore"]:
        backup.with_name(".gitignore").unlink()
        backup.parent.rmdir()
        _remove_folders(Path(os.path.realpath(path.parent)))


def _write(path: Path, before: bytes | None, data: bytes) -> None:
    """All or nothing. A new file is private, because its client will add keys to it."""
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(handle)
        if before is not None:
            status = path.stat()
            if hasattr(os, "chown"):
                with suppress(PermissionError):
                    os.chown(temporary, status.st_uid, status.st_gid)
            os.chmod(temporary, stat.S_IMODE(status.st_mode))
        _check_unchanged(path, before)
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)


def _overwrite(path: Path, before: bytes | None, data: bytes) -> None:
    """Where a rename is refused, or would part the file from its hard links."""
    _check_unchanged(path, before)
    with path.open("r+b") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())


def _check_unchanged(path: Path, before: bytes | None) -> None:
    if read(path) != before:
        raise StorageError("another program changed it just now; try again")


def _make_folders(folder: Path) -> None:
    for missing in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
        prepare_home(find_home())
        _marker(missing).parent.mkdir(mode=0o700, exist_ok=True)
        _marker(missing).touch(mode=0o600)
        missing.mkdir(exist_ok=True)


def _remove_folders(folder: Path) -> None:
    """Only those that Borg made: an empty folder may be all that shows a client to be installed."""
    with suppress(OSError):
        while _marker(folder).exists():
            folder.rmdir()
            _marker(folder).unlink()
            folder = folder.parent


def _marker(folder: Path) -> Path:
    return find_home() / "made-folders" / digest(str(folder))
