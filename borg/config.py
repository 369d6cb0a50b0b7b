"""Where Borg keeps its state, and the user's settings in `config.toml`."""

from __future__ import annotations

import os

from borg.errors import InvalidInput, StorageError

# The hook for a prompt imports this module, and these would add a quarter to its time.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any

CONFIG_FILE = "config.toml"
DATABASE_FILE = "borg.db"


def find_home(home: str | os.PathLike[str] | None = None) -> Path:
    from pathlib import Path

    return Path(home_folder(home))


def home_folder(home: str | os.PathLike[str] | None = None) -> str:
    # A trial's run must reach its own copy even through a hook whose command sets BORG_HOME.
    home = home or os.environ.get("BORG_TRIAL_HOME") or os.environ.get("BORG_HOME") or "~/.borg"
    # MCP clients pass `env` without a shell, so a "~" arrives unexpanded.
    return os.path.abspath(os.path.expanduser(home))


def prepare_home(home: Path) -> None:
    """Create the folder if it is missing, and close it to other users."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = home.stat()
        # A sticky folder such as /tmp belongs to everyone; the files in it are private by their own mode.
        is_ours = os.name == "posix" and status.st_uid == os.geteuid() and not status.st_mode & 0o1000
        if is_ours and status.st_mode & 0o077:
            home.chmod(status.st_mode & 0o700)
    except FileExistsError:
        raise StorageError(f"BORG_HOME ({home}) is a file; it must be a folder") from None
    except OSError as error:
        raise StorageError(f"cannot use {home} as BORG_HOME: {error.strerror}") from None


def open_private(path: str, flags: int) -> int:
    """An `opener` for `open()` that creates files readable by their owner alone."""
    return os.open(path, flags, 0o600)


def config_stamp(home: Path) -> tuple[int, int] | None:
    """The settings file's time and size, by which a long-lived process notices an edit."""
    try:
        status = (home / CONFIG_FILE).stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def read_config(home: Path) -> dict[str, Any]:
    path = home / CONFIG_FILE
    try:
        content = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}") from None
    import tomllib  # Most homes have no settings, and every hook would pay for this import.

    from borg.text import decode

    try:
        return tomllib.loads(decode(content))
    except tomllib.TOMLDecodeError as error:
        raise InvalidInput(f"{path} is not valid TOML: {error}") from None


def scrub_patterns(config: dict[str, Any]) -> list[str]:
    """The user's extra patterns. A misspelt setting is an error, as ignoring it would let private text be stored."""
    section = config.get("scrub", {})
    has_wrong_case = any(name.lower() == "scrub" and name != "scrub" for name in config)
    if not isinstance(section, dict) or "patterns" in config or has_wrong_case:
        raise InvalidInput(f"{CONFIG_FILE}: scrub patterns go in a [scrub] table, as patterns = ['...']")
    if unknown := sorted(section.keys() - {"patterns"}):
        raise InvalidInput(
            f"{CONFIG_FILE}: [scrub] has no setting {unknown[0]!r}. It takes only 'patterns'; "
            "the scrubber cannot be switched off"
        )
    patterns = section.get("patterns", [])
    if not isinstance(patterns, list) or not all(isinstance(pattern, str) for pattern in patterns):
        raise InvalidInput(f"{CONFIG_FILE}: [scrub] patterns must be a list of strings")
    return patterns


def shows_hints(config: dict[str, Any]) -> bool:
    """Whether the person sees a line for each hint."""
    return _is_on_for_hooks(config, "show_hints")


def asks_for_fixes(config: dict[str, Any]) -> bool:
    """Whether an agent may be asked what fixed the errors that capture cannot explain."""
    return _is_on_for_hooks(config, "ask_for_fixes")


def _is_on_for_hooks(config: dict[str, Any], name: str) -> bool:
    """A mistyped value must not cost the agent its hint."""
    hooks = config.get("hooks", {})
    value = hooks.get(name) if isinstance(hooks, dict) else None
    return str(config.get(name, value)).lower() not in ("false", "no", "off", "0")


def semantic_model(config: dict[str, Any]) -> str:
    """The name or folder of the model for search by meaning, or "" if that is switched off."""
    section = config.get("semantic", {})
    if not isinstance(section, dict) or section.keys() - {"model"} or not isinstance(section.get("model", ""), str):
        raise InvalidInput(f"{CONFIG_FILE}: [semantic] takes only model = 'a name on Hugging Face, or a folder'")
    return str(section.get("model", ""))


def write_section(home: Path, name: str, settings: dict[str, str] | None) -> None:
    """Replace one table of the settings, or with None remove it. The rest of the file keeps its text."""
    import tomlkit

    from borg.text import decode

    read_config(home)  # Explains a file that cannot be read.
    prepare_home(home)
    path = (home / CONFIG_FILE).resolve()
    document = tomlkit.parse(decode(path.read_bytes()) if path.exists() else "")
    if settings is None:
        document.pop(name, None)
    else:
        document[name] = settings
    # Replaced in one step: a half-written file would lack the user's scrub patterns.
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    with open(partial, "w", encoding="utf-8", newline="", opener=open_private) as file:
        file.write(tomlkit.dumps(document))
    partial.replace(path)
