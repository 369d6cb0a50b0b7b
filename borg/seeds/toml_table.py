"""Checked reading of the TOML files that hold packs and recipes. Every error names its file and key."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from borg.errors import InvalidInput

MAX_FILE_BYTES = 8_000_000
NAME = r"[a-z0-9][a-z0-9._-]{0,99}"


@dataclass(frozen=True)
class TomlTable:
    """One TOML table. `where` names its file and position, for error messages."""

    values: Mapping[str, Any]
    where: str

    @staticmethod
    def read(path: Path) -> "TomlTable":
        try:
            with path.open("rb") as file:
                content = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise InvalidInput(f"{path}: cannot be read: {error.strerror}") from error
        if len(content) > MAX_FILE_BYTES:
            raise InvalidInput(f"{path}: larger than the limit of {MAX_FILE_BYTES:,} bytes")
        try:
            return TomlTable(tomllib.loads(content.decode("utf-8-sig")), str(path))
        except RecursionError as error:
            raise InvalidInput(f"{path}: nested too deeply") from error
        except ValueError as error:
            raise InvalidInput(f"{path}: not TOML in UTF-8: {error}") from error

    def error(self, message: str) -> InvalidInput:
        return InvalidInput(f"{self.where}: {message}")

    def allow_only(self, keys: str) -> None:
        """Refuse other keys: a misspelt one would silently drop a step or a dead end."""
        if unknown := sorted(set(self.values) - set(keys.split())):
            raise self.error(f"unknown key {unknown[0]!r}; the keys are {', '.join(keys.split())}")

    def optional_text(self, key: str) -> str:
        value = self.values.get(key, "")
        if not isinstance(value, str):
            raise self.error(f"{key!r} must be a string")
        return value.strip()

    def text(self, key: str) -> str:
        if not (value := self.optional_text(key)):
            raise self.error(f"{key!r} is missing or empty")
        return value

    def name(self, key: str) -> str:
        if not re.fullmatch(NAME, value := self.text(key)):
            raise self.error(f"{key!r} must be at most 100 lower-case letters, digits, dots, hyphens and underscores")
        return value

    def texts(self, key: str) -> list[str]:
        value = self.values.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, str) and item.strip() for item in value):
            raise self.error(f"{key!r} must be a list of non-empty strings")
        return [item.strip() for item in value]

    def mapping(self, key: str) -> dict[str, str]:
        value = self.values.get(key, {})
        if not isinstance(value, dict) or not all(isinstance(item, str) for item in value.values()):
            raise self.error(f"{key!r} must be a table of strings")
        return value

    def table(self, key: str) -> "TomlTable":
        if not isinstance(value := self.values.get(key), dict):
            raise self.error(f"the table [{key}] is missing")
        return TomlTable(value, f"{self.where}: [{key}]")

    def tables(self, key: str) -> list["TomlTable"]:
        value = self.values.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
            raise self.error(f"{key!r} must be written as [[{key}]] tables")
        return [TomlTable(item, f"{self.where}: {key} {number}") for number, item in enumerate(value, 1)]
