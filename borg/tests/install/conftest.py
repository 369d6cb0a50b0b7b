import json
import os
import shutil

import pytest

from borg import cli


@pytest.fixture(autouse=True)
def user(home, monkeypatch, tmp_path):
    """The scratch user folder. No client is on PATH, and no variable points at a real one's settings."""
    for name in [name for name in os.environ if name.startswith(("CLINE_", "OPENCODE_", "VSCODE_", "LOCALAPPDATA"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bin").mkdir()
    for program in ("cat", "env", "grep", "sed", "sh"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program, path=os.defpath))
    return home.parent


@pytest.fixture
def run(capsys):
    """Runs the command line in this process, and returns its JSON."""

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stopped:
            cli.main([*arguments, "--json"])
        printed = capsys.readouterr()
        assert stopped.value.code == status, printed
        return json.loads(printed.out or "{}") | {"stderr": printed.err}

    return run
