"""Fill the regex cache, by running the hook on the seeds' errors in a scratch home. The package's build runs this."""

import json
import os
import tempfile
from collections.abc import Iterator
from itertools import cycle

from borg import regex_cache
from borg.integrations.hooks.wiring import tool_payload

Event = dict[str, object]
_COMMANDS = ("make", "cd app && python -m pytest -q 2>&1 | tail -20", "npm run lint; npx tsc --noEmit", "go test ./...")
_SEEDS_PER_PACK = 4


def precompile() -> None:
    with tempfile.TemporaryDirectory() as folder, regex_cache.saving():
        # Imported here, as some modules compile patterns when they load.
        from borg.integrations.hooks import handle

        os.environ.pop("BORG_DATABASE", None)
        os.environ.update(HOME=folder, USERPROFILE=folder, BORG_HOME=os.path.join(folder, ".borg"))
        fixes = map(_fixing, cycle(_COMMANDS), _seed_errors())
        for number, events in enumerate([*fixes, _everyday_work()]):
            for event in events:
                handle("claude-code", json.dumps(event | {"session_id": str(number), "cwd": folder}).encode())


def _seed_errors() -> Iterator[str]:
    from borg.seeds.packs import BUILT_IN, read_pack

    for pack in sorted(BUILT_IN.glob("*.toml")):
        for seed in read_pack(pack)[:_SEEDS_PER_PACK]:
            yield seed["errors_encountered"][0]


def _fixing(command: str, error: str) -> list[Event]:
    return [
        {"hook_event_name": "SessionStart", "source": "startup"},
        {"hook_event_name": "UserPromptSubmit", "prompt": "Make the build pass."},
        tool_payload("Bash", {"command": command}, error=f"Exit code 1\n{error}"),
        tool_payload("Bash", {"command": "sed -i 's/1.0/2.0/' setup.cfg && pip install widget"}),
        tool_payload("Bash", {"command": command}, output="3 passed"),
    ]


def _everyday_work() -> list[Event]:
    return [
        tool_payload("Read", {"file_path": "app.py"}, error="File does not exist."),
        tool_payload("Read", {"file_path": "src/app.py"}),
        tool_payload("Edit", {"file_path": "src/app.py", "old_string": "limit = 1", "new_string": "limit = 2"}),
        tool_payload("Bash", {"command": "git status && git diff && git add -A && git commit -m Fix"}),
        {"hook_event_name": "SessionEnd"},
    ]


if __name__ == "__main__":
    precompile()
