"""A throwaway PostgreSQL on loopback, and throwaway databases, for benchmarks and tests."""

import glob
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from borg.errors import NotFound, StorageError

_NOBODY = 65534
# Stops the server and deletes its folder once standard input closes, which it also does if this process is killed.
_CLEAN_UP = 'read -r _; "$0" stop -D "$1/data" --wait --mode=immediate; rm -rf "$1"'


class ScratchPostgres:
    """Raises NotFound where PostgreSQL is not installed. `initdb` picks one installation among several."""

    def __init__(self, initdb: str | None = None) -> None:
        self._initdb = initdb

    def __enter__(self) -> Self:
        # Debian keeps the server's programs off PATH.
        debian = max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
        initdb = self._initdb or shutil.which("initdb") or debian
        if not initdb or os.name != "posix":
            raise NotFound("PostgreSQL's initdb was not found")
        self._programs = Path(initdb).resolve().parent
        self._folder = Path(tempfile.mkdtemp(prefix="borg-postgres-"))
        # PostgreSQL refuses to run as root.
        self._user: dict[str, Any] = {"user": _NOBODY, "group": _NOBODY} if os.geteuid() == 0 else {}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        password = secrets.token_hex(12)
        self.url = f"postgresql://borg:{password}@127.0.0.1:{self._port}/postgres"
        cleaner = ["sh", "-c", _CLEAN_UP, str(self._programs / "pg_ctl"), str(self._folder)]
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._cleaner = subprocess.Popen(cleaner, cwd="/", start_new_session=True, **pipes, **self._user)
        try:
            (self._folder / "password").write_text(password)
            for path in (self._folder, self._folder / "password") if self._user else ():
                os.chown(path, _NOBODY, _NOBODY)
            self._run(
                "initdb", "-U", "borg", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "-N"
            )
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._cleaner.communicate()

    def start(self) -> None:
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def crash(self) -> None:
        """Stop without a checkpoint, so that the next start recovers from the write-ahead log."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(self._programs / program), "-D", "data", *arguments]
        done = subprocess.run(command, cwd=self._folder, capture_output=True, text=True, timeout=120, **self._user)
        if done.returncode:
            raise StorageError(f"{program} failed: {done.stderr.strip()}")


@contextmanager
def scratch_database(server_url: str, template_url: str | None = None) -> Iterator[str]:
    """The URL of a new database on that server, empty or a copy of the template. It is dropped afterwards."""
    import psycopg

    def run(sql: str) -> None:
        try:
            with psycopg.connect(server_url, autocommit=True) as connection:
                connection.execute(sql)
        except psycopg.Error as error:  # Its message can quote the URL.
            raise StorageError(
                f"cannot make or drop a scratch database on that server ({type(error).__name__})"
            ) from None

    name, template = f"borg_scratch_{secrets.token_hex(6)}", urlsplit(template_url or "/template0").path[1:]
    run(f"CREATE DATABASE {name} TEMPLATE {template} ENCODING 'UTF8'")
    try:
        parts = urlsplit(server_url)
        yield f"{parts.scheme}://{parts.netloc}/{name}?{parts.query}".rstrip("?")
    finally:
        run(f"DROP DATABASE {name} WITH (FORCE)")
