"""Which seed packs exist and are enabled. Every command lists them, so that must not parse them."""

import os
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from borg import __version__
from borg.text import digest

BUILT_IN = Path(__file__).with_name("packs")
# A store that holds the built-in packs, ready indexed. service/admin/prebuild.py writes it.
PREBUILT_STORE = Path(__file__).with_name("prebuilt.db")
# The setting in which a store lists the packs that it holds.
LOADED_PACKS_SETTING = "packs"


class PackFile(NamedTuple):
    name: str
    path: Path
    stamp: str  # changes when the file does
    built_in: bool


def user_folder(home: Path) -> Path:
    return home / "packs"


def disabled_marker(home: Path, name: str) -> Path:
    """An empty file whose presence disables the pack. Unlike a shared list, it needs no locking."""
    return user_folder(home) / f"{name}.disabled"


def all_packs(home: Path) -> list[PackFile]:
    """The built-in packs, then the user's. A user's file cannot take a built-in pack's name."""
    packs = _packs_in(BUILT_IN, built_in=True)
    taken = {pack.name for pack in packs}
    return packs + [pack for pack in _packs_in(user_folder(home), built_in=False) if pack.name not in taken]


def enabled_packs(home: Path) -> list[PackFile]:
    return [pack for pack in all_packs(home) if not os.path.exists(disabled_marker(home, pack.name))]


def user_stamp(home: Path) -> str:
    """Changes when the user adds, edits, disables or enables a pack. Cheap enough to ask before every lookup."""
    try:
        with os.scandir(user_folder(home)) as entries:
            states = [f"{entry.name} {entry.stat().st_size} {entry.stat().st_mtime_ns}" for entry in entries]
    except OSError:
        return ""
    return digest(*sorted(states)) if states else ""


def read_pack(path: Path) -> list[dict[str, Any]]:
    """The pack's seeds as trace-format dicts, not yet scrubbed. Raises InvalidInput for a bad file."""
    from borg.seeds.pack_format import parse_pack

    return parse_pack(path).traces


def _packs_in(folder: Path, *, built_in: bool) -> list[PackFile]:
    try:
        names = sorted(name for name in os.listdir(folder) if name.endswith(".toml") and not name.startswith("."))
    except OSError:
        return []
    packs = []
    for name in names:
        path = folder / name
        try:
            status = path.stat()
            stamp = _stamp(path, status.st_size, status.st_mtime_ns)
        except PermissionError:
            stamp = "unreadable"  # Reading it as a pack reports that.
        except OSError:  # a dangling link, or a file removed just now
            continue
        packs.append(PackFile(name.removesuffix(".toml"), path, stamp, built_in))
    return packs


@lru_cache(maxsize=256)
def _stamp(path: Path, size: int, modified: int) -> str:
    """From the content, because file times differ between installs and replicas. `modified` only renews the cache."""
    return f"{__version__}-{size}-{zlib.crc32(path.read_bytes())}"
