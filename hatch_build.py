"""Hatch's build hook: index the shipped seeds, so that a new home starts as a copy of that store."""

import re
import subprocess
import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PREBUILT_STORE = "borg/seeds/prebuilt.db"
# The part of Borg's dependencies that indexing imports.
NEEDED = ("alembic", "google-re2", "pydantic", "snowballstemmer")


class PrebuildSeeds(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [line for line in self.metadata.core.dependencies if re.split(r"[^\w-]", line)[0] in NEEDED]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        subprocess.run([sys.executable, "-m", "borg.service.admin.prebuild"], cwd=self.root, check=True)
        build_data["artifacts"].append(PREBUILT_STORE)
