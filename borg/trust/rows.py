"""Makes rules of the screen's tables of patterns."""

from collections.abc import Callable

from borg.scrub.engine import Regex, Rule, pattern_rule

# An example that must be held, a short pattern that every match contains, and the pattern itself.
Row = tuple[str, str, str]

# "Do not set verify=False" is a warning. "Do not forget to ..." and "if not, ..." are not.
_WARNING = Regex(
    r"(?i)(?:\b(?:do not|don'?t|never|avoid|rather than|instead of|no need (?:to|for)|remove|drop)|, not)"
    r"(?: (?:just|simply|ever|use|using|run|running|set|setting|pass|passing|add|adding|reach for|resort to|the|a|with"
    r"|by|export|`?sudo|`?git|config|`?npm|`?pip|`?curl|`?wget|`?ssh|-[\w-]+))* `?(?:[\w.-]*[._-])?$"
)


def is_warned_against(data: bytes, start: int) -> bool:
    """Whether the words before `start` advise against what follows."""
    return _WARNING.search(data[max(start - 80, 0) : start]) is not None


def prose_rules(kind: str, rows: list[Row]) -> list[Rule]:
    """Rules in whose patterns a space also stands for a line break."""
    return [
        pattern_rule(kind, example=example, prefilter=part.replace(" ", r"\s+"), pattern=pattern.replace(" ", r"\s+"))
        for example, part, pattern in rows
    ]


def advice_rules(kind: str, rows: list[Row], unless: Callable[[bytes, int, int], bool] | None = None) -> list[Rule]:
    """Rules that let a warning against the same thing pass."""

    def is_advised(data: bytes, start: int, end: int) -> bool:
        return not is_warned_against(data, start) and not (unless and unless(data, start, end))

    return [
        pattern_rule(kind, example=example, prefilter=part, pattern=pattern, if_context=is_advised)
        for example, part, pattern in rows
    ]
