"""What a command does to its surroundings, which decides whether its output can be a failure and it can be a fix."""

import re
from functools import lru_cache

from borg.capture import goals
from borg.capture.shell import Part

VIEW = "view"  # prints stored text, so an error in its output is somebody else's
QUERY = "query"  # asks a tool about its state: it can fail, and fixes nothing
CONTEXT = "context"  # changes the shell for the commands after it
WRITE = "write"  # edits files
CHORE = "chore"  # changes something, but not so as to fix an error
CHANGE = "change"  # installs, configures, generates, formats, starts or removes something
CHECK = "check"  # tests or lints
RUN = "run"  # builds, or runs a program of unknown effect

VIEWERS = frozenset(
    str.split(
        "cat bat head tail less more nl tac grep egrep fgrep zgrep zcat rg ag ack sed awk cut sort uniq wc tr jq yq "
        "tee diff cmp ls tree find fd stat file du echo printf pwd which type whereis command test [ [[ true false : "
        "sleep date env printenv id whoami uname ps pgrep lsof ss netstat df strings xxd od column journalctl dmesg "
        "man for read exit wait realpath readlink dirname basename borg borg-traces get-content select-string "
        "get-childitem base64 nproc paste comm shift local return rev fold expand hexdump nm objdump readelf"
    )
)
CONTEXTS = frozenset(("", "cd", "pushd", "popd", "export", "unset", "source", ".", "set", "ulimit", "umask"))
PACKAGE_MANAGERS = " ".join(goals.PACKAGE_MANAGERS)
CONTAINERS = "docker docker-compose podman kubectl"
ANY_PROGRAM = ""
# Role, programs, and a pattern for the start of their arguments. The first row that fits decides. Only the patterns
# of the program at hand are compiled, because compiling all of them would take most of a hook's time.
RULES = (
    (VIEW, "git", r"(?:-\S+ )*(?:grep|blame|show|cat-file)\b"),
    (VIEW, CONTAINERS, r"(?:\S+ )*?logs\b"),
    (VIEW, PACKAGE_MANAGERS, r"outdated\b"),  # Like `diff`, it fails if it has anything to show.
    (CONTEXT, "nvm fnm sdk rvm conda mamba micromamba", r"use |activate"),
    # To other programs, `-v` asks for the version.
    (CHECK, "pytest unittest doctest tox nox nosetests mypy flake8 pylint", r"-v$"),
    (CHECK, "ctest", r"-V$"),
    (QUERY, ANY_PROGRAM, r"(?:.* )?--(?:help|version)$|(?:version|help|-[vV])$"),
    (
        QUERY,
        "git",
        r"(?:-C \S+ |--no-pager )*(?:status|diff|log|rev-\w+|ls-\w+|describe|shortlog|reflog|merge-base|stash list"
        r"|check-ignore|worktree list|config (?:--\w+ )?(?:--get|--list|-l|\S+$)"
        r"|(?:branch|remote|tag)(?:$| -[-arvl]| get))",
    ),
    (QUERY, "gh", r"(?:api|search|\w+ (?:view|list|diff|checks|status|watch))\b"),
    (QUERY, "go", r"(?:env(?! -w)|doc|mod (?:graph|why))\b"),
    (QUERY, "pip uv", r"(?:pip )?(?:check|download)\b|python (?:list|find)"),
    (
        QUERY,
        PACKAGE_MANAGERS,
        r"(?:pip )?(?:list|ls|show|freeze|view|info|search|tree|why|explain|index|metadata|config get)\b",
    ),
    (QUERY, "apt-cache ldd dig nslookup ping pkg-config", ""),
    (QUERY, "dpkg", r"-[lLsS]"),
    (QUERY, f"{CONTAINERS} systemctl", r"(?:compose )?(?:ps|images|inspect|info|get|describe|status)\b"),
    (CHORE, "git gh", r"(?:add|commit|pr|issue)\b"),
    (CHANGE, PACKAGE_MANAGERS, r"(?:rebuild|mod|clean|cache|venv|config|env|create|pkg|approve-builds)\b"),
    (CHANGE, "rm rmdir mkdir cp mv ln touch chmod chown kill pkill killall fuser systemctl service git patch", ""),
    (CHANGE, "venv virtualenv createdb ssh-add ssh-keyscan corepack ldconfig ensurepip tar unzip dos2unix", ""),
    (CHANGE, "usermod sysctl update-alternatives update-ca-certificates locale-gen", ""),
    (CHANGE, CONTAINERS, r"(?:compose )?(?:up|down|start|stop|restart|rm|pull|login|network|system)\b"),
)
# Calls by which a script that is given on the command line changes files.
WRITING_CODE = r"""write_text|write_bytes|writeFile|Bun\.write|\.write\(|json\.dump\(|open\([^)]*["'][wa]["']"""


@lru_cache(maxsize=256)
def role(part: Part) -> str:
    if written(part):
        return WRITE
    if part.program.lower() in VIEWERS and (part.program != "test" or part.path == "test"):
        deletes = part.program == "find" and not {"-delete", "rm"}.isdisjoint(part.arguments)
        return CHANGE if deletes else VIEW
    if part.program in CONTEXTS:
        return CONTEXT
    arguments = " ".join(part.arguments)[:500]
    for name, programs, pattern in RULES:
        applies = f" {part.program} " in f" {programs} " if programs else bool(arguments)
        if applies and re.match(pattern, arguments):
            return name
    goal = goals.goal_of(part)
    if goal == goals.INSTALL or reformats(part):
        return CHANGE
    return CHECK if goal in (*goals.CHECKS, goals.FORMAT) else RUN


def having(parts: list[Part], *wanted: str) -> list[Part]:
    return [part for part in parts if role(part) in wanted]


def reformats(part: Part) -> bool:
    """A formatter, or a linter that is told to apply its fixes."""
    goal, name = goals.goal_of(part), goals.task(part) if part.program in goals.TASK_RUNNERS else ""
    if not {"--fix", "--write", "--apply", "--autocorrect"}.isdisjoint(part.arguments) or "fix" in name.split(":"):
        return True
    if goal != goals.FORMAT or "check" in name:
        return False
    if part.program in ("gofmt", "goimports", "gofumpt", "prettier"):
        return "-w" in part.arguments
    return {"--check", "--check-only", "--diff"}.isdisjoint(part.arguments)


def written(part: Part) -> tuple[str, ...]:
    """The files that the command edits. A program's redirected log is not an edit."""
    if part.program in ("sed", "perl") and any(re.match(r"-[0a-zE]{0,3}i|--in-place", a) for a in part.arguments):
        return _files_after_expressions(part)
    if part.program == "tee" and (part.joint != "|" or "sudo" in part.prefix):
        return part.operands
    return part.writes if part.program in ("cat", "echo", "printf", "sed", "awk", "head", "tail", "jq", "grep") else ()


def inline_code(part: Part) -> str:
    """The code of `python -c ...` or `node <<EOF`; "" for any other command."""
    return f"{part.heredoc} {' '.join(part.operands)}" if goals.script(part) == "-" else ""


def script_writes(part: Part) -> bool:
    code = inline_code(part)
    return bool(code and re.search(WRITING_CODE, code))


def _files_after_expressions(part: Part) -> tuple[str, ...]:
    """`sed -i -e a -e b FILE` names its expressions with -e; otherwise the first operand is the expression."""
    pairs = list(zip(("", *part.arguments), part.arguments, strict=False))
    operands = [word for before, word in pairs if word and not word.startswith("-") and before != "-e"]
    return tuple(operands if "-e" in part.arguments else operands[1:]) or (("",) if "xargs" in part.prefix else ())
