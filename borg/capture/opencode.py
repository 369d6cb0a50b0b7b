"""OpenCode's tools, for its plugin's events and its saved sessions alike."""

import re

from borg.capture.events import Other, Step
from borg.capture.fields import Record, integer, record, string
from borg.capture.tools import Tools, new_command

# OpenCode's argument names, and those that the other agents' edit tools use.
EDIT_ARGUMENTS = {"oldString": "old_string", "newString": "new_string", "patchText": "patch"}
# The end of a long output is kept. Its first line may be a fragment.
CUT_START = r"\A\.\.\.output truncated\.\.\.\n\nFull output saved to: [^\n]*\n\n[^\n]*\n?"
HINT_START = "\n\n<borg>\n"  # The plugin appends Borg's hint to the output, and OpenCode saves it there.
REFUSED = r"(?:Error: )?(?:The user (?:rejected|dismissed|has specified a rule)|Tool execution aborted)"


def steps(name: str, state: Record, call: str, cwd: str, time: str = "") -> list[Step]:
    """`state` is a tool call as OpenCode keeps it: `input`, and then `error`, or `output` and `metadata`."""
    arguments = {EDIT_ARGUMENTS.get(key, key): value for key, value in record(state.get("input")).items()}
    error, output = string(state, "error"), string(state, "output").partition(HINT_START)[0]
    if re.match(REFUSED, error):
        return [Other(call)]
    if name != "bash":
        return Tools().steps(name, arguments, error or output, failed=bool(error), call=call, cwd=cwd, time=time)
    status = integer(record(state.get("metadata")), "exit")
    if status is None:  # It timed out, was stopped or never started.
        return [Other(call)]
    output = "" if output == "(no output)" else re.sub(CUT_START, "", output)
    return [new_command(arguments, call, cwd, time)._replace(output=output, status=status)]
