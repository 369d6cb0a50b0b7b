"""Hatch's build hook: index the shipped seeds and compile the hook's patterns, so that an agent waits for neither."""

import re
import subprocess
import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Each module to run, and the file that it writes.
STEPS = {
    "borg.service.admin.prebuild": "borg/seeds/prebuilt.db",
    "borg.integrations.hooks.precompile": "borg/regexes.cache",
}
# The part of Borg's dependencies that those import.
NEEDED = ("alembic", "google-re2", "pydantic")


class Prebuild(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [line for line in self.metadata.core.dependencies if re.split(r"[^\w-]", line)[0] in NEEDED]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        for module, file in STEPS.items():
            subprocess.run([sys.executable, "-m", module], cwd=self.root, check=True)
            build_data["artifacts"].append(file)
