"""Remakes docs/images/dashboard.png from made-up example data in a scratch home.

Needs the `dev` extra, and Chromium on PATH.
"""

import random
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

from borg.service.core.caller import Caller, EntryPoint
from borg.service.core.workspace import Workspace
from borg.service.session import Session
from borg.tests.web.running import launch_chromium, local_dashboard
from borg.text import new_id, timestamp

IMAGE = Path(__file__).parents[1] / "docs" / "images" / "dashboard.png"
DAYS = 28
# Each error with its fix, and the day on which that is recorded.
FIXED = [
    ('psycopg.errors.UndefinedTable: relation "invoice_lines" does not exist', "Run `make migrate-test`.", 2),
    ("Error: Cannot find module '@shop/pricing/dist/index.js'", "Run `pnpm --filter @shop/pricing build`.", 6),
    ("ledger.errors.FixtureError: exchange rates snapshot is missing", "Run `make fixtures`.", 11),
    ("error: generated client is out of date with openapi.yaml", "Run `make generate`.", 16),
]
SEEDED = ["ModuleNotFoundError: No module named 'yaml'", "ModuleNotFoundError: No module named 'pkg_resources'"]
UNANSWERED = [
    "TimeoutError: checkout worker did not acknowledge the shutdown signal",
    "shop.search.IndexDrift: catalogue shard checksum differs from manifest",
    "panic: reconcile: ledger cursor moved backwards",
    "RuntimeError: webhook signer was used before its keyring loaded",
    "Error: storefront bundle exceeds its size budget",
]


def fill(home: Path) -> None:
    chance = random.Random(8)
    errors = [error for error, _, _ in FIXED] + SEEDED + UNANSWERED
    weights = [9, 7, 5, 4, 4, 3, 2, 1.5, 1, 1, 0.5]
    with Session(home=home) as session:
        for day in range(DAYS):
            began = timestamp()
            for error, fix, _ in (entry for entry in FIXED if entry[2] == day):
                session.record(error, fix)
            for error in chance.choices(errors, weights, k=chance.randint(22, 30) if day % 7 in (0, 1) else 45 + day):
                agent = Session(Caller(EntryPoint.HOOK, new_id()), session.home)
                lookup = agent.lookup(error)
                if lookup.status == "match":
                    helped = chance.random() < (0.88 if lookup.results[0].source_tier == "real" else 0.62)
                    agent.rate(helped, weight=chance.choice([0.3, 0.3, 1.0]))
            _backdate(session.open(), began, DAYS - 1 - day)


def _backdate(workspace: Workspace, since: str, days: int) -> None:
    """Moves what has just happened into the past, and spreads it over some hours."""
    database, now = workspace.database, datetime.now(UTC)
    asked = database.rows("SELECT id FROM lookups WHERE created_at >= ? ORDER BY created_at DESC", (since,))
    for n, (lookup_id,) in enumerate(asked, 1):
        then = timestamp(now - timedelta(days=days, minutes=4 * n))
        database.run("UPDATE lookups SET created_at = ? WHERE id = ?", (then, lookup_id))
        database.run("UPDATE ratings SET created_at = ? WHERE lookup_id = ?", (then, lookup_id))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        fill(home := Path(scratch, "home"))
        with local_dashboard(home) as address:
            page = launch_chromium(playwright).new_page(
                viewport={"width": 1280, "height": 900}, device_scale_factor=1.25
            )
            page.goto(address)
            # The figures are made up, and the picture has to say so wherever it is shown.
            page.locator(".heading p").evaluate("lead => lead.textContent = 'Example data, not measurements.'")
            IMAGE.parent.mkdir(exist_ok=True)
            page.screenshot(path=IMAGE, full_page=True)
    if IMAGE.stat().st_size > 300_000:
        sys.exit(f"{IMAGE} is over 300 KB")


if __name__ == "__main__":
    main()
