"""docs/VALUE_ANALYSIS_REPORT.md: what is known about Borg's worth in real use, and what is not."""

from borg.bench.results import Result, Row
from borg.bench.tables import cell
from borg.gates.markdown import page, table
from borg.gates.policy import EXPERIMENT, USAGE
from borg.gates.usage import BY_KIND, KINDS
from borg.gates.verdict import GateRun

_COLUMNS = ("origin", "traces stored", "lookups answered", "rated helpful", "rated unhelpful")
_MEASURED = (
    "The benchmarks in [PROJECT_STATUS.md](../PROJECT_STATUS.md) measure whether Borg finds the right trace, stays "
    "silent about a different problem, keeps secrets off the disk and answers quickly. They use public error reports "
    "and synthetic data, so they say nothing of what an agent gains."
)
_NO_HOME = (
    "Adoption, hit rate and helpfulness are not measured: no home with real use has been analysed. Borg has no "
    "telemetry. A maintainer can add the counts of one home with `borg gate run --only usage --home PATH`."
)
_ORGANIC = (
    "A trace is organic if it was recorded or captured in the analysed home. Answers from seeds and imports are shown "
    "apart, and count toward neither the hit rate nor helpfulness. Imported ratings and those inferred from an outcome "
    "are left out, as are pruned lookups and an experiment's control arm."
)


def report(run: GateRun) -> str:
    usage = run.evidence[USAGE].result if USAGE in run.evidence else Result()
    blocks = ["## What is measured", _MEASURED, "## Does Borg help an agent?", _effect(run), "## Organic use"]
    return page("Value analysis", run, *blocks, *(_use(usage) if usage.figures else [_NO_HOME]))


def _effect(run: GateRun) -> str:
    if run.value(EXPERIMENT, "ship"):
        return "Yes, in one experiment on live agents. [MEASUREMENTS.md](MEASUREMENTS.md) has its estimate."
    state = "has not given SHIP" if run.value(EXPERIMENT, "packets") else "has not been run"
    return (
        f"That is not known. It takes an [experiment](experiment.md) on live agents, which {state}. "
        "Borg therefore claims no saving in tool calls, time or cost."
    )


def _use(usage: Result) -> list[str]:
    def count(name: str) -> str:
        return cell(usage.figures[name].value) if name in usage.figures else "none"

    def share(name: str) -> str:
        return f"{usage.figures[name].value:.1%}" if name in usage.figures else "no data"

    summary: list[Row] = [
        {"question": question, "answer": answer}
        for question, answer in {
            "How many lookups were made?": count("lookups"),
            "By how many conversations or people?": count("raters"),
            "In how many projects?": count("projects"),
            "On how many days?": count("days"),
            "Hit rate: what share of lookups did an organic trace answer?": share("hit_rate"),
            "Helpfulness: what share of the ratings of organic traces were helpful?": share("helpful_share"),
        }.items()
    ]
    by_kind: list[Row] = [
        dict(zip(_COLUMNS, [kind, *(count(f"{what}_{kind}") for what in BY_KIND)], strict=True)) for kind in KINDS
    ]
    caution = "These are one home's counts, with no control group, and those who rate choose to do so."
    return [_ORGANIC, table(summary), table(by_kind), caution]
