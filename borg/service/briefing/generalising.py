"""Takes out of a statement what belonged to the one failure that it was learned from."""

import re
from collections import Counter
from collections.abc import Sequence

MAX_EXAMPLE = 60
ANY_NUMBER = "N"
# Quoted text, a mark of punctuation, or a word such as os.Chdir() or src/cart.ts.
_WORD = r"`[^`]*`|(?<!\w)'[^']*'|\"[^\"]*\"|(?:[^\s().,:;]|\(\)|[.,:;](?=\w))+|\S"


def of_rule(command: str, rule: str, findings: Sequence[str]) -> str:
    """`findings` are lines such as "src/cart.ts:12: 'tax' is unused (no-unused-vars)", one for each conversation.

    A word that most of them lack is a name or a number from one finding, and becomes X.
    """
    messages = [re.sub(r"^\S+: ", "", finding).removesuffix(f" ({rule})") for finding in findings]
    messages = [message.removeprefix(f"{rule.rpartition('/')[2]}: ") for message in messages]
    counts = Counter(word for message in messages for word in set(re.findall(_WORD, message)))
    typical = max(messages, key=lambda text: _commonness(text, counts))
    general = re.sub(_WORD, lambda word: word[0] if 2 * counts[word[0]] > len(messages) else "X", typical)
    general = re.sub(r"\bX(?: ?X)+\b", "X", general)
    # Some rules have several unrelated messages. Then one of them says more than what they share.
    has_sense = len(re.findall(r"[A-Za-z]{2,}", general)) >= len(re.findall(_WORD, general)) / 2
    return f"`{command}` enforces {rule}: {(general if has_sense else typical).rstrip('.')}."


def of_detour(statement: str, *, is_program_missing: bool) -> str:
    if not (found := re.fullmatch(r"`([^`]+)` fails here\. `([^`]+)` works\.", statement)):
        return statement
    failing, working = found[1].split(" "), found[2].split(" ")
    files = 0
    while is_program_missing and files < min(len(failing), len(working)) - 1:
        if failing[-1 - files] != working[-1 - files] or not re.search(r"\w[/.]\w", failing[-1 - files]):
            break
        files += 1
    if files:
        return f"`{' '.join(failing[:-files])} FILE...` fails here. `{' '.join(working[:-files])} FILE...` works."
    # Pull request 141 in "gh api repos/team/shop/pulls/141/comments" stands for any.
    for number in re.findall(r"(?<=[a-z]/)\d{2,}(?=[/ `])", f"{found[1]} "):
        statement = re.sub(rf"(?<=[/ ]){number}(?=[/ `])", ANY_NUMBER, statement)
    return statement


def of_habit(statement: str) -> str:
    """The shell's habit quotes the command that was corrected. A long one is replaced."""
    return re.sub(rf", as in `(?:[^`]{{{MAX_EXAMPLE},}}|[^`]*…[^`]*)`", ", as in `'*.ts'` or `'api?page=2'`", statement)


def _commonness(message: str, counts: Counter[str]) -> float:
    words = re.findall(_WORD, message)
    return sum(counts[word] for word in words) / max(len(words), 1)
