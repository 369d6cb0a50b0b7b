"""What an agent did, in one shape for every hook payload and transcript format.

These are named tuples because hooks import them on every command, and dataclasses take longer to import.
"""

from typing import NamedTuple


class Start(NamedTuple):
    """The events that follow belong to this conversation."""

    agent: str
    conversation: str
    cwd: str = ""
    thread: str = ""  # a subagent, which has episodes of its own but shares its parent's privacy
    remote: str = ""  # the repository, when the run names it
    branch: str = ""  # the git branch, when the run names it


class Prompt(NamedTuple):
    text: str


class Command(NamedTuple):
    """A shell command that ran to its end, or was left running in the background."""

    command: str
    output: str
    status: int | None  # None when the agent does not report it
    call: str = ""
    cwd: str = ""  # the folder in which the command line started
    time: str = ""
    unsandboxed: bool = False
    background: bool = False
    truncated: bool = False  # the end of the output is missing, so it cannot show a pass


class Edit(NamedTuple):
    """A change to one file. `diff` holds lines that start with "+", "-" or a space."""

    path: str
    diff: str
    action: str = "update"  # or "write" (the whole file), "create" or "delete"
    call: str = ""
    time: str = ""
    may_redo: bool = False  # git found it, and a hunk that it found earlier in the file is gone
    headings: str = ""  # the lines that open the function, test or section that it is in, if the file could be read
    is_in_committed_code: bool = False  # git found it, away from the file's other uncommitted edits


class ToolCall(NamedTuple):
    """A call of a tool other than the shell: one that failed, or a successful one that edited nothing."""

    name: str
    arguments: dict[str, str]  # the short arguments only, never a file's contents
    error: str = ""  # the tool's message if it failed
    call: str = ""
    cwd: str = ""
    time: str = ""


class Other(NamedTuple):
    """A tool call that costs a turn and shows no result of its own: a refusal, an unfinished command."""

    call: str = ""


Step = Command | Edit | ToolCall | Other
Event = Start | Prompt | Step
