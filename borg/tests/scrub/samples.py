"""Reads the case files. A case is one line, with MARKS standing for characters that cannot be seen.

In leaks, «...» marks what must vanish, and ‹kind N› inside or outside it is drawn at run time.
In keeps, the whole line must come through unchanged.
"""

import base64
import random
import re
import string
import uuid
from pathlib import Path
from urllib.parse import quote

FOLDER = Path(__file__).parent / "cases"
MARKS = str.maketrans({"⏎": "\n", "␛": "\x1b", "␣": "\u200b", "⇥": "\t"})
B62 = string.ascii_letters + string.digits
ALPHABETS = {
    "b62": B62,
    "url": B62 + "-_",
    "b64": B62 + "+/",
    "b36": string.ascii_lowercase + string.digits,
    "B36": string.ascii_uppercase + string.digits,
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "d": "123456789",
}


def draw(rng, kind, size):
    def name():
        return "".join(rng.choice("bdfgkmnprstvz") + rng.choice("aiou") for _ in range(4))

    def password():
        return name().title() + draw(rng, "d", 2) + draw(rng, "b62", 3)

    def card(prefix, length):
        body = prefix + draw(rng, "d", length - len(prefix) - 1)
        total = sum(sum(divmod(int(c) * (2 - i % 2), 10)) for i, c in enumerate(reversed(body)))
        return body + str(-total % 10)

    def iban(country, account):
        return f"{country}{98 - int(''.join(str(int(c, 36)) for c in account + country + '00')) % 97:02}{account}"

    if kind in ALPHABETS:
        return "".join(rng.choices(ALPHABETS[kind], k=size))
    return {
        "name": name,
        "Name": lambda: name().title(),
        "pw": password,
        "odd": lambda: f"{name()}{rng.choice('!#%^*@$&')}{draw(rng, 'd', 1)}{rng.choice('!#^*~+')}{name().title()}",
        "uuid": lambda: str(uuid.UUID(int=rng.getrandbits(128), version=4)),
        "basic": lambda: base64.b64encode(f"ci:{password()}".encode()).decode(),
        "wrapped": lambda: base64.b64encode(f"token=ghp_{draw(rng, 'b62', 36)}".encode()).decode(),
        "pwbase": lambda: base64.b64encode(name().encode()).decode(),
        "quoted": lambda: quote(f"{password()}/+=", safe=""),
        "visa": lambda: card("4", 16),
        "dashed": lambda: "-".join(re.findall("....", card("55", 16))),
        "amex": lambda: re.sub(r"(.{4})(.{6})", r"\1 \2 ", card("37", 15), count=1),
        "iban": lambda: " ".join(re.findall(".{1,4}", iban("GB", "NWBK" + draw(rng, "d", 14)))),
        "ibanfr": lambda: iban("FR", draw(rng, "d", 23)),
        "ip": lambda: ".".join(str(rng.randint(31, 99)) for _ in range(4)),
    }[kind]()


def fill(case, seed=0):
    """Draw the values of one case. ‹same› repeats the value drawn last."""
    rng = random.Random(f"{seed} {case}")
    drawn = []

    def value(match):
        drawn.append(drawn[-1] if match[1] == "same" else draw(rng, match[1], int(match[2] or 0)))
        return drawn[-1]

    return re.sub(r"‹(\w+) ?(\d*)›", value, case).translate(MARKS)


def read(name, seed=0):
    lines = (FOLDER / name).read_text(encoding="utf-8").split("\n")
    return [fill(line, seed) for line in lines if line and not line.startswith("## ")]


def unmarked(case):
    return case.replace("«", "").replace("»", "")


def survivors(case, scrubbed):
    """The marked values of which the whole, or any eight characters in a row, can still be read."""
    context = re.sub("«.*?»", " ", case, flags=re.S)
    found = []
    for secret in re.findall("«(.*?)»", case, flags=re.S):
        plain = re.sub(r"\x1b\[[0-9;]*[mK]|\u200b", "", secret)
        pieces = {plain[i : i + 8] for i in range(max(1, len(plain) - 7))}
        if any(piece in scrubbed and piece not in context for piece in pieces):
            found.append(plain)
    return found


def rule_examples():
    """The example in each row of the scrubber's tables."""
    from borg.scrub import blocks
    from borg.scrub.rules import RULES, echoes, fields, personal, programs, users, web

    rows = [*blocks.RULES, *RULES, *programs.USAGES]
    tables = [echoes.REFUSED_VALUES, fields.LINKS, personal.PHONE_FORMATS, users.PROMPT_ENDS, web.WEBHOOKS]
    return [row.example for row in rows] + [row[-1] for table in tables for row in table]
