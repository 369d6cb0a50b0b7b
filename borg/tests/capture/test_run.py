import shutil
import subprocess
import sys
from unittest.mock import Mock

from borg.faults import read_faults
from borg.integrations.process import find_program
from borg.tests.capture.scripts import stored

BORG_RUN = [sys.executable, "-m", "borg", "run", "--"]


def run(*command, **options):
    return subprocess.run([*BORG_RUN, *command], capture_output=True, **options)


def test_input_output_and_status_pass_through_even_with_a_broken_store(home):
    home.mkdir()
    (home / "borg.db").write_bytes(b"not a database" * 100)
    data = bytes(range(256)) * 4000
    done = run("sh", "-c", "cat; echo 'error: boom' >&2; exit 7", input=data)
    assert (done.returncode, done.stdout, done.stderr) == (7, data, b"error: boom\n")
    assert read_faults(home)[0]["where"] == "run"


def test_a_signal_reaches_the_command(empty_home):
    script = "trap 'echo stopping; exit 3' TERM; echo ready; while :; do sleep 0.05; done"
    with subprocess.Popen([*BORG_RUN, "sh", "-c", script], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        process.terminate()
        assert (process.stdout.read(), process.wait()) == (b"stopping\n", 3)


def test_an_edit_is_found_through_git_and_hinted_next_time(tmp_path, empty_home):
    app, broken = tmp_path / "app.py", "import json\njson.quux('1')\n"
    app.write_text(broken)
    git = "git init -q && git add . && git -c user.name=a -c user.email=a@example.org commit -qm start"
    subprocess.run(git, shell=True, cwd=tmp_path, check=True)
    assert run(sys.executable, "app.py", cwd=tmp_path).returncode == 1
    app.write_text(broken.replace("quux", "loads"))
    assert run(sys.executable, "app.py", cwd=tmp_path).stderr == b""
    app.write_text(broken)
    again = run(sys.executable, "app.py", cwd=tmp_path, text=True)
    assert (again.returncode, again.stdout) == (1, "")
    assert stored()[0]["id"] in again.stderr
    assert "+ json.loads('1')" in again.stderr


def test_a_background_job_runs_on_and_its_output_still_arrives(empty_home):
    script = "exec 3<&0; (read go <&3; echo one; sleep 0.1; echo two; echo three >&2) &"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*BORG_RUN, "sh", "-c", script], **pipes) as process:
        assert process.wait() == 0
        assert process.communicate(b"go\n") == (b"one\ntwo\n", b"three\n")


def test_on_windows_a_program_is_found_under_any_executable_extension(tmp_path, monkeypatch):
    for name in ("npm", "npm.CMD"):  # Node.js installs a shell script beside the batch file.
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PATHEXT", ".EXE:.CMD")
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        windows.setattr(shutil, "_winapi", Mock(), raising=False)
        found = find_program("npm")
    assert found == str(tmp_path / "npm.CMD")
