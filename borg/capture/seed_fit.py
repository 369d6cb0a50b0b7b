"""Whether a seed fits a failure well enough to be offered unasked.

The judge compares only messages, and many programs print the same ones. A seed was written for one tool, so the failing
program, the project and the versions in the log must agree with it too.
"""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from borg.capture import goals, symptoms
from borg.capture.failures import Failure
from borg.trace.environment import environment_in, is_newer, technology_in

MIN_CONFIDENCE = 0.85


class Ecosystem(NamedTuple):
    technologies: str  # as seeds and `technology_in` name them
    programs: str
    markers: str  # files at the root of its projects


ECOSYSTEMS = (
    Ecosystem(
        "python pip conda django pytorch",
        "python pip pipx uv poetry pdm conda pytest unittest tox nox ruff mypy flask django-admin jupyter",
        "pyproject.toml setup.py setup.cfg requirements.txt",
    ),
    Ecosystem(
        "node typescript npm pnpm yarn nextjs react vite jest eslint webpack angular vue prisma",
        "node npm pnpm yarn bun deno tsc tsx ts-node jest vitest mocha eslint vite next webpack turbo nx",
        "package.json",
    ),
    Ecosystem("go", "go gofmt golangci-lint", "go.mod"),
    Ecosystem("rust", "cargo rustc rustup", "Cargo.toml"),
    Ecosystem(
        "java jvm kotlin gradle maven spring spring-boot android",
        "java javac mvn mvnw gradle gradlew",
        "pom.xml build.gradle build.gradle.kts",
    ),
    Ecosystem("ruby rails", "ruby gem bundle rake rails rspec", "Gemfile"),
    Ecosystem("dotnet", "dotnet", ""),
    Ecosystem("php laravel", "php composer", "composer.json"),
    Ecosystem("c c++ gcc clang cmake make", "gcc g++ cc clang cmake make ninja", "CMakeLists.txt"),
)
# The project says nothing about these: a seed of theirs fits whatever printed its error.
UNIVERSAL = ("shell", "zsh", "linux", "macos", "windows", "tls", "networking", "ssh", "apt")
RUNTIME_NAMES = {"python": "Python", "node": r"Node(?:\.js)?", "go": "Go", "rust": "Rust", "ruby": "Ruby"}
IN_DEPENDENCY = r"node_modules/|-packages/"


class Seed(NamedTuple):
    technology: str
    task: str
    headline: str  # of the error that matched
    errors: str
    advice: str  # its cause and its fix
    confidence: float

    @property
    def text(self) -> str:
        return f"{self.task}\n{self.errors}\n{self.advice}"


def objection_to(seed: Seed, failure: Failure, root: str) -> str:
    """Why the seed should not be offered; "" if it fits. `root` is the project's folder."""
    return next((reason for reason, applies in OBJECTIONS if applies(seed, failure, root)), "")


def _is_uncertain(seed: Seed, _failure: Failure, _root: str) -> bool:
    return seed.confidence < MIN_CONFIDENCE


def _is_for_another_program(seed: Seed, failure: Failure, _root: str) -> bool:
    """Any program built on the same parser words "unknown flag" alike."""
    if not symptoms.shows(symptoms.WRONG_USAGE, failure.headline):
        return False
    named = f"{seed.technology} {seed.task} {seed.errors}"
    programs = [part.program for part in failure.parts]
    is_run_by_task = any(program in goals.TASK_RUNNERS for program in programs)
    is_named = any(symptoms.mentions(named, program) for program in programs)
    return not (is_named or (is_run_by_task and symptoms.mentions(failure.log, seed.technology)))


def _is_for_another_ecosystem(seed: Seed, failure: Failure, root: str) -> bool:
    programs = {part.program for part in failure.parts}
    if seed.technology in UNIVERSAL or seed.technology in programs:
        return False
    seen = technology_in(failure.log) or ""
    ecosystem = next((known for known in ECOSYSTEMS if seed.technology in known.technologies.split()), None)
    if ecosystem is None:  # A tool or a library, which must then show itself.
        name = re.split(r"[-.]", seed.technology)[0]
        is_shown = seen == seed.technology or name in f"{failure.command}\n{failure.log}".lower()
        return not (is_shown or _has_same_words(seed, failure))
    if programs & set(ecosystem.programs.split()) or seen in ecosystem.technologies.split():
        return False
    # A script or a task runner may start anything that the project uses.
    is_other_language = any(programs & set(known.programs.split()) - {"make"} for known in ECOSYSTEMS)
    is_used_here = any(os.path.exists(os.path.join(root, marker)) for marker in ecosystem.markers.split())
    return is_other_language or not (is_used_here or _has_same_words(seed, failure))


def _has_same_words(seed: Seed, failure: Failure) -> bool:
    """A long message, word for word, shows which tool printed it."""
    said = symptoms.telling_words(seed.headline)
    return len(said) >= 5 and said <= symptoms.words(failure.log)


def _is_for_a_later_version(seed: Seed, failure: Failure, _root: str) -> bool:
    """The seed blames a change in Python 3.12, and the log comes from 3.9."""
    for runtime, version in environment_in(failure.log).items():
        name = RUNTIME_NAMES.get(runtime)
        since = name and re.search(
            rf"(?:[Ss]ince {name} (\d[\d.]*\d)|{name} (\d[\d.]*\d)(?: or later| and later|\+| removed| made))",
            seed.text,
        )
        is_remedy = since and re.search(r"(?i)older|before|too old|upgrade|needs|requires", seed.text)
        if since and not is_remedy and is_newer(since[1] or since[2], version):
            return True
    return False


def _is_raised_in_a_dependency(seed: Seed, failure: Failure, _root: str) -> bool:
    """Advice on how to write one's own code does not help when a dependency's file cannot be parsed."""
    location = re.search(r"(?m)^(\S+):\d+\n.*\n *\^", failure.log)
    if not location or not re.search(IN_DEPENDENCY, location[1]):
        return False
    return not re.search(rf"{IN_DEPENDENCY}|(?i:dependenc)", seed.text)


def _misses_the_projects_own_module(_seed: Seed, failure: Failure, root: str) -> bool:
    """Installing a package of that name would hide the code that the agent is working on."""
    missed = re.findall(r"No module named '?(\w+)", failure.log)
    return any(os.path.isdir(os.path.join(root, folder, name)) for name in missed for folder in ("", "src"))


def _quotes_another_kind_of_value(seed: Seed, failure: Failure, _root: str) -> bool:
    """'docs/plan.md' is a file, while the seed's 'HEAD~1' is not."""
    kinds = [
        {bool(re.search(r"\w\.[a-z]{1,4}$", value)) for value in re.findall(r"""['"`]([^\s'"`]+)['"`]""", text)}
        for text in (seed.headline, failure.headline)
    ]
    return all(kinds) and kinds[0].isdisjoint(kinds[1])


OBJECTIONS: tuple[tuple[str, Callable[[Seed, Failure, str], bool]], ...] = (
    ("the match is uncertain", _is_uncertain),
    ("it is about another program", _is_for_another_program),
    ("it is about another ecosystem", _is_for_another_ecosystem),
    ("it is about a later version", _is_for_a_later_version),
    ("the error is in a dependency", _is_raised_in_a_dependency),
    ("the missing module is the project's own", _misses_the_projects_own_module),
    ("the error quotes another kind of value", _quotes_another_kind_of_value),
)
