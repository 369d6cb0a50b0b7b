"""Runs a recipe to prove that its error appears, that each dead end leaves it in place, and that the fix clears it."""

import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from borg.seeds.neutral import neutral
from borg.seeds.recipe import Recipe
from borg.seeds.workspace import Output, Workspace, workspace

SHOWN_CHARACTERS = 2000


@dataclass(frozen=True)
class Verification:
    recipe: Recipe
    result: Literal["pass", "skip", "fail"]
    reason: str = ""
    errors: list[str] = field(default_factory=list)  # the command's output, then the other wordings; not yet scrubbed
    versions: dict[str, str] = field(default_factory=dict)


class _StepFailed(Exception):
    def __init__(self, reason: str, output: Output) -> None:
        super().__init__(f"{reason} (exit status {output.status})\n{output.text[-SHOWN_CHARACTERS:]}")


def verify(recipe: Recipe, cache: Path | None = None) -> Verification:
    """Executes the recipe's shell steps as the current user. `cache` keeps downloads between runs."""
    if missing := [command for command in ("bash", *recipe.needs) if not _is_usable(command)]:
        return Verification(recipe, "skip", f"needs {', '.join(missing)}")
    try:
        with workspace(recipe.files, cache) as space:
            try:
                return _run_steps(recipe, space)
            except _StepFailed as error:
                return Verification(recipe, "fail", neutral(str(error), space))
            finally:
                if recipe.teardown:
                    with suppress(subprocess.TimeoutExpired):
                        space.run(recipe.teardown)
    except subprocess.TimeoutExpired as error:
        return Verification(recipe, "fail", f"a step did not end within {error.timeout:.0f} s")
    except (OSError, ValueError) as error:
        return Verification(recipe, "fail", f"a file could not be written or a step started: {error}")


def _is_usable(command: str) -> bool:
    if not (path := shutil.which(command)):
        return False
    # pyenv keeps a shim on PATH for every Python, selected or not; an unselected one exits with 127.
    is_shim = Path(path).parent.name == "shims"
    return not is_shim or subprocess.run([path, "--version"], capture_output=True, input=b"").returncode != 127


def _run_steps(recipe: Recipe, space: Workspace) -> Verification:
    _expect_success(space, recipe.setup, "the set-up failed")
    versions = {name: _version(space, name, command) for name, command in recipe.versions.items()}
    errors = [_expect_failure(space, recipe.command, recipe.expect, "the error did not appear")]
    for number, command in enumerate(recipe.other_commands, 1):
        errors.append(_expect_failure(space, command, "", f"other command {number} did not fail with a message"))
    for number, dead_end in enumerate(recipe.dead_ends, 1):
        _expect_success(space, dead_end.run, f"dead end {number} could not be applied")
        _expect_failure(
            space, dead_end.command or recipe.command, recipe.expect, f"the error was gone after dead end {number}"
        )
    _expect_success(space, recipe.fix.run, "the fix could not be applied")
    checked = _expect_success(space, recipe.check, "the check failed after the fix")
    if recipe.expect in checked.text:
        raise _StepFailed("the error was still printed after the fix", checked)
    return Verification(recipe, "pass", errors=[neutral(error, space) for error in errors], versions=versions)


def _expect_success(space: Workspace, script: str, complaint: str) -> Output:
    output = space.run(script)
    if output.status != 0:
        raise _StepFailed(complaint, output)
    return output


def _expect_failure(space: Workspace, script: str, expect: str, complaint: str) -> str:
    output = space.run(script)
    if output.status == 0 or expect not in output.text or not output.text.strip():
        raise _StepFailed(complaint, output)
    return output.text


def _version(space: Workspace, name: str, command: str) -> str:
    output = _expect_success(space, command, f"the version command of {name} failed")
    if not (found := re.search(r"\d+(?:\.\d+)+", output.text) or re.search(r"\d+", output.text)):
        raise _StepFailed(f"the version command of {name} printed no version", output)
    return found[0]
