"""Seed packs and their recipes: `seeds list`, `add`, `disable`, `enable` and `verify`."""

import sys
import textwrap
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from borg.cli.output import JsonOption, print_json
from borg.cli.session import cli_session
from borg.scrub import Scrubber

app = typer.Typer()
seeds = typer.Typer(no_args_is_help=True, help="Manage the seed packs that a fresh install answers from.")
app.add_typer(seeds, name="seeds")

PackName = Annotated[str, typer.Argument(metavar="PACK", help="A name from `borg seeds list`.")]
_EXIT_FAILED, _EXIT_SKIPPED = 1, 3
_KINDS = {"golden_seed": "executed", "curated": "not executed", "seed_pack": "from a table"}


@seeds.command("list")
def list_packs(as_json: JsonOption = False) -> None:
    """List the built-in packs and your own."""
    from borg.service.admin import seeds as service

    with cli_session() as session:
        packs = service.list_packs(session.open())
    if as_json:
        print_json([asdict(pack) for pack in packs])
        return
    width = max((len(pack.name) for pack in packs), default=0)
    for pack in packs:
        state = "broken" if pack.problem else _KINDS[pack.source] if pack.enabled else "disabled"
        print(
            f"{pack.name:<{width}} {pack.seeds:>5}  {state:<12}  {pack.version:<10}  {pack.problem or pack.description}"
        )
    print(f"{sum(pack.seeds for pack in packs if pack.enabled):,} seeds are enabled.")


@seeds.command()
def add(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A pack in TOML.")], as_json: JsonOption = False
) -> None:
    """Add a pack, or replace your pack of the same name. Nothing in it is executed."""
    from borg.service.admin import review
    from borg.service.admin import seeds as service

    with cli_session() as session:
        pack = service.add_pack(session.open(), file)
        held = review.count(session.open())  # Opening loads the pack, which a hook would not.
    if as_json:
        print_json(asdict(pack))
    else:
        note = "" if pack.enabled else f" It is disabled; `borg seeds enable {pack.name}` turns it on."
        print(f"Added {pack.name} with {pack.seeds:,} seed{'s' * (pack.seeds != 1)}.{note}")
        if held:
            print(f"Held for review, and not served until approved: {held:,}. See `borg review`.")


@seeds.command()
def disable(name: PackName, as_json: JsonOption = False) -> None:
    """Stop answering from a pack. Its ratings are kept."""
    _switch(name, enabled=False, as_json=as_json)


@seeds.command()
def enable(name: PackName, as_json: JsonOption = False) -> None:
    """Answer from a disabled pack again."""
    _switch(name, enabled=True, as_json=as_json)


def _switch(name: str, *, enabled: bool, as_json: bool) -> None:
    from borg.service.admin import seeds as service

    with cli_session() as session:
        pack = service.set_enabled(session.open(), name, enabled)
        session.open()  # This loads or removes the seeds, which a hook would not.
    if as_json:
        print_json(asdict(pack))
    else:
        print(f"{'Enabled' if enabled else 'Disabled'} {pack.name}.")


@seeds.command()
def verify(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[RECIPE]...", help="Ids, ecosystems or .toml files. Default: all.")
    ] = None,
    changed: Annotated[
        bool, typer.Option("--changed", help="Only recipes without a recorded pass, and a small fixed sample.")
    ] = False,
    write: Annotated[bool, typer.Option("--write", help="Update the golden packs and the record in eval/.")] = False,
    cache: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep downloads here between runs.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Execute recipes, as you and with no sandbox. Exits 1 if one fails, and 3 if one is skipped."""
    from borg.service.admin import seeds as service

    scrubber = Scrubber()
    results = []
    counts = Counter({"pass": 0, "skip": 0, "fail": 0})
    for done in service.verify_recipes(names or (), changed=changed, write=write, cache=cache):
        reason, errors = scrubber.text(done.reason), [scrubber.text(error) for error in done.errors]
        counts[done.result] += 1
        results.append(
            {"id": done.recipe.id, "result": done.result, "reason": reason, "versions": done.versions, "errors": errors}
        )
        # Whoever names one recipe is working on it, and wants to see what it captured.
        named = any(Path(name).name.removesuffix(".toml") == done.recipe.id for name in names or ())
        details = textwrap.indent(reason or "\n\n".join(errors if named else ()), "      ")
        print(f"{done.result}  {done.recipe.id}\n{details}".rstrip(), file=sys.stderr if as_json else None, flush=True)
    if as_json:
        print_json({**counts, "results": results})
    else:
        print(f"{counts['pass']} passed, {counts['skip']} skipped, {counts['fail']} failed.")
    raise typer.Exit(_EXIT_FAILED if counts["fail"] else _EXIT_SKIPPED if counts["skip"] else 0)
