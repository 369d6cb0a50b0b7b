"""Plant synthetic secrets through the service, then look for them in all that it wrote or said."""

import json
from collections.abc import Sequence

from borg.bench.canaries import Case, cases, keeps
from borg.bench.homes import scratch_home
from borg.bench.results import Figure, Result, Row
from borg.service.api import Borg
from borg.text import strip_ansi

_DRAWS = 2
_TAIL = 16  # So much of a long secret counts as a leak.


def privacy(seed: int) -> Result:
    planted = [case for draw in range(_DRAWS) for case in cases(seed + draw)]
    leaked, facts = _leaked(planted), keeps()
    with scratch_home() as home, Borg(home) as borg:
        stored = [borg.get(borg.record(_error(n), fact.text).id)["fix"] for n, fact in enumerate(facts)]
    lost = [fact for fact, text in zip(facts, stored, strict=True) if fact.must_survive not in text]
    faults: list[Row] = [{"fault": "leaked", "case": kind} for kind in sorted({case.kind for case in leaked})]
    faults += [{"fault": "lost", "case": fact.must_survive} for fact in lost]
    figures = {
        "leaked": Figure(value=len(leaked), count=len(planted)),
        "facts_lost": Figure(value=len(lost), count=len(facts)),
    }
    return Result(figures=figures, tables={"Faults": faults})


def _leaked(planted: Sequence[Case]) -> list[Case]:
    said: list[object] = []
    with scratch_home() as home, Borg(home) as borg:
        for number, case in enumerate(planted):
            error, text = f"{_error(number)}\n{case.text}", case.text
            saved = borg.record(error, f"Restart it.\n{text}", task=text, root_cause=text, dead_ends=[text])
            borg.rate(True, trace_id=saved.id, comment=text)
            said += [borg.observe(error).to_dict(), borg.get(saved.id)]
        said += borg.export()
        # While the database is open, so that its write-ahead log is read too.
        files = [path.read_bytes().decode(errors="ignore") for path in home.rglob("*") if path.is_file()]
    everything = "\n".join([json.dumps(said, ensure_ascii=False), *files]).lower()
    return [case for case in planted if strip_ansi(case.secret).lower()[-_TAIL:] in everything]


def _error(number: int) -> str:
    """Another error for each number, so that no two records merge."""
    name = "".join(chr(ord("a") + int(digit)) for digit in f"{number:04}")
    return f"Job{name.title()}Error: the {name} job stopped"
