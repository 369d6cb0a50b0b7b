"""What a team lookup may send of a log."""

from borg.signature import Signature
from borg.signature.frames import library
from borg.signature.grades import FAILED_STEP, FAILURE
from borg.signature.messages import read

MAX_CHARS = 4000
_LINE_CHARS = 1000


def decisive_text(text: str, signature: Signature) -> str:
    """The messages that make the error what it is, and the nearest frame if it lies in an installed library."""
    if not signature.messages:
        return signature.headline
    top, log = signature.messages[0], read(text)
    floor = FAILED_STEP if top.grade >= FAILURE else top.grade
    wanted = {message.line for message in signature.messages if message.grade >= floor}
    lines = [line for line in log.messages if line.number in wanted]
    by_nearness = sorted(log.frames, key=lambda line: abs(line.number - top.line))
    lines += [line for line in by_nearness[:12] if library(line.text)][:1]
    kept, room = [], MAX_CHARS
    for line in sorted(lines, key=lambda line: (line.number != top.line, -line.grade)):
        if (room := room - len(line.text[:_LINE_CHARS]) - 1) >= 0:
            kept.append((line.number, line.text[:_LINE_CHARS]))
    return "\n".join(line for _, line in sorted(kept)) or signature.headline
