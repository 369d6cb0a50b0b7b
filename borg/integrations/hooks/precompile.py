"""Fill the regex cache, by running the hook on the seeds' errors in a scratch home. The package's build runs this."""

import json
import os
import tempfile
from collections.abc import Iterator

from borg import regex_cache

_COMMANDS = ("make", "cd app && python -m pytest -q 2>&1 | tail -20", "npm run lint; npx tsc --noEmit", "go test ./...")
_SEEDS_PER_PACK = 4


def precompile() -> None:
    with tempfile.TemporaryDirectory() as folder, regex_cache.saving():
        # Imported here, as some modules compile patterns when they load.
        from borg.integrations.hooks import handle

        os.environ.pop("BORG_DATABASE", None)
        os.environ.update(HOME=folder, USERPROFILE=folder, BORG_HOME=os.path.join(folder, ".borg"))
        for number, error in enumerate(_seed_errors()):
            for event in _conversation(_COMMANDS[number % len(_COMMANDS)], error):
                handle("claude-code", json.dumps(event | {"session_id": str(number), "cwd": folder}).encode())


def _seed_errors() -> Iterator[str]:
    from borg.seeds.packs import BUILT_IN, read_pack

    for pack in sorted(BUILT_IN.glob("*.toml")):
        for seed in read_pack(pack)[:_SEEDS_PER_PACK]:
            yield seed["errors_encountered"][0]


def _conversation(command: str, error: str) -> list[dict[str, object]]:
    def shell(line: str, event: str, **result: object) -> dict[str, object]:
        return {"hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": line}} | result

    return [
        {"hook_event_name": "SessionStart", "source": "startup"},
        {"hook_event_name": "UserPromptSubmit", "prompt": "Make the build pass."},
        shell(command, "PostToolUseFailure", error=f"Exit code 1\n{error}"),
        shell("sed -i 's/1.0/2.0/' setup.cfg && pip install widget", "PostToolUse", tool_response={"stdout": "Done"}),
        shell(command, "PostToolUse", tool_response={"stdout": "3 passed"}),
    ]


if __name__ == "__main__":
    precompile()
