"""What a settings file should hold with Borg's entries and without them. Nothing here writes."""

from dataclasses import dataclass
from pathlib import Path

from borg.errors import BorgError
from borg.integrations.install import files
from borg.integrations.install.documents import Document
from borg.integrations.install.entries import Entry
from borg.integrations.install.json_document import JsonDocument
from borg.integrations.install.launch import AnyLaunch, Launch
from borg.integrations.install.toml_document import TomlDocument

# Whether a file has changed apart from Borg's entries does not depend on what they start.
_ANY_LAUNCH = Launch("python")


@dataclass(frozen=True)
class Settings:
    path: Path
    entries: tuple[Entry, ...]

    def open(self, data: bytes | None) -> Document:
        text = files.decode(data or b"")
        return TomlDocument(text) if self.path.suffix == ".toml" else JsonDocument(text)

    def has_borg(self, data: bytes | None) -> bool:
        document = self.open(data)
        return any(entry.is_in(document) for entry in self.entries)

    def with_entry(self, data: bytes | None, entry: Entry, launch: AnyLaunch) -> bytes:
        document = self.open(data)
        entry.add(document, launch)
        return files.encode(document.text, data or b"")

    def without_borg(self, data: bytes) -> bytes | None:
        """The original bytes if nothing else has changed, which is None if there was no file."""
        original = self._original()
        stripped = self._stripped(data, original)
        if original is None and files.is_linked(self.path):  # Borg makes no links, so the file is the user's.
            return stripped
        installed = original
        for entry in self.entries:
            if entry.is_in(self.open(data)):
                try:
                    installed = self.with_entry(installed, entry, _ANY_LAUNCH)
                except BorgError:  # The backup is from before the user made room for this entry.
                    return stripped
        return original if self._stripped(installed or b"", original) == stripped else stripped

    def backup_before_change(self, data: bytes) -> bytes:
        """An update must not replace the only copy of the file as it was before Borg."""
        is_update = files.backup_of(self.path).exists() and self.has_borg(data)
        return kept if is_update and (kept := self.without_borg(data)) is not None else data

    def _original(self) -> bytes | None:
        try:
            backup = files.read(files.backup_of(self.path))
            if backup is None or not self.has_borg(backup):
                return backup
            stripped = self._stripped(backup, None)
        except (BorgError, OSError):
            return None
        return None if files.decode(stripped).strip() in ("", "{}") else stripped

    def _stripped(self, data: bytes, original: bytes | None) -> bytes:
        kept, document = self.open(original).data, self.open(data)
        for entry in self.entries:
            entry.remove(document, kept)
        return files.encode(document.text, data)
