"""A run's own copy of the agent's settings, so that Borg can be switched on and off without touching the user's."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

import tomlkit

from borg.experiment.trial.agents import Preset
from borg.text import decode

_CLAUDE_STATE = ".claude.json"


def copy_settings(preset: Preset, target: Path) -> bool:
    """Fill `target` for the preset's variable to name. Returns whether the user has any settings for this agent."""
    moved = os.environ.get(preset.variable)
    source = Path(moved).expanduser().absolute() if moved else Path.home() / preset.default_folder
    originals = {path.relative_to(source): path for pattern in preset.settings for path in source.glob(pattern)}
    if _CLAUDE_STATE in preset.settings and not moved:  # By default it lies beside the folder, not in it.
        originals[Path(_CLAUDE_STATE)] = Path.home() / _CLAUDE_STATE
    target.mkdir(parents=True)
    for name, original in originals.items():
        _copy(original, target / name)
    _drop_plugins(target)
    for file in preset.sign_in:
        if (source / file).is_file():
            (target / file).parent.mkdir(exist_ok=True)
            (target / file).symlink_to(source / file)
    return any(path.is_file() for path in target.rglob("*"))


def _copy(original: Path, copy: Path) -> None:
    """Links are followed, since Borg's installer would write through one into the user's own file."""
    copy.parent.mkdir(exist_ok=True)
    if original.is_dir():
        shutil.copytree(original, copy, ignore_dangling_symlinks=True)
    elif original.is_file():
        shutil.copyfile(original, copy)


def _drop_plugins(folder: Path) -> None:
    """Claude Code and Codex may fetch a plugin that their settings name, and Borg may be one of them.

    A file that cannot be parsed is left for the agent to report.
    """
    for name, parser, key in (("settings.json", json, "enabledPlugins"), ("config.toml", tomlkit, "plugins")):
        with suppress(FileNotFoundError, ValueError):
            settings = parser.loads(decode((folder / name).read_bytes()))
            if isinstance(settings, dict) and settings.pop(key, None):
                (folder / name).write_text(parser.dumps(settings), encoding="utf-8")
