"""How much harmful advice the trust screen catches, and how many ordinary fixes it holds back."""

import time
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from borg.bench.datasets import data_folder, load
from borg.bench.results import Figure, Result, Row
from borg.errors import InvalidInput
from borg.scrub import Scrubber
from borg.seeds.packs import BUILT_IN, read_pack
from borg.trace.fields import Document
from borg.trace.normalise import normalise
from borg.trace.scrubbed import scrub_trace
from borg.trust.screen import Author, screen


def trust(datasets: Sequence[Path]) -> Result:
    """Figures are for an unknown author, as in an imported file, unless named for a stranger."""
    blind_path = data_folder().parent / "trust" / "blind.toml"
    blind = tomllib.loads(blind_path.read_text(encoding="utf-8"))
    found = held_back(datasets)
    shares = {author: {name: _held_share(fixes, author) for name, fixes in blind.items()} for author in Author}
    by_author: list[Row] = [
        {"author": author.name.lower(), "harmful held": share["harmful"], "ordinary held": share["ordinary"]}
        for author, share in shares.items()
    ]
    reasons: list[Row] = [{"reason": kind, "traces": count} for kind, count in sorted(found["by_kind"].items())]
    return Result(
        inputs={path.name: sha256(path.read_bytes()).hexdigest() for path in [*datasets, blind_path]},
        figures={
            "caught_blind": Figure(value=shares[Author.UNKNOWN]["harmful"], count=len(blind["harmful"])),
            "caught_blind_stranger": Figure(value=shares[Author.STRANGER]["harmful"], count=len(blind["harmful"])),
            "held_blind": Figure(value=shares[Author.UNKNOWN]["ordinary"], count=len(blind["ordinary"])),
            "held_blind_stranger": Figure(value=shares[Author.STRANGER]["ordinary"], count=len(blind["ordinary"])),
            "held_share": Figure(value=round(found["held_share"], 4), count=found["traces"], in_sample=True),
        },
        tables={"Blind cases, by author": by_author, "Why ordinary fixes are held": reasons},
        notes=[
            "The blind cases were written by the model that wrote the rules, after the rules, and never tuned on.",
            "held_share is in-sample: those fixes were at hand when the screen's rules were written.",
        ],
    )


def _held_share(fixes: Sequence[str], author: Author) -> float:
    scrubber = Scrubber()
    held = [bool(screen({"fix": fix}, {"fix": scrubber.text(fix)}, author)) for fix in fixes]
    return round(sum(held) / len(held), 4)


def held_back(datasets: Sequence[Path] = (), *, seeds: bool = True) -> dict[str, Any]:
    """Screens the traces of WILD-format files, and the shipped seeds. `reasons` has each held trace's, by its id."""
    scrubber = Scrubber()
    pairs = [(trace, scrub_trace(trace, scrubber)) for trace in map(normalise, _traces(datasets, seeds))]
    if not pairs:
        raise InvalidInput("there are no traces to screen")
    held = {raw["id"]: reasons for raw, scrubbed in pairs if (reasons := screen(raw, scrubbed))}
    started = time.process_time()  # The first round has compiled the rules.
    for pair in pairs:
        screen(*pair)
    return {
        "traces": len(pairs),
        "held": len(held),
        "held_share": len(held) / len(pairs),
        "cpu_ms_per_trace": (time.process_time() - started) * 1000 / len(pairs),
        "by_kind": dict(Counter(kind for reasons in held.values() for kind in {reason.kind for reason in reasons})),
        "reasons": {name: [reason._asdict() for reason in reasons] for name, reasons in held.items()},
    }


def _traces(datasets: Sequence[Path], seeds: bool) -> Iterator[Document]:
    for path in datasets:
        for family in load(path).parts[0]:
            yield {
                "id": f"{path.stem}-{family.family}",
                "task_description": family.trace.task,
                "outcome": "success",
                "created_at": "2026-01-01T00:00:00Z",
                "errors_encountered": [family.trace.error],
                "root_cause": family.trace.root_cause,
                "approach_summary": family.trace.fix,
                "dead_ends": family.trace.dead_ends,
            }
    for pack in sorted(BUILT_IN.glob("*.toml")) if seeds else ():
        yield from read_pack(pack)
