"""Codex's code mode, in which the model calls its tools from a JavaScript program.

A rollout has a record of each command, so this is for the formats that keep only the program and what it printed,
such as ATIF. The program is never run: the calls are read from its text, where their arguments are literals.
"""

import ast
import json
import re
from collections.abc import Iterator

from borg.capture import results
from borg.capture.events import Other, Step
from borg.capture.fields import Record, content, record
from borg.capture.results import Result
from borg.capture.tools import Tools, command_line, new_command

TOKEN = (
    r"""(?s)"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|(?:String\.raw)?`(?:[^`\\]|\\.)*+`?"""
    r"|//[^\n]*|/\*.*?(?:\*/|\Z)|[\w$.]+|\S"
)
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
HEADER = r"\AScript (completed|failed|running|terminated).*\nWall time:? (\d+)?.*\nOutput:\s*"
SHELL_TOOLS = ("exec_command", "shell_command", "write_stdin")
DEFAULT_YIELD_MS = 10_000
MAX_REPR = 2_000_000


class UnreadableScript(Exception):
    """The script ran commands, but which ones, or with what results, cannot be told from its text."""


def script_steps(tools: Tools, script: str, printed: str, call: str, cwd: str, time: str) -> list[Step]:
    printed = _joined(printed)
    header = re.match(HEADER, printed)
    printed = printed[header.end() :] if header else printed
    calls = list(_calls(script))
    if header and header[1] != "completed":
        error = printed.partition("Script error:\n")[2]
        if error.startswith("apply_patch"):
            return tools.steps("apply_patch", {}, error, failed=True, call=call, cwd=cwd, time=time)
        return [Other(call)]
    shell_calls = [(name, arguments) for name, arguments in calls if name in SHELL_TOOLS]
    seconds = int(header[2][:9]) if header and header[2] else 0
    found = iter(_results(shell_calls, printed, seconds))
    steps: list[Step] = []
    for number, (name, arguments) in enumerate(calls):
        own_id = f"{call}.{number}" if call and number else call
        if name == "write_stdin":
            steps += tools.poll(arguments, next(found))
        elif name in SHELL_TOOLS:
            steps += tools.advance(new_command(arguments, own_id, cwd, time), next(found))
        elif name == "apply_patch":
            steps += tools.steps(name, arguments, "", failed=False, call=own_id, cwd=cwd, time=time)
    return steps or [Other(call)]


def _results(calls: list[tuple[str, Record]], printed: str, seconds: int) -> list[Result]:
    """One for each call. `text(result)` prints a JSON object with the exit code; `text(result.output)` does not."""
    if not calls:
        return []
    if any(name != "write_stdin" and not command_line(arguments) for name, arguments in calls):
        raise UnreadableScript
    whole = list(filter(None, map(results.from_fields, _objects(printed))))
    if len(whole) == len(calls):
        return whole
    if whole or len(calls) > 1:
        raise UnreadableScript
    wait = calls[0][1].get("yield_time_ms")
    may_be_running = seconds >= (wait if isinstance(wait, int) else DEFAULT_YIELD_MS) // 1000
    result = results.unwrap(printed, None)
    return [result._replace(truncated=True) if result.status is None and may_be_running else result]


def _objects(printed: str) -> Iterator[Record]:
    """The JSON objects that start a line, follow another, or are items of a list that does."""
    decoder, end = json.JSONDecoder(), 0
    for start in re.finditer(r'(?:^ *|[\[,}])\{\s*"', printed, re.MULTILINE):
        if (position := printed.index("{", start.start())) >= end:
            try:
                value, end = decoder.raw_decode(printed, position)
            except (ValueError, RecursionError):
                return
            yield record(value)


def _joined(printed: str) -> str:
    """Some converters write the list of printed blocks as Python would."""
    if printed.startswith("[{'") and len(printed) < MAX_REPR:
        try:
            return content(ast.literal_eval(printed))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            pass
    return printed


def _calls(script: str) -> Iterator[tuple[str, Record]]:
    """Each `tools.NAME(...)`, with the arguments whose values are literals or constants."""
    tokens = [token for token in re.findall(TOKEN, script) if not token.startswith(("//", "/*"))] + [""] * 4
    constants: Record = {}
    for at, token in enumerate(tokens[:-4]):
        if token in ("const", "let", "var") and tokens[at + 2] == "=":
            is_sum = tokens[at + 4] == "+"
            constants[tokens[at + 1]] = None if is_sum else _value(tokens[at + 3], constants)
        elif token.startswith("tools.") and tokens[at + 1] == "(":
            if tokens[at + 2] == "{":
                arguments = _object(tokens, at + 3, constants)
            else:
                arguments = {"input": _value(tokens[at + 2], constants)}
            yield token.removeprefix("tools."), arguments


def _object(tokens: list[str], at: int, constants: Record) -> Record:
    """The fields of an object literal, up to the first whose value is computed."""
    fields: Record = {}
    while at + 3 < len(tokens):
        name = tokens[at].strip("\"'")
        if tokens[at + 1] in (",", "}"):  # {cmd} is short for {cmd: cmd}.
            fields[name], at = constants.get(name), at + 1
        elif tokens[at + 1] == ":" and tokens[at + 3] in (",", "}"):
            fields[name], at = _value(tokens[at + 2], constants), at + 3
        else:
            break
        if tokens[at] == "}":
            break
        at += 1
    return fields


def _value(token: str, constants: Record) -> object:
    if re.fullmatch(r"[0-9]{1,15}", token):
        return int(token)
    if token.endswith("`") and re.search(r"(?<!\\)\$\{", token):
        return None
    if token.startswith("String.raw`"):
        return token.removeprefix("String.raw")[1:-1]
    if token.startswith(('"', "'", "`")):
        return re.sub(r"(?s)\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", _unescaped, token[1:-1])
    return constants.get(token)


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else ESCAPES.get(code, code)
