import json
import subprocess
import sys
from pathlib import Path

from borg.service.core.caller import Caller, EntryPoint
from borg.service.core.home import Home
from borg.service.session import Session

ROOT = Path(__file__).parents[2]

YAML_ERROR = """Traceback (most recent call last):
  File "/srv/shop/app/settings.py", line 3, in <module>
    import yaml
ModuleNotFoundError: No module named 'yaml'"""
YAML_FIX = "pip install pyyaml"


def run_borg(*arguments, stdin=b"", check=True, timeout=300, **options):
    """The real command in a new process; it must never print a traceback of its own."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    command = [sys.executable, "-m", "borg", *map(str, arguments)]
    done = subprocess.run(command, input=data, capture_output=True, timeout=timeout, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


def borg_json(*arguments, **options):
    return json.loads(run_borg(*arguments, "--json", **options).stdout)


def trace(trace_id="t-1", error=YAML_ERROR, fix=YAML_FIX, **fields):
    return {
        "id": trace_id,
        "task_description": "Starting the shop",
        "outcome": "success",
        "created_at": "2026-03-14T09:30:00Z",
        "source": "auto",
        "errors_encountered": [error],
        "approach_summary": fix,
    } | fields


def write_traces(path, *traces):
    path.write_text("".join(json.dumps(item) + "\n" for item in traces))
    return path


def bytes_under(folder):
    return b"\n".join(path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()).lower()


def new_session(home=None, entry_point="python", *, database=None, **caller):
    return Session(Caller(EntryPoint(entry_point), **caller), Home(home, database=database))
