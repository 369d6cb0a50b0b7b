"""The made-up conversation with which `borg doctor` tests a hook."""

from pathlib import Path

from borg.store import privacy_marks
from borg.text import digest, new_id


class ProbeConversation:
    def __init__(self, home: Path) -> None:
        self.name, self._home = new_id(), home

    @property
    def is_private(self) -> bool:
        """True once a hook has passed its "#private" prompt to this home."""
        return privacy_marks.is_private(self._home, self.name)

    def delete_files(self) -> None:
        for stem in (digest(self.name), digest(self.name, "")):
            for file in (self._home / privacy_marks.CONVERSATIONS).glob(f"{stem}.*"):
                file.unlink(missing_ok=True)
