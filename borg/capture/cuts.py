"""Repairs output that an agent's client cut to save context.

Clients cut by characters, so the lines on both sides of a cut are fragments. A fragment must not become an error's
title, and half a secret would get past the scrubber, so they are dropped.
"""

import os
import re

# What each client leaves in place of the text that it removed.
CUT_MARKS = (
    r"\n\n\.\.\. \[[\d,. \u202f]+ (?:characters|lines) (?:truncated|omitted)\] \.\.\.(?:\n\n|\s*\Z)",  # Claude, Gemini
    r"…\d+ (?:tokens|chars) truncated…",  # Codex, to the model
    r"\n\.\.\. command output truncated for persistence \.\.\.\n",  # Codex, in the rollout
    r"\n\[\.\.\. Observation truncated due to length \.\.\.\]\n",  # OpenHands
    r"<response clipped>(?:\s*<NOTE>[^\n]{0,600}?</NOTE>)?",  # SWE-agent, the OpenHands SDK
)
# Claude Code keeps this much of the start of a command's output. It then shortens a failure's again, in the middle.
CLAUDE_CODE_LIMIT = 30_000
CLAUDE_CODE_FAILURE_LIMIT = 10_000
SAVED_END_BYTES = 100_000
COMPARED_CHARACTERS = 200


def repair(output: str) -> tuple[str, bool]:
    """The output with whole lines only, and whether its end is missing."""
    if not any(word in output for word in ("truncated", "omitted", "clipped")):
        return output, False
    pieces = re.split("|".join(CUT_MARKS), output)
    if len(pieces) == 1:
        return output, False
    if _reached_claude_code_limit(output) or not pieces[-1].strip():
        return join_at_cuts([*pieces, ""]), True
    return join_at_cuts(pieces), False


def join_at_cuts(pieces: list[str]) -> str:
    """Join pieces of one text, without the broken line on each side of each gap."""
    first, *middle, last = pieces
    inner = [piece.partition("\n")[2].rpartition("\n")[0] for piece in middle]
    return "\n".join(filter(None, [first.rpartition("\n")[0], *inner, last.partition("\n")[2]]))


def with_saved_end(start: str, path: str) -> tuple[str, bool]:
    """Complete the start of an output from the file in which Claude Code saved all of it. Returns as `repair` does.

    The path comes from a payload or from someone's transcript, so a file that begins with other text is not used.
    """
    try:
        if len(start) >= COMPARED_CHARACTERS and os.path.isfile(path):
            with open(path, "rb") as file:
                head = file.read(SAVED_END_BYTES)
                skipped = max(os.fstat(file.fileno()).st_size - len(head) - SAVED_END_BYTES, 0)
                file.seek(skipped, os.SEEK_CUR)
                tail = file.read(SAVED_END_BYTES)
            pieces = [piece.decode(errors="replace") for piece in ((head, tail) if skipped else (head + tail,))]
            if pieces[0].lstrip().startswith(start[:COMPARED_CHARACTERS].lstrip()):
                return join_at_cuts(pieces) if skipped else pieces[0], False
    except OSError:
        pass
    return join_at_cuts([start, ""]), True


def _reached_claude_code_limit(output: str) -> bool:
    removed = re.search(r"\n\.\.\. \[(\d{1,9}) characters truncated\]", output)
    # Exactly the limit, give or take the "Exit code" line. A longer original means that only its middle was cut.
    return bool(removed and abs(int(removed[1]) + CLAUDE_CODE_FAILURE_LIMIT - CLAUDE_CODE_LIMIT) <= 50)
