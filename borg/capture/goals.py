"""What a command is meant to achieve. Two commands with one goal can be two attempts at the same thing."""

import re

from borg.capture.shell import Part, file_name

INSTALL, BUILD, TEST, LINT, TYPECHECK, FORMAT = "install", "build", "test", "lint", "typecheck", "format"
RUN = "run"  # any other command
TOOL = "tool"  # a call of a tool other than the shell
CHECKS = (TEST, LINT, TYPECHECK)

PACKAGE_MANAGERS = frozenset(
    str.split(
        "pip pipx uv poetry pipenv pdm conda mamba micromamba npm pnpm yarn bun apt apt-get apk dnf yum zypper brew "
        "choco winget gem bundle composer cargo rustup go dotnet"
    )
)
# Programs whose first operand names a task, such as `npm run lint` or `go test`.
TASK_RUNNERS = frozenset(
    str.split(
        "npm pnpm yarn bun deno turbo nx lerna make just task mise poe hatch rake go cargo dotnet mvn mvnw "
        "gradle gradlew swift mix composer bazel invoke inv gulp grunt"
    )
)
# Options of task runners and package managers that take a value, which is then neither a task nor a package.
VALUE_OPTIONS = frozenset(
    str.split(
        "--filter -F -C --cwd --dir --prefix --workspace --directory --python --index-url --extra-index-url -i "
        "--registry --cache --cache-dir --target --manifest-path --jobs"
    )
)
TOOLS = {
    TEST: "pytest unittest doctest tox nox nosetests jest vitest mocha ava tap karma rspec phpunit ctest",
    LINT: "ruff flake8 pylint eslint biome oxlint stylelint markdownlint golangci-lint staticcheck shellcheck rubocop "
    "pre-commit hadolint actionlint xo standard tslint jshint pycodestyle pyflakes",
    TYPECHECK: "mypy pyright ty tsc vue-tsc tsgo",
    FORMAT: "black isort prettier gofmt goimports gofumpt rustfmt",
    BUILD: "gcc g++ cc clang javac rustc cmake ninja webpack rollup esbuild tsup sphinx-build",
}
# Words in the name of a task or script. The first goal that fits decides, so "test:types" is a type check.
TASK_WORDS = {
    TYPECHECK: {"typecheck", "types", "type", "typings", "tsc"},
    LINT: {"lint", "clippy", "vet"},
    TEST: {"test", "tests", "runtests", "spec", "e2e", "nextest"},
    FORMAT: {"fmt", "format"},
    BUILD: {"build", "compile", "bundle", "package"},
}
CONFIGURERS = ("configure", "autoreconf", "autogen.sh")
INSTALL_VERBS = {"install", "reinstall", "i", "add", "get", "require", "upgrade", "update"}
REMOVE_VERBS = {"uninstall", "remove", "rm", "un", "purge"}
SYNC_VERBS = {"ci", "sync", "lock", "restore", "tidy", "download", "vendor"}
INTERPRETERS = frozenset(("python", "node", "bash", "sh", "zsh", "ruby", "perl", "php", "deno", "tsx", "ts-node"))
_VERB_GROUPS = {"pip", "tool", "python", "component", "target", "toolchain", "mod", "global"}
_TOOL_GOALS = {tool: goal for goal, tools in TOOLS.items() for tool in tools.split()}


def goal_of(part: Part) -> str:
    if part.program in PACKAGE_MANAGERS and _install_verb(part) is not None:
        return INSTALL
    if part.program in _TOOL_GOALS:
        return FORMAT if part.operands[:1] == ("format",) else _TOOL_GOALS[part.program]
    if part.program in TASK_RUNNERS:
        name = task(part)
        if name in _TOOL_GOALS or name in ("", "all"):
            return _TOOL_GOALS.get(name, BUILD if part.program == "make" else RUN)
        if name.partition(":")[0] in ("check", "verify", "validate") and _named_goal(name) == RUN:
            return {"cargo": TYPECHECK, "make": TEST}.get(part.program, LINT)
        if is_file(name):  # Make is told which file to build, and other runners which to run.
            return BUILD if part.program == "make" else RUN
        return _named_goal(name)
    return _script_goal(part)


def configures(part: Part) -> bool:
    """It prepares a build, and compiles none of the project's code."""
    if part.program == "cmake":
        return {"--build", "--install", "-E", "-P"}.isdisjoint(part.arguments)
    return part.program in CONFIGURERS


