"""Look-alikes made by rule: another library, symbol or code is another problem; another path or own name is not."""

import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from borg.bench.datasets import Family, Fix, Query
from borg.match.rarity import Rarity
from borg.match.weighted import Candidate, Notes
from borg.signature import extract
from borg.signature.tokens import Kind
from borg.signature.words import word_set

OWN_NAMES = sorted(word_set("orders user_id billing fetchReport shop-api config ledger_entry worker items acme"))
OTHER_NAMES = sorted(word_set("brotli lxml OrderedSet set_option libtiff toSorted grpc-tools xmlsec parse render"))


def _templates() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("templates.toml").read_text(encoding="utf-8"))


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


def template_families() -> list[Family]:
    rng = random.Random(0)
    families = []
    for n, template in enumerate(_templates()["templates"]):
        for k, value in enumerate(template.get("values", [""])):
            text = template["text"].replace("{v}", value)
            subject = re.sub(r"\{\w+\}", "", value or re.sub(r"\S*\{\w+\}\S*", "", text).rpartition(": ")[2])
            cause = f"It comes down to {subject}." if rng.random() < 0.7 else "The environment is set up wrongly."
            trace = Fix(error=_fill(text, rng), root_cause=cause, fix="Correct that and retry.")
            queries = [Query(kind="log", text=_fill(text, rng)) for _ in range(1 if value else 4)]
            families.append(Family(family=f"template-{n}-{k}", group=f"template-{n}", trace=trace, queries=queries))
    return families


def vague_descriptions() -> list[str]:
    """Tasks that name no particular problem, and so must get nothing."""
    return list(_templates()["vague"])


def with_another_name(family: Family, rarity: Rarity, rng: random.Random) -> Iterator[str]:
    """The family's logs, with a name that they all share and that the fix repeats replaced by another."""
    notes = Notes(family.trace.task, family.trace.root_cause, family.trace.fix)
    logs = [query.text for query in family.queries if query.kind == "log"]

    def is_essential(token: str, kind: str) -> bool:
        is_rare_name = kind in (Kind.NAME, Kind.QUOTED) and len(token) > 2 and rarity.weight(token, kind) > 0.9
        return is_rare_name and notes.names(token) and all(token in text for text in logs)

    names = [
        token
        for message in extract(family.trace.error).messages[:2]
        for token, kind in zip(message.tokens.split(" "), message.kinds, strict=True)
        if is_essential(token, kind)
    ]
    for text in logs[:2] if names else ():
        yield text.replace(rng.choice(names), rng.choice(OTHER_NAMES))


def as_captured(trace: Candidate) -> Candidate:
    """The trace as a hook would store it: no cause, and only commands for a fix."""
    return trace._replace(root_cause="", fix="\n".join(re.findall(r"`([^`]+ [^`]+)`", trace.fix)))
