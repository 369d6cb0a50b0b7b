"""Printing, shared by the commands. Stored text is never read as markup."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

if TYPE_CHECKING:
    from rich.console import Console

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
SeenOption = Annotated[
    str, typer.Option(metavar="VERSION", help="Do nothing if the text is no longer the version that you were shown.")
]
_LABEL_WIDTH = 12
_SECONDS_BETWEEN_LINES = 2


def print_json(value: object) -> None:
    print(json.dumps(value))


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_fields(fields: Iterable[tuple[str, str, str]]) -> None:
    """Rows of label, text and the label's style; one with no text is left out.

    Prose is wrapped at spaces on a terminal. A pipe gets whole lines, and a command is never broken inside a word.
    """
    import textwrap

    from rich.text import Text

    out = console()
    width = max(out.width - _LABEL_WIDTH, 20) if out.is_terminal else sys.maxsize
    for label, text, style in fields:
        lines = [
            part
            for line in text.splitlines()
            for part in textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False) or [""]
        ]
        for number, line in enumerate(lines):
            heading = f"{label if number == 0 else '':<{_LABEL_WIDTH - 1}} "
            out.print(Text.assemble((heading, style), line), soft_wrap=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function that takes how many are done, and their total. Without a terminal it prints lines instead."""
    errors = console(stderr=True)
    if errors.is_terminal:
        from rich.progress import Progress

        bar = Progress(console=errors, transient=True)
        task = bar.add_task(label)

        def draw(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            bar.start()  # Not before the first report, as a download may have a bar of its own until then.

        try:
            yield draw
        finally:
            bar.stop()
        return
    shown = time.monotonic()

    def print_line(done: int, total: int) -> None:
        nonlocal shown
        if time.monotonic() - shown >= _SECONDS_BETWEEN_LINES:
            shown = time.monotonic()
            errors.print(f"{label}: {done:,} of {total:,}")

    yield print_line


def confirm(question: str) -> bool:
    """The answer may come from a pipe. Anything but yes, and the end of the input, is no."""
    print(f"{question} [y/N] ", end="", flush=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not (sys.stdin and sys.stdin.isatty()):
        print()
    return answer.strip().lower() in ("y", "yes")


def fail(message: str) -> NoReturn:
    print(f"borg: {message}", file=sys.stderr)
    sys.exit(1)
