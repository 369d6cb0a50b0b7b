"""Takes a shell tool's result out of the wrapping that each agent puts around it."""

import re
from typing import NamedTuple

from borg.capture import cuts
from borg.capture.fields import Record, integer, record, string

# The user or a rule refused the call, or it was stopped: neither a failure nor a pass.
REFUSED = (
    r"\s*(?:Error: |<tool_use_error>)?(?:The user doesn't want|Permission (?:to|for) |\[Request interrupted"
    r"|Claude requested permissions|This command requires approval|aborted by user|exec command rejected"
    r"|patch rejected|Command (?:was )?(?:automatically )?(?:cancelled|aborted)|PreToolUse:|Blocked:|Cancelled:"
    r"|Sibling tool call errored|\[Operation Cancelled\])"
)
# The command never started, or has not ended.
NOT_FINISHED = (
    r"\s*(?:Error: )?(?:<tool_use_error>|Command (?:is )?running in (?:the )?background|Command moved to background"
    r"|Command was manually backgrounded|Command timed out|exec_command failed|write_stdin failed"
    r"|failed to parse function)"
)
# "Chunk ID: a1\nWall time: 0.5 seconds\nProcess exited with code 1\nOriginal token count: 2\nOutput:\n"
CODEX_HEADER = (
    r"(?:Command: .*\n)?(?:(?:Chunk ID|Wall time|Process|Exit code|Original token|Total output).*\n)+Output:\n?"
)
CODEX_CUT_NOTICE = r"\A(?:Warning: truncated output \(.*\n)?Total output lines: \d+\n\n"
GEMINI_FOOTER = r"(?m)^(?:Exit Code|Signal|Background PIDs|Process Group PGID): .*\n?"
GEMINI_FOOTER_LENGTH = 300
# "<persisted-output>\nOutput too large (140.5KB). Full output saved to: PATH\n\nPreview (first 2KB):\n..."
CLAUDE_CODE_PREVIEW = r"(?s)\s*<persisted-output>\n[^\n]{0,100}?saved to: ([^\n]*+)\n\s*+Preview[^\n]*+\n(.*)"
# How people's own shell tools tend to end: "exit code: 1", "[exit code 1]", "Return code: 1".
STATUS_LINE = r"(?i)\n[\[(]?(?:exit[ _]?code:?|return ?code:?|exit status:) ?=?(-?\d{1,3})[\])]?\s*\Z"
STATUS_FIELDS = ("exit_code", "exitCode", "returncode", "return_code", "exit_status")
OUTPUT_FIELDS = ("stdout", "output", "stderr")


class Result(NamedTuple):
    output: str
    status: int | None
    finished: bool = True
    process: str = ""  # Codex's handle for a command that is still running
    truncated: bool = False  # the end of the output is missing


UNFINISHED = Result("", None, finished=False)


def is_refusal(text: str) -> bool:
    return bool(re.match(REFUSED, text))


def unwrap(text: str, failed: bool | None, details: Record | None = None) -> Result:
    """`failed` is what the agent said beside the text, and `details` its structured result, if it gives them."""
    if is_refusal(text) or re.match(NOT_FINISHED, text):
        return UNFINISHED
    if header := re.match(CODEX_HEADER, text):
        output = text[header.end() :]
        if running := re.search(r"Process running with session ID (\d+)", header[0]):
            return _result(output, None)._replace(finished=False, process=running[1])
        return _result(output, _last_number(r"(?:exited with code|Exit code:) (-?\d{1,9})", header[0]))
    if first := re.match(r"(?:Error: )?Exit code:? (-?\d{1,9})\s*?(?:\n|$)", text):
        return _result(text[first.end() :], int(first[1]))
    status = None if failed is None else int(failed)
    if saved := _saved_by_claude_code(text, details or {}):
        return Result(saved[0], status, truncated=saved[1])
    if failed is False:  # The agent reports the status itself, so all of the text is the command's.
        return _result(text, status)
    if last := re.search(STATUS_LINE, text[-100:]):
        return _result(text.removesuffix(last[0]), int(last[1]))
    return from_fields(record(text)) or _result(text, status)


def from_fields(fields: Record) -> Result | None:
    """A result given as an object, such as {"stdout": "", "stderr": "boom", "returncode": 1}; None for any other."""
    if not any(isinstance(fields.get(name), str) for name in OUTPUT_FIELDS):
        return None
    status = integer(record(fields.get("metadata")) | fields, *STATUS_FIELDS)
    if status is not None:
        return _result(output_of(fields), status)
    if "chunk_id" in fields and (process := integer(fields, "session_id")) is not None:
        return _result(output_of(fields), None)._replace(finished=False, process=str(process))
    return None


def output_of(fields: Record) -> str:
    return "\n".join(filter(None, (string(fields, name) for name in OUTPUT_FIELDS)))


def unwrap_gemini(text: str) -> Result:
    text = re.sub(r"\A\s*<untrusted_context>\n|\n</untrusted_context>\s*\Z", "", text)
    # Older versions begin with "Command: ...\nDirectory: ...", and write "(none)" for what does not apply.
    start = re.search(r"(?m)^(?:Output|Stdout): ", text)
    was_killed = re.search(r"(?m)^Signal: (?!\(none\)|0$)", text[-GEMINI_FOOTER_LENGTH:])
    if not start or was_killed or is_refusal(text) or re.match(NOT_FINISHED, text):
        return UNFINISHED
    body = text[start.end() :]
    body, footer = body[:-GEMINI_FOOTER_LENGTH], body[-GEMINI_FOOTER_LENGTH:]
    output = re.sub(r"(?m)^(?:Error: \(none\)|\(empty\))$", "", body + re.sub(GEMINI_FOOTER, "", footer))
    return _result(output.rstrip("\n"), _last_number(r"(?m)^Exit Code: (-?\d{1,9})$", footer) or 0)


def _result(output: str, status: int | None) -> Result:
    output, truncated = cuts.repair(re.sub(CODEX_CUT_NOTICE, "", output))
    return Result(output, status, truncated=truncated)


def _saved_by_claude_code(text: str, details: Record) -> tuple[str, bool] | None:
    """A long output of a command that exited with 0, and whether its end is missing. None if it was not cut."""
    preview = re.match(CLAUDE_CODE_PREVIEW, text)
    start, path = string(details, "stdout"), string(details, "persistedOutputPath")
    if preview:
        start, path = start or preview[2].rpartition("\n...\n")[0], path or preview[1]
    # The limit counts UTF-16 code units, as JavaScript does.
    at_limit = len(start.encode("utf-16-le", "replace")) == 2 * cuts.CLAUDE_CODE_LIMIT
    return cuts.with_saved_end(start or text, path) if path or at_limit else None


def _last_number(pattern: str, text: str) -> int | None:
    found = re.findall(pattern, text)
    return int(found[-1]) if found else None