def task(part: Part) -> str:
    """The task that a task runner is asked for: "lint" in `pnpm --filter web run lint`."""
    found = operands(part)
    if found[:1] == ["workspace"]:
        found = found[2:]
    if found[:1] in (["run"], ["run-script"], ["task"]) and part.program not in ("go", "cargo", "dotnet"):
        found = found[1:]
    if found[:1] == ["clean"] and len(found) > 1:
        found = found[1:]
    return found[0] if found else ""


def operands(part: Part) -> list[str]:
    """The operands without the values of options, as far as those are known."""
    previous = ("", *part.arguments)
    pairs = zip(previous, part.arguments, strict=False)
    found = [word for before, word in pairs if not word.startswith("-") and before not in VALUE_OPTIONS]
    return [word for word in found if not is_setting(word)]


def is_setting(word: str) -> bool:
    """`CFLAGS=-fcommon`, as make and configure take it after their name."""
    return bool(re.match(r"[A-Z][A-Z\d_]*=(?!=)", word))


def packages(part: Part) -> list[str] | None:
    """What the command installs or removes by name or path. None if it is no such command."""
    position = _install_verb(part) if part.program in PACKAGE_MANAGERS else None
    return None if position is None else operands(part)[position + 1 :]


def declared_packages(part: Part) -> list[str]:
    """What the command installs or removes, or declares as `npm pkg set devDependencies.jest=29` does."""
    if part.operands[:1] != ("pkg",):
        return [word for word in packages(part) or () if not is_local(word)]
    found = (re.match(r"(?:\w*[dD]ependencies|overrides)\.([^=]+)", word) for word in part.operands)
    return [key[1] for key in found if key]


def package_name(requirement: str) -> str:
    """The name in "Werkzeug<3", "@types/node@12" or "uvicorn[standard]", in lower case."""
    return re.split(r"(?<=.)[@=<>~!\[]", requirement)[0].strip().lower().replace("_", "-")


def is_local(requirement: str) -> bool:
    """A path or a requirements file, as opposed to a package from a registry."""
    return bool(
        re.match(r"[./~$]|.*://|(?:.+@)?(?:file|link|workspace|portal):|.*\.(?:txt|in|whl|toml|ya?ml)$", requirement)
    )


def is_dry_run(part: Part) -> bool:
    options = {"--dry-run", "--simulate", "-s"} if part.program.startswith("apt") else {"--dry-run"}
    return not options.isdisjoint(part.arguments)


def removes_packages(part: Part) -> bool:
    return part.program in PACKAGE_MANAGERS and not REMOVE_VERBS.isdisjoint(part.operands[:2])


def script(part: Part) -> str:
    """The file that the command runs, "-" for code given on the line or on standard input, or else ""."""
    if part.program in INTERPRETERS or (part.program == "bun" and "-e" in part.arguments[:1]):
        is_inline = not {"-c", "-e", "-p", "--eval", "-"}.isdisjoint(part.arguments[:3])
        return "-" if is_inline or not part.operands else part.operands[0]
    if part.program in ("go", "bun"):
        name = part.operands[1] if part.operands[:1] == ("run",) and len(part.operands) > 1 else task(part)
        return name if is_file(name) else ""
    return part.path if part.path != file_name(part.path) else ""


def is_file(word: str) -> bool:
    return bool(re.search(r"/|\.[a-z]{1,4}$", word))


def _install_verb(part: Part) -> int | None:
    """The position, among the operands, of a package manager's verb for installing or removing."""
    found = operands(part)
    if not found:
        is_bare_install = part.program in ("yarn", "bundle") and not {"-v", "--version"} & set(part.arguments)
        return -1 if is_bare_install else None
    position = 1 if found[0] in _VERB_GROUPS and len(found) > 1 else 0
    return position if found[position] in INSTALL_VERBS | REMOVE_VERBS | SYNC_VERBS else None


def _script_goal(part: Part) -> str:
    """`bin/test`, `python tests/runtests.py`, `python manage.py test`, `node --test`, `playwright test`."""
    path = script(part)
    if path == "-":
        return RUN
    if "--test" in part.arguments:
        return TEST
    stem = file_name(path).partition(".")[0]
    if stem in _TOOL_GOALS:
        return _TOOL_GOALS[stem]
    if re.fullmatch(r"(?:run[-_]?)?(?:tests?|lint|build)", stem):
        return _named_goal(stem)
    verb = next((word for word in part.operands[:2] if word != path), "")
    return verb if verb in (TEST, LINT, BUILD, TYPECHECK) and part.program not in ("git", "gh") else RUN


def _named_goal(name: str) -> str:
    words = set(re.split(r"[-:_.]", name.lower()))
    return next((goal for goal, known in TASK_WORDS.items() if words & known), RUN)
