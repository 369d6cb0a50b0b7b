"""The tip of a team's repository, in a bare clone that lasts for one sync.

Nothing is checked out, so no link, filter or hook of the repository takes effect, and no unscrubbed text stays behind.
"""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from borg.errors import BorgError
from borg.sharing.settings import without_credentials

GIT_SECONDS = 300
_MESSAGE = "Share debugging traces"
_NEXT_COMMIT = "refs/borg/next"
_SETTINGS = (f"core.hooksPath={os.devnull}", "init.defaultBranch=main", "gc.auto=0", "maintenance.auto=false")
# Set when Borg is itself run from a git hook, and about another repository.
_OTHER_REPOSITORY = (
    "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_NAMESPACE GIT_OBJECT_DIRECTORY GIT_QUARANTINE_PATH"
)


class GitError(BorgError):
    """Its message is git's own, without the address's credentials but not yet scrubbed."""


class File(NamedTuple):
    blob: str
    size: int
    is_regular: bool


class Clone:
    def __init__(self, address: str, folder: Path) -> None:
        self._address, self._folder = address, folder
        self._clone()
        # A host's default branch may be "master" while the team's first push made "main".
        if not self.tip and (branch := self._branch_with_content()):
            remove_clone(folder)
            self._clone("--branch", branch)

    def files(self) -> dict[str, File]:
        found = {}
        for line in self._git("ls-tree", "-r", "-l", "-z", self.tip).split(b"\0")[:-1] if self.tip else ():
            details, _, path = line.decode(errors="replace").partition("\t")
            mode, _, blob, size = details.split()
            found[path] = File(blob, int(size) if size.isdigit() else 0, mode.startswith("100"))
        return found

    def read(self, files: Sequence[File]) -> list[bytes]:
        output = self._git("cat-file", "--batch", data="".join(f"{file.blob}\n" for file in files).encode())
        contents, at = [], 0
        for file in files:
            start = output.index(b"\n", at) + 1
            contents.append(output[start : start + file.size])
            at = start + file.size + 1
        return contents

    def push(self, author: str, changes: Mapping[str, bytes | None]) -> None:
        """Commit the files, deleting those that are None, and push. Raises GitError if someone else pushed first."""
        try:
            self._commit_and_push(author, changes)
        except GitError as error:
            if self.tip:
                raise
            # Before 2.41, git clones an empty SHA-256 repository as SHA-1, and finds that out only when it pushes.
            remove_clone(self._folder)
            run_git("init", "--bare", "--quiet", "--template=", "--object-format=sha256", str(self._folder))
            try:
                self._commit_and_push(author, changes)
            except GitError:
                raise error from None

    def _clone(self, *extra_options: str) -> None:
        options = ("--bare", "--depth=1", "--no-local", "--no-tags", "--template=", "--quiet", *extra_options)
        run_git("clone", *options, "--", self._address, str(self._folder), address=self._address)
        self._branch = self._git("symbolic-ref", "HEAD").decode().strip()
        self.tip = self._git("for-each-ref", "--format=%(objectname)", self._branch).decode().strip()

    def _branch_with_content(self) -> str:
        """The branch to use when the remote's HEAD names none that exists. Empty for an empty repository."""
        listing = run_git("ls-remote", "--heads", "--", self._address, address=self._address).decode(errors="replace")
        branches = [line.partition("\trefs/heads/")[2] for line in listing.splitlines()]
        usual = [name for name in ("main", "master") if name in branches]
        if len(branches) > 1 and not usual:
            raise GitError("its default branch does not exist, and it has several others; choose one on its host")
        return next(iter(usual + branches), "")

    def _commit_and_push(self, author: str, changes: Mapping[str, bytes | None]) -> None:
        self._git("fast-import", "--quiet", "--force", data=_import_script(author, self.tip, changes))
        commit = self._git("rev-parse", _NEXT_COMMIT).decode().strip()
        if self.tip and not self._git("diff-tree", "--name-only", self.tip, commit):
            return
        if self._git("config", "--type=bool", "--default=false", "commit.gpgSign").strip() == b"true":
            # fast-import cannot sign. A signature must match the committer, so this commit has the user's identity.
            parent = ("-p", self.tip) if self.tip else ()
            commit = self._git("commit-tree", "-S", *parent, "-m", _MESSAGE, f"{commit}^{{tree}}").decode().strip()
        self._git("push", "--quiet", "--no-verify", "--", self._address, f"{commit}:{self._branch}")
        self.tip = commit

    def _git(self, *arguments: str, data: bytes = b"") -> bytes:
        return run_git(f"--git-dir={self._folder}", *arguments, data=data, address=self._address)


def _import_script(author: str, parent: str, changes: Mapping[str, bytes | None]) -> bytes:
    """One commit, in the language of `git fast-import`."""

    def data(content: bytes) -> bytes:
        return b"data %d\n%s\n" % (len(content), content)

    header = f"commit {_NEXT_COMMIT}\ncommitter {author} <{author}@borg.invalid> {int(time.time())} +0000\n"
    script = [header.encode(), data(f"{_MESSAGE}\n".encode())]
    if parent:
        script.append(f"from {parent}\n".encode())
    for path, content in changes.items():
        script.append(f"D {path}\n".encode() if content is None else f"M 644 inline {path}\n".encode() + data(content))
    return b"".join(script)


def remove_clone(folder: Path) -> None:
    """Git makes its pack files read-only, and Windows refuses to delete such files."""
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                os.chmod(os.path.join(parent, name), 0o600)
    shutil.rmtree(folder, ignore_errors=True)


def run_git(*arguments: str, data: bytes = b"", address: str = "") -> bytes:
    environment = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY.split()}
    environment["GIT_ALLOW_PROTOCOL"] = "file:git:http:https:ssh"  # Not ext::, which runs a command.
    if not (sys.stdin and sys.stdin.isatty()):
        environment["GIT_TERMINAL_PROMPT"] = "0"
    command = ["git", *(part for setting in _SETTINGS for part in ("-c", setting)), *arguments]
    try:
        done = subprocess.run(command, input=data, capture_output=True, env=environment, timeout=GIT_SECONDS)
    except OSError as error:
        raise GitError(f"cannot run git: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"git did not finish in {GIT_SECONDS} seconds") from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").replace(address, without_credentials(address)).splitlines()
        message = " ".join([line.strip() for line in lines if line.strip() and not line.startswith("hint:")][:4])
        credentials = address.partition("://")[2].rpartition("@")[0] + ":" + address.partition("?")[2]
        for secret in re.split("[:@&]", f"{credentials}:{unquote(credentials)}"):
            message = message.replace(secret, "[REDACTED:credentials]") if len(secret) > 3 else message
        raise GitError(message)
    return done.stdout
