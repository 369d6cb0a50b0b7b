"""The commands that start this installation of Borg, whatever the agent's folder, PATH and shell."""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import borg
from borg.config import find_home
from borg.errors import BorgError
from borg.integrations.install.portable import PROGRAM, PortableLaunch

SERVER_MODULE = "borg.integrations.mcp_server"
VARIABLES = ("BORG_HOME", "PYTHONPATH")
_BORG_WORD = r"""(?:^|[\s/\\'"])borg(?:-traces)?(?:\.exe)?['"]?"""


@dataclass(frozen=True)
class Launch:
    """Starts Borg by the absolute path of its interpreter."""

    python: str
    env: dict[str, str] = field(default_factory=dict)
    windows: bool = False

    @classmethod
    def current(cls) -> "Launch":
        if not sys.executable:
            raise BorgError("cannot tell which Python is running, so agents could not start Borg")
        # Not resolved: a virtual environment's interpreter is a link to one that lacks Borg.
        python = os.path.abspath(sys.executable)
        env = {} if find_home() == find_home("~/.borg") else {"BORG_HOME": str(find_home())}
        if not _has_this_borg(python):
            folders = [str(Path(borg.__file__).parents[1]), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
            env["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(filter(os.path.isabs, folders)))
        return cls(python, env, sys.platform == "win32")

    @property
    def server(self) -> list[str]:
        return self._module(SERVER_MODULE)

    def hook(self, agent: str) -> str:
        words = [*self._module("borg"), "hook", agent]
        if not self.windows:
            # A hook that starts always exits 0, so a failure means that the interpreter or Borg has gone. The script
            # then tries the program on PATH, and otherwise drops the payload in silence.
            script = f'exec 2>/dev/null; "$@" || {PROGRAM} hook {agent} || cat >/dev/null'
            # `env` and `sh`, and no shell syntax outside them: Codex uses the user's own shell, which may be csh.
            variables = ["env", *(f"{name}={value}" for name, value in self.env.items())] if self.env else []
            return shlex.join([*variables, "sh", "-c", script, "borg", *words])
        if not self.needs_powershell:
            return " ".join(words).replace("\\", "/")  # The one form that cmd, PowerShell and Git Bash all run.
        settings = [f"$env:{name}={_powershell_quote(value)}; " for name, value in self.env.items()]
        return f"{''.join(settings)}& {_powershell_quote(self.python)} {' '.join(words[1:])}"

    @property
    def needs_powershell(self) -> bool:
        return self.windows and bool(self.env or re.search(r"[^\w:/\\.-]", self.python))

    def _module(self, name: str) -> list[str]:
        # A project's own borg/ or json.py would be imported from the working folder (-P) or by PYTHONPATH=. (-E).
        return [self.python, *([] if "PYTHONPATH" in self.env else ["-E"]), "-P", "-m", name]


AnyLaunch = Launch | PortableLaunch


def without_fallback(command: str) -> str:
    """The command that a hook from `Launch.hook` tries first, so that its failure can be seen."""
    return re.sub(r"""sh -c 'exec 2>/dev/null; "\$@" [^']*' borg """, "", command, count=1)


def is_in_a_cache() -> bool:
    """True under `uvx` and `pipx run`, whose environments are deleted with the tool's cache."""
    return any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents)


def is_our_server(words: list[str]) -> bool:
    return SERVER_MODULE in words or bool(re.search(f"{_BORG_WORD} mcp$", " ".join(words)))


def is_our_hook(command: object, agent: str) -> bool:
    """Also one from another installation or written by hand, but not the user's pipeline that ends in one."""
    if not isinstance(command, str) or not re.search(f"{_BORG_WORD} hook {agent}$", command.strip()):
        return False
    unquoted = re.sub(r"""'[^']*'|"[^"]*\"""", "", command)
    return not re.search(r"[;&|\n]", re.sub(r"^(?:\$env:\w+=; )*& ", "", unquoted))


def _powershell_quote(text: str) -> str:
    return "'" + re.sub("(['‘’‚‛])", r"\1\1", text) + "'"


def _has_this_borg(python: str) -> bool:
    """False when Borg was found through PYTHONPATH or the working folder, which an agent will not share."""
    code = "import borg, os, sys; sys.exit(not os.path.samefile(borg.__file__, sys.argv[1]))"
    command = [python, "-E", "-P", "-c", code, borg.__file__]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False).returncode == 0
