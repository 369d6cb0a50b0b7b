"""`borg hook AGENT`: one payload on standard input, and one JSON reply or nothing on standard output."""

import json
import os
import sys

from borg.errors import InvalidInput

AGENTS = ("claude-code", "codex", "copilot", "cursor", "gemini", "opencode")
MAX_PAYLOAD_BYTES = 64_000_000


def main(argv: list[str]) -> int:
    """Always 0: to an agent, any other status means an error to show or a call to block."""
    agent = argv[0] if argv and argv[0] in AGENTS else ""
    try:
        if not agent or sys.stdin.isatty():
            usage = f"usage: borg hook {'|'.join(AGENTS)}, with the agent's payload on standard input"
            print(usage, file=sys.stderr)
            if sys.stdin.isatty():
                return 0
            raise InvalidInput(usage)
        if reply := _handle(agent, sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)):
            # Unbuffered, so that a closed pipe fails here and not as the interpreter exits.
            os.write(sys.stdout.fileno(), reply.encode())
    except (Exception, KeyboardInterrupt) as error:  # noqa: BLE001
        from borg.config import find_home
        from borg.faults import log_fault

        log_fault(find_home(), f"hook {agent}".strip(), error)
    return 0


def _handle(agent: str, data: bytes) -> str:
    from borg.capture.events import Prompt
    from borg.capture.fields import content, record, string
    from borg.config import find_home
    from borg.integrations.hooks import payloads
    from borg.service.capture import events as capture

    if len(data) > MAX_PAYLOAD_BYTES:
        raise InvalidInput(f"the payload is larger than {MAX_PAYLOAD_BYTES:,} bytes")
    if not (received := record(data.decode("utf-8-sig", errors="replace"))):
        raise InvalidInput("the payload is not a JSON object with an event in it")
    if (payload := payloads.prepared(agent, received)) is None:
        return ""
    home, start, event = find_home(), payloads.start_of(agent, payload), payloads.event_of(payload)
    text = ""
    if event.lower() == "sessionstart":
        capture.on_start(home, start, string(payload, "source"))
        text = _briefing(start.conversation, start.cwd)
    elif event in payloads.PROMPT_EVENTS:
        capture.on_prompt(home, start, Prompt(content(payload.get("prompt"))))
    elif event in payloads.END_EVENTS:
        capture.on_end(home, start)
    elif steps := payloads.steps_of(start, payload):
        text = capture.on_steps(home, start, steps, transcript=string(payload, "transcript_path"))
    return json.dumps(payloads.reply(start, payload, text), ensure_ascii=False) + "\n" if text else ""


def _briefing(conversation: str, folder: str) -> str:
    from borg.config import find_home, read_config

    if read_config(find_home()).get("hooks", {}).get("briefing") is not True:
        return ""
    from borg.service.capture.briefing import briefing
    from borg.service.capture.live import LOCK_TIMEOUT
    from borg.service.core.caller import Caller, EntryPoint
    from borg.service.session import Session
    from borg.text import derived_id

    rater = derived_id("conversation", conversation)
    with Session(Caller(EntryPoint.HOOK, rater, folder=folder, lock_timeout=LOCK_TIMEOUT)) as session:
        return briefing(session.open(seeds=False))
