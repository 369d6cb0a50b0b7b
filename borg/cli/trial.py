"""`borg experiment trial`: paired tasks with the user's own agent."""

import os
import shlex
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from borg.cli.experiment_view import print_evaluation
from borg.cli.output import JsonOption, print_json
from borg.errors import InvalidInput

if TYPE_CHECKING:
    from borg.experiment.trial.journal import PlannedRun, RunResult
    from borg.experiment.verdict import Evaluation
    from borg.service.experiment.trial import PairedTrial

_ROLES = {"learning": "learning", "treatment": "with Borg", "control": "without Borg"}


def trial(
    tasks: Annotated[str, typer.Argument(metavar="TASKS", help="A task file, or `starter` for Borg's own ten.")],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- ARGUMENTS]", help="For the agent: its permissions and model, or a whole command."),
    ] = None,
    agent: Annotated[str | None, typer.Option(help="claude-code, codex, gemini or command.")] = None,
    learn_from: Annotated[
        str | None,
        typer.Option(metavar="TASKS", help="Run these tasks first, and use what Borg learns, not your store."),
    ] = None,
    pairs: Annotated[
        int | None, typer.Option(min=1, max=100, help="Pairs of runs for each task; the default aims at 80% power.")
    ] = None,
    metric: Annotated[
        Literal["tool-calls", "time", "tokens", "resolution"],
        typer.Option(help="What decides the verdict; resolution is the share of checks that pass."),
    ] = "tool-calls",
    min_effect: Annotated[float | None, typer.Option(help="The smallest share worth shipping: 0.15.")] = None,
    guardrail: Annotated[
        float | None, typer.Option(help="How far success may fall: 0.15. For resolution, how far time may rise: 0.5.")
    ] = None,
    all_sources: Annotated[
        bool, typer.Option("--all-sources", help="Keep seeds, imports and .borg/ files in. That is no evidence.")
    ] = False,
    scripted: Annotated[
        bool, typer.Option("--scripted", help="The model is a script, so this is no evidence.")
    ] = False,
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="The default is under BORG_HOME.")] = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Run no agent: show that each check fails, and passes after the solution.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Start without asking.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Run tasks with and without Borg, using your own agent. The same command resumes an interrupted trial."""
    from borg.experiment.trial.agents import find_agent
    from borg.experiment.trial.design import Design
    from borg.experiment.trial.tasks import read_tasks
    from borg.service.experiment.trial import PairedTrial

    # As an exception, so that the agent is stopped and its folder removed.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    if verify:
        _verify(tasks, as_json)
        return
    if not agent:
        raise InvalidInput("name the agent with --agent: claude-code, codex, gemini or command")
    design = Design(
        read_tasks(tasks),
        find_agent(agent, arguments or ()),
        read_tasks(learn_from) if learn_from else (),
        metric=metric,
        min_effect=min_effect,
        guardrail=guardrail,
        pairs_per_task=pairs,
        all_sources=all_sources,
        scripted=scripted or bool(os.environ.get("BORG_SCRIPTED")),
    )
    paired = PairedTrial(design, out)
    if remaining := paired.remaining():
        _announce(paired, remaining, has_arguments=bool(arguments))
        if not yes:
            _ask(len(remaining))
    else:
        _say("This trial has finished. For a new one, name a new folder with --out.")
    _report(paired, _run(paired), as_json)


def _say(text: str, end: str = "\n") -> None:
    print(text, end=end, file=sys.stderr, flush=True)


def _announce(paired: "PairedTrial", remaining: "list[PlannedRun]", *, has_arguments: bool) -> None:
    from borg.experiment.report import counted, plan_facts
    from borg.experiment.trial.agents import ANY_COMMAND, PRESETS

    design, done = paired.design, len(paired.runs) - len(remaining)
    learning = f", {len(design.learning_tasks):,} of them to learn from" if design.learning_tasks else ""
    runs = f"{counted(len(paired.runs), 'agent run')}{learning}" + (f"; {done:,} done so far" if done else "")
    hours = sum(run.task.timeout for run in remaining) / 3600
    facts = plan_facts(paired.plan) | {
        "Power": design.power_in_words(paired.plan),
        "Runs": f"{runs}. One at a time, at your expense; the agent's time limits add up to {hours:,.1f} hours",
        "Command": shlex.join(design.agent.command),
        "Folder": str(paired.journal.folder),
    }
    if design.agent.name == ANY_COMMAND and design.metric in ("tool-calls", "tokens"):
        facts["Note"] = 'the command must print a line like {"tool_calls": 12, "tokens": 3400}; or use --metric time'
    elif not has_arguments:
        example = PRESETS[design.agent.name].example
        facts["Note"] = f"the agent has only the permissions in its settings. To give more, add: -- {example}"
    _say("\n".join(f"{label:<11} {text}" for label, text in facts.items()))


def _ask(runs: int) -> None:
    from borg.experiment.report import counted

    _say(f"Make {counted(runs, 'agent run')}, and run the tasks' own commands on this machine? [y/N] ", end="")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        _say("\nNothing was run. --yes starts without asking.")
        raise typer.Exit(1)


def _run(paired: "PairedTrial") -> "Evaluation":
    total = len(paired.runs)

    def on_start(run: "PlannedRun") -> None:
        _say(f"[{run.number:>{len(str(total))}}/{total}] {run.task.name}, {_ROLES[run.role]}: ", end="")

    def on_result(result: "RunResult") -> None:
        parts = ["passed" if result.success else "failed", f"{result.seconds:,.0f} s"]
        parts += [] if result.tool_calls is None else [f"{result.tool_calls:,} calls"]
        if result.ending != "finished":
            parts.append(f"the agent {result.ending.replace('-', ' ')} (see {paired.journal.log_of(result.number)})")
        elif result.role != "control" and not result.hooks_ran and paired.design.agent.name != "command":
            parts.append("but Borg's hooks never ran: are hooks switched off, or the folder not trusted?")
        _say(", ".join(parts))

    try:
        return paired.run(on_start, on_result, _say)
    except KeyboardInterrupt:
        _say("\nStopped. The finished runs are kept, and the same command resumes the trial.")
        raise typer.Exit(130) from None


def _report(paired: "PairedTrial", evaluation: "Evaluation", as_json: bool) -> None:
    results = list(paired.journal.results().values())
    files = {"packet": str(paired.journal.packet), "plot": str(paired.journal.plot)}
    if as_json:
        print_json(evaluation.to_dict() | files | {"runs": [result.model_dump(mode="json") for result in results]})
        return
    unfinished = [result.role for result in results if result.ending != "finished"]
    crashes = f"{unfinished.count('treatment')} with Borg and {unfinished.count('control')} without; they are counted"
    facts = {"Unfinished": f"crashed or timed out: {crashes}" if unfinished else ""}
    print()
    print_evaluation(evaluation, facts | {"Packet": files["packet"], "Plot": files["plot"]})


def _verify(source: str, as_json: bool) -> None:
    from borg.experiment.trial.tasks import read_tasks
    from borg.experiment.trial.verify import UNSOLVED
    from borg.service.experiment.trial import verify_tasks

    results = []
    for found in verify_tasks(read_tasks(source)):
        results.append(found)
        if not as_json:
            print(f"{'ok' if found.passed else 'FAILED':<7}{found.task}: {found.detail}", flush=True)
            if found.output and (not found.passed or found.detail == UNSOLVED):
                print(f"{found.output}\n")
    if as_json:
        print_json([found._asdict() for found in results])
    if not all(found.passed for found in results):
        raise typer.Exit(1)
