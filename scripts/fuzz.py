"""Feed mutated text to the parsers that Borg has of its own, and report what breaks them.

usage: nice -n 19 python scripts/fuzz.py [--seconds 600] [--seed 0] [TARGET...]

A finding is an exception other than InvalidInput, a failed assertion, or an input that takes over a second of CPU
time. Each kind is printed once, with a shortened input; keep that as a test. To add a target, write a function that
takes a text and asserts what must hold, and give it a row in TARGETS with some real inputs.
"""

import argparse
import json
import random
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from borg.errors import InvalidInput

ROOT = Path(__file__).resolve().parent.parent
MAX_CPU_SECONDS = 1.0
MAX_CHARS = 40_000
MAX_SHOWN_CHARS = 400
AWKWARD = [*"\"'`\\\n\r\t $(){}[]<>|&;#=:,-+*/@%.0\0\x1b\u00e9\u0130\u00b2\u200b\u2028\ud800\U0001f600", "<<", "$("]

Check = Callable[[str], None]


def check_scrubber(text: str) -> None:
    from borg.scrub import Scrubber

    once = Scrubber().text(text)
    assert once != "[REDACTED:text]", "the rules never settle"
    assert Scrubber().text(once) == once, "a second scrub changes the text"


def check_shell(text: str) -> None:
    from borg.scrub import shell

    data = text.encode(errors="ignore")
    for command in [*(command for pipeline in shell.parse(data) for command in pipeline), *shell.argument_lists(data)]:
        for word in command:
            assert all(0 <= start <= end <= len(data) for start, end in word.source()), "a word lies outside the text"
            assert all(0 <= start <= end <= len(word.text) for start, end in word.nested()), "a script leaves its word"


def check_signature(text: str) -> None:
    from borg.signature import excerpt, extract

    assert extract(text) == extract(text), "the same text gives two signatures"
    assert len(excerpt(text, 500)) <= 500, "an excerpt is over its limit"


def check_jsonc(text: str) -> None:
    from borg.integrations.install import jsonc

    try:
        expected = json.dumps(json.loads(text))
    except (ValueError, RecursionError):
        jsonc.parse(text)
    else:
        assert json.dumps(jsonc.parse(text).value) == expected, "plain JSON is read differently"


def check_query(text: str) -> None:
    from borg.search.query import parse

    parse(text)


def check_transcript(text: str) -> None:
    from borg.capture import lineage, readers
    from borg.capture.events import Start
    from borg.capture.readers.source import Source

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.jsonl")
        path.write_text(text, errors="replace")
        events = list(readers.read(Source(path)) or ())
        assert not events or isinstance(events[0], Start), "a run does not begin with Start"
        lineage.verdict(path, lambda _: False, {})


def check_payload(text: str) -> None:
    from borg.capture.fields import record
    from borg.integrations.hooks import AGENTS, calls, payloads

    for agent in AGENTS:
        if payload := payloads.prepared(agent, record(text)):
            calls.steps_of(payloads.start_of(agent, payload), payload)


def check_tool_text(text: str) -> None:
    """Most changes to a transcript only break its JSON, so the texts inside it are also tried directly."""
    from borg.capture.folders import resolve, starting_folder
    from borg.capture.readers.chat_calls import ChatCalls
    from borg.capture.readers.source import Source

    tools = ChatCalls(Source(Path()))
    for name in ("Bash", "run_shell_command", "write_stdin", "apply_patch", "Read", "exec"):
        assert tools.steps(name, {"command": "make", "input": text}, text, call="c", cwd="/srv", time="")
    tools.steps("exec", {"input": "tools.exec_command({cmd: 'make'})"}, text, call="c", cwd="/srv", time="")
    starting_folder(text, resolve("/srv", text))


def check_ignore_file(text: str) -> None:
    from borg.capture.privacy import Ignored

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, ".borgignore").write_text(text[:500], errors="replace")
        Ignored(folder).named_in(text)


def transcripts() -> list[str]:
    from borg.tests.capture import formats, scripts

    return [write(scripts.INSTALL) for write in formats.ALL]  # type: ignore[no-untyped-call]


def hook_payloads() -> list[str]:
    from borg.tests.capture import scripts

    steps = [*scripts.INSTALL, scripts.edit("a.py", "x", "y")]
    agents = ("claude-code", "codex", "cursor", "gemini")
    return [json.dumps(scripts.payload(agent, step, "s")) for agent in agents for step in steps]


