"""What a script of package.json runs, so that a passing `npm run prepare` can show that `npm test` passes."""

import json

from borg.capture import goals
from borg.capture.shell import Part, parse

RUNNERS = ("npm", "pnpm", "yarn", "bun")
SERIES_RUNNERS = ("npm-run-all", "run-s", "run-p")  # Each operand is a script.
MAX_COMMANDS = 100


def commands_of(part: Part, manifest: str) -> list[Part]:
    """The commands that must pass for this one to pass. `manifest` is the text of the package.json in its folder."""
    try:
        scripts = dict(json.loads(manifest)["scripts"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return []
    found: list[Part] = []
    waiting = [part]
    while waiting and len(found) < MAX_COMMANDS:
        for name in _script_names(waiting.pop()):
            commands = parse(str(scripts.pop(name, "")))
            if all(command.joint in ("", "&&") and not command.folder for command in commands):
                found += commands
                waiting += commands
                found += parse(f"{part.program} run {name}") if commands else []
    return found


def _script_names(part: Part) -> list[str]:
    """Empty if the command has more arguments, which could limit the script or send it to another package."""
    if part.program in SERIES_RUNNERS:
        return list(part.operands)
    name = goals.task(part) if part.program in RUNNERS else ""
    is_plain = name and set(part.arguments) <= {"run", "run-script", "-s", "--silent", name}
    return [f"pre{name}", name, f"post{name}"] if is_plain else []
