"""Look-alikes made by rule: another library, symbol or code is another problem; another path or own name is not."""

import random
import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from borg.bench.training.data import Family, Trace
from borg.match.rarity import Rarity
from borg.match.weighted import Candidate, Notes
from borg.signature import extract
from borg.signature.tokens import Kind

OWN_NAMES = (
    "orders",
    "user_id",
    "billing",
    "fetchReport",
    "shop-api",
    "config",
    "ledger_entry",
    "worker",
    "items",
    "acme",
)
OTHER_NAMES = (
    "brotli",
    "lxml",
    "OrderedSet",
    "set_option",
    "libtiff",
    "toSorted",
    "grpc-tools",
    "xmlsec",
    "parse",
    "render",
)


def _fill(text: str, rng: random.Random) -> str:
    def value(slot: re.Match[str]) -> str:
        name, other = rng.sample(OWN_NAMES, 2)
        return {
            "name": name,
            "Name": re.sub(r"[_-]", "", name.title()),
            "path": f"{rng.choice(['/srv', '/home/USER', '/opt/build', '/app'])}/{other}/{name}",
            "file": f"{name}.{rng.choice(['py', 'json', 'txt'])}",
            "host": f"{name}.example.org",
            "n": str(rng.randrange(3, 9000)),
            "version": f"1.{rng.randrange(17, 26)}.{rng.randrange(9)}",
        }[slot[1]]

    return re.sub(r"\{(name|Name|path|file|host|n|version)\}", value, text)


def template_families() -> Iterator[Family]:
    rng = random.Random(0)
    templates = tomllib.loads(Path(__file__).with_name("templates.toml").read_text(encoding="utf-8"))["templates"]
    for n, template in enumerate(templates):
        for k, value in enumerate(template.get("values", [""])):
            text = template["text"].replace("{v}", value)
            subject = re.sub(r"\{\w+\}", "", value or re.sub(r"\S*\{\w+\}\S*", "", text).rpartition(": ")[2])
            cause = f"It comes down to {subject}." if rng.random() < 0.7 else "The environment is set up wrongly."
            trace = Trace(_fill(text, rng), "", cause, "Correct that and retry.")
            queries = tuple(("log", _fill(text, rng)) for _ in range(1 if value else 4))
            yield Family(f"template-{n}-{k}", f"template-{n}", "templates", (n + k) % 3, trace, queries)


def with_another_name(family: Family, rarity: Rarity, rng: random.Random) -> Iterator[str]:
    """The family's logs, with a name that they all share and that the fix repeats replaced by another."""
    trace = family.trace
    signature = extract(trace.error)
    notes = Notes(Candidate(signature, "", trace.root_cause, trace.fix))
    logs = [text for kind, text in family.queries if kind == "log"]
    names = [
        token
        for message in signature.messages[:2]
        for token, kind in zip(message.tokens.split(" "), message.kinds, strict=True)
        if kind in (Kind.NAME, Kind.QUOTED)
        and len(token) > 2
        and rarity.weight(token, kind) > 0.9
        and notes.names(token)
        if all(token in text for text in logs)
    ]
    for text in logs if names else ():
        yield text.replace(rng.choice(names), rng.choice(OTHER_NAMES))


def as_captured(trace: Trace) -> Trace:
    """The trace as a hook would store it: no cause, and only commands for a fix."""
    return replace(trace, root_cause="", fix="\n".join(re.findall(r"`([^`]+ [^`]+)`", trace.fix)))
