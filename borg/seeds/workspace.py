"""The temporary home in which a recipe's steps run. It is not a sandbox: run only recipes that you trust."""

import os
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

STEP_SECONDS = 300
MAX_OUTPUT_BYTES = 1_000_000

# How to reach the registries and find the toolchains. Nothing else of the user's environment gets in.
INHERITED_VARIABLES = """
    http_proxy https_proxy no_proxy all_proxy ssl_cert_file ssl_cert_dir curl_ca_bundle requests_ca_bundle
    node_extra_ca_certs git_ssl_cainfo cargo_http_cainfo pip_cert pip_index_url pip_extra_index_url
    pip_default_timeout uv_default_index uv_index_url uv_native_tls npm_config_registry corepack_npm_registry
    goproxy gosumdb goroot java_home pyenv_root pyenv_version rustup_home rustup_toolchain
"""
CACHES = ("PIP_CACHE_DIR", "UV_CACHE_DIR", "npm_config_cache", "GOCACHE")

# Starts a background shell that waits for Borg to close `parent_pipe`, then kills the step's process group.
# Servers that a step started therefore end with the recipe, even when Borg itself is killed.
LAUNCHER = """
exec 3<&0 </dev/null
( (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & )
exec bash -e -o pipefail -c "$1" 3<&-
"""
PRELUDE = "if [ -f env.sh ]; then . ./env.sh; fi; "


@dataclass(frozen=True)
class Output:
    status: int
    text: str


@dataclass(frozen=True)
class Workspace:
    home: Path
    folder: Path
    environment: Mapping[str, str]
    parent_pipe: int

    def run(self, script: str) -> Output:
        """Raises subprocess.TimeoutExpired after STEP_SECONDS."""
        # A file, since a server left in the background would hold a pipe open.
        with tempfile.TemporaryFile("a+b") as log:
            status = subprocess.run(
                ["bash", "-c", LAUNCHER, "bash", PRELUDE + script],
                cwd=self.folder,
                env=self.environment,
                stdin=self.parent_pipe,
                stdout=log,
                stderr=log,
                start_new_session=True,
                timeout=STEP_SECONDS,
            ).returncode
            log.seek(max(0, log.seek(0, os.SEEK_END) - MAX_OUTPUT_BYTES))
            return Output(status, log.read(MAX_OUTPUT_BYTES).decode(errors="replace"))


@contextmanager
def workspace(files: Mapping[str, str], cache: Path | None) -> Iterator[Workspace]:
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="borg-", ignore_cleanup_errors=True)))
        home = home.resolve()
        folder = home / "app"
        folder.mkdir()
        (home / "tmp").mkdir()
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode())
        parent_pipe, write_end = os.pipe()
        stack.callback(os.close, parent_pipe)
        stack.callback(os.close, write_end)
        yield Workspace(home, folder, _environment(home, folder, cache), parent_pipe)


def _environment(home: Path, folder: Path, cache: Path | None) -> dict[str, str]:
    # Version managers look under HOME, which is about to change.
    managers = {"RUSTUP_HOME": Path.home() / ".rustup", "PYENV_ROOT": Path.home() / ".pyenv"}
    return {
        **{name: str(path) for name, path in managers.items() if path.is_dir()},
        **{name: value for name, value in os.environ.items() if name.lower() in INHERITED_VARIABLES.split()},
        **{name: str(cache.resolve() / name.lower()) for name in CACHES if cache},
        "PATH": f"{folder}/venv/bin:{folder}/node_modules/.bin:{os.environ.get('PATH', os.defpath)}",
        "HOME": str(home),
        "TMPDIR": str(home / "tmp"),
        "PORT": str(_free_port()),
        "LANG": "C.UTF-8",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "npm_config_update_notifier": "false",
        # Toolchains come from the machine, never from a download of their own.
        "UV_PYTHON_DOWNLOADS": "never",
        "RUSTUP_AUTO_INSTALL": "0",
    }


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
