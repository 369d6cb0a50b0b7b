"""Finds the line of a project's instructions that tells agents to run a command, or to read a path."""

import re
from collections.abc import Iterator, Sequence

from borg.capture.shell import parse
from borg.project.instructions import Line

# Words before a command that warn against it: "never run `npm test`", "use `pnpm`, not `npm`".
_WARNING = r"(?i)\b(?:not|never|don't|avoid|instead of|rather than|no longer)\b[^.;:`]*$"
# An argument that the reader is to fill in: <file>, [options], {name}, $FILE, path/to/test.py, ...
_PLACEHOLDER = r"[<\[{$].*|\.\.\.|.*path/to.*"


def line_with_command(lines: Sequence[Line], commands: Sequence[str]) -> Line | None:
    """The line that gives the most of one of the commands. An agent may have added arguments of its own."""
    failed = [part.words for command in commands[:20] for part in parse(command)]
    programs = {words[0] for words in failed if words}
    best, most = None, 0
    for line in lines:
        if not any(program in line.text for program in programs):
            continue
        for given in _commands_in(line.text):
            # A program's name alone, such as `git`, is no instruction to run every command of it.
            is_given = any(words[: len(given)] == given and (len(given) > 1 or words == given) for words in failed)
            if is_given and len(given) > most:
                best, most = line, len(given)
    return best


def line_with_path(lines: Sequence[Line], paths: Sequence[str]) -> Line | None:
    patterns = [rf"(?<![\w./-])(?:\./)?{re.escape(path)}(?![\w/-]|\.\w)" for path in paths]
    return next((line for line in lines if any(re.search(pattern, line.text) for pattern in patterns)), None)


def _commands_in(text: str) -> Iterator[tuple[str, ...]]:
    """The words of each command: in back quotes, after "run", or the whole line as in a code block."""
    found = [*re.finditer(r"`([^`]+)`", text)] or [*re.finditer(r"(?i)(?:\brun |: )(?=([^`]+))", text)]
    snippets = [match[1] for match in found if not re.search(_WARNING, text[: match.start()])]
    if "`" not in text:
        snippets = [re.split(r" (?:before|after|to|and|when|for|first)\b|[.,](?: |$)", prose)[0] for prose in snippets]
        snippets.append(re.sub(r"^(?:[-*$>]|\d+\.) +", "", text))
    for snippet in snippets:
        for part in parse(re.sub(r"<[\w -]+>.*", "", snippet)):
            fixed = next((n for n, word in enumerate(part.words) if re.fullmatch(_PLACEHOLDER, word)), None)
            yield part.words[:fixed]
