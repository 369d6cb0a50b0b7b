"""`borg hook AGENT`: one payload on standard input, and one JSON reply or nothing on standard output."""

import json
import os
import sys

from borg.errors import InvalidInput

AGENTS = ("claude-code", "codex", "copilot", "cursor", "gemini", "opencode")
MAX_PAYLOAD_BYTES = 64_000_000
_MAX_PLAIN_PROMPT_BYTES = 100_000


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
        if reply := handle(agent, sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)):
            # Unbuffered, so that a closed pipe fails here and not as the interpreter exits.
            os.write(sys.stdout.fileno(), reply.encode())
    except (Exception, KeyboardInterrupt) as error:  # noqa: BLE001
        from borg.config import find_home
        from borg.faults import log_fault

        log_fault(find_home(), f"hook {agent}".strip(), error)
    return 0


def handle(agent: str, data: bytes) -> str:
    if _is_settled_prompt(data):
        return ""
    from borg.capture.fields import content, record, string
    from borg.config import find_home
    from borg.integrations.hooks import payloads

    if len(data) > MAX_PAYLOAD_BYTES:
        raise InvalidInput(f"the payload is larger than {MAX_PAYLOAD_BYTES:,} bytes")
    if not (received := record(data.decode("utf-8-sig", errors="replace"))):
        raise InvalidInput("the payload is not a JSON object with an event in it")
    if (payload := payloads.prepared(agent, received)) is None:
        return ""
    home, start, event = find_home(), payloads.start_of(agent, payload), payloads.event_of(payload)
    text = ""
    if event in payloads.START_EVENTS or event in payloads.PROMPT_EVENTS:
        from borg.service.capture import turns

        if event in payloads.START_EVENTS:
            text = turns.on_start(home, start, string(payload, "source"))
        else:
            text = turns.on_prompt(home, start, content(payload.get("prompt")))
    else:
        from borg.integrations.hooks import calls
        from borg.service.capture import events

        if event in payloads.END_EVENTS:
            events.on_end(home, start)
        elif steps := calls.steps_of(start, payload):
            text = events.on_steps(home, start, steps, transcript=string(payload, "transcript_path"))
    return json.dumps(payloads.reply(start, payload, text), ensure_ascii=False) + "\n" if text else ""


def _is_settled_prompt(data: bytes) -> bool:
    """A short cut for a prompt in the usual payload. Anything else takes the long way."""
    if b'"prompt"' not in data or len(data) > _MAX_PLAIN_PROMPT_BYTES:
        return False
    try:
        payload = json.loads(data)
    except (ValueError, RecursionError):
        return False
    match payload:
        case {"hook_event_name": "UserPromptSubmit" | "BeforeAgent", "session_id": str(name), "prompt": str(text)}:
            from borg.service.capture import plain_prompts

            return plain_prompts.settle(name, text)
    return False
