"""The parts that the generated pages share."""

import re

from borg.bench import tables
from borg.bench.results import Row
from borg.gates.verdict import RELAXED_VARIABLE, GateRun


def page(title: str, run: GateRun, *blocks: str) -> str:
    stamp = f"> **RELAXED: for local debugging, and no evidence.** Made with `{RELAXED_VARIABLE}=1`."
    head = [f"# {title}", "<!-- Written by `borg gate run`. `borg gate check` fails if it is edited. -->"]
    return "\n\n".join(filter(None, [*head, stamp if run.mode == "relaxed" else "", *blocks])) + "\n"


def escape(text: str) -> str:
    """Text from a dataset or a packet, with nothing in it that Markdown would act on."""
    return re.sub(r"[\\`*<>\[\]|#]|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(text.split()))


def table(rows: list[Row], *, is_markdown: bool = False) -> str:
    header, *body = ([text if is_markdown else escape(text) for text in line] for line in tables.grid(rows))
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, ["---"] * len(header), *body])


def anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