def tool_texts() -> list[str]:
    return [
        "Chunk ID: a1\nWall time: 1 seconds\nProcess exited with code 1\nOutput:\nab…12 tokens truncated…cd\n",
        "Exit code 1\nboom\n\n... [20012 characters truncated] ...\n\nend<response clipped><NOTE>x</NOTE>",
        "<persisted-output>\nFull output saved to: /srv/out.txt\n\nPreview (first 2KB):\nboom\n...\n",
        "<untrusted_context>\nOutput: boom\nExit Code: 1\nProcess Group PGID: 42\n</untrusted_context>",
        'Script completed\nWall time 0.1 seconds\nOutput:\n{"chunk_id":"a","exit_code":1,"output":"boom"}',
        "[{'type': 'input_text', 'text': 'Script failed\\nWall time 1 s\\nOutput:\\nScript error:\\napply_patch'}]",
        "const cmd = `make \\u0041`; /* a */ text(await tools.exec_command({cmd, 'workdir': \"a\", n: 5}))",
        "*** Begin Patch\n*** Update File: a.py\n@@\n-x\n+y\n*** End Patch",
        "cd ../a/b && pushd file:///c%3A/x",
    ]


def ignore_files() -> list[str]:
    return ["data[^0-9].csv\nclient\\ list.csv\n/secret/\n!**/a/*.py\n# note\n~/x 'a b' ./c\\d\n"]


def scrub_cases() -> list[str]:
    from borg.tests.scrub import samples

    return [samples.unmarked(case) for path in sorted(samples.FOLDER.glob("*.txt")) for case in samples.read(path.name)]


def errors() -> list[str]:
    rows = (ROOT / "eval/data/dev.jsonl").read_bytes().splitlines()
    return [json.loads(row)["trace"]["error"] for row in rows]


def settings_files() -> list[str]:
    return [
        '{"mcpServers": {"borg": {"command": "borg", "args": ["mcp", 1.5e3, -0, true, null, "\\u00e9\\n"]}}}',
        '// Settings\n{\n  /* hooks */ "hooks": [{"a": 1,}, [], {},], // end\n}\n',
    ]


def queries() -> list[str]:
    return ['+(pg "postgres db") -mysql timeout', "ModuleNotFoundError yaml*", '“connection refused” -"port 5432" C++']


TARGETS: dict[str, tuple[Check, Callable[[], list[str]]]] = {
    "scrubber": (check_scrubber, scrub_cases),
    "shell": (check_shell, scrub_cases),
    "signature": (check_signature, errors),
    "jsonc": (check_jsonc, settings_files),
    "query": (check_query, queries),
    "transcripts": (check_transcript, transcripts),
    "payloads": (check_payload, hook_payloads),
    "tool-texts": (check_tool_text, tool_texts),
    "borgignore": (check_ignore_file, ignore_files),
}


def mutated(rng: random.Random, samples: list[str]) -> str:
    text = rng.choice(samples)
    for _ in range(rng.randint(1, 6)):
        start = rng.randint(0, len(text))
        end = start + rng.choice([0, 1, 2, 5, 20, 200])
        other = rng.choice(samples)
        piece_of_other = other[rng.randint(0, len(other)) :][: rng.choice([3, 10, 80])]
        repeated = text[start:end] * (3000 if rng.random() < 0.01 else 3)
        replacement = rng.choice(["", rng.choice(AWKWARD), piece_of_other, repeated])
        text = (text[:start] + replacement + text[end:])[:MAX_CHARS]
    return text


def interrupt(*_: object) -> None:
    raise TimeoutError


def failure(check: Check, text: str) -> str | None:
    """Names the kind of failure, or returns None if the check passes."""
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, MAX_CPU_SECONDS)
        check(text)
    except InvalidInput:
        pass
    except Exception as error:  # noqa: BLE001 - any other exception is a finding
        frames = traceback.extract_tb(error.__traceback__)
        frame = [frame for frame in frames if frame.filename.startswith(str(ROOT)) and frame.name != "interrupt"][-1]
        return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return None


def shortened(check: Check, text: str, kind: str) -> str:
    """Drop ever smaller pieces while the same failure remains, for at most ten seconds."""
    deadline = time.monotonic() + 10
    size = len(text) // 2
    while size:
        start = 0
        while start < len(text) and time.monotonic() < deadline:
            shorter = text[:start] + text[start + size :]
            if failure(check, shorter) == kind:
                text = shorter
            else:
                start += size
        size //= 2
    return text


def fuzz(name: str, seconds: float, seed: int) -> int:
    check, load_samples = TARGETS[name]
    samples, rng = load_samples(), random.Random(seed)
    kinds: set[str] = set()
    inputs, deadline, started = 0, time.monotonic() + seconds, time.process_time()
    while time.monotonic() < deadline:
        inputs += 1
        text = mutated(rng, samples)
        if (kind := failure(check, text)) and kind not in kinds:
            kinds.add(kind)
            short = shortened(check, text, kind)
            print(f"{name}: {kind}: {len(short):,} characters: {short[:MAX_SHOWN_CHARS]!a}", flush=True)
    print(f"{name}: {inputs:,} inputs, {time.process_time() - started:.0f} CPU s, {len(kinds)} findings", flush=True)
    return len(kinds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"no such target: {', '.join(sorted(unknown))}")
    signal.signal(signal.SIGVTALRM, interrupt)
    sys.exit(sum(fuzz(name, options.seconds, options.seed) for name in options.targets or TARGETS) > 0)
