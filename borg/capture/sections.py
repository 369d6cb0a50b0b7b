"""Divides a line's output among its commands, so that each passes or fails by what it printed itself.

Agents put a look at a file, an install, a build and a test run on one line, and get one text back. The commands print
in order, so the text is cut into consecutive runs of lines, one for each pipeline, in the way that scores best.
"""

import re
from collections import deque
from itertools import accumulate, permutations
from typing import NamedTuple

from borg.capture import goals, outcomes, roles, voices
from borg.capture.command_run import Section
from borg.capture.events import Command
from borg.capture.pipelines import Pipeline, pipelines
from borg.capture.shell import Part, folder_of, split_heredocs
from borg.capture.voices import LIKELY, POSSIBLE, Printed, ReadFile
from borg.text import strip_ansi

MAX_STEPS = 40_000  # lines times pipelines, summed over the orders that are tried
MAX_IN_PARALLEL = 4
IMPOSSIBLE = float("-inf")


class _Source(NamedTuple):
    """A pipeline, and how well each line of the output fits it."""

    totals: list[float]  # the sum of the scores of the lines before each position
    limit: int | None  # the lines that its `head` or `tail` lets through
    may_exceed_limit: bool  # without `2>&1`, a program's errors go round the filter
    has_bounds: bool  # it is a check or a build, whose output often starts and ends with a telling line
    if_empty: float


def sections(step: Command, parts: list[Part], read_file: ReadFile) -> list[Section]:
    """`read_file` gives the text of a file that the line printed, or "" if that is not at hand."""
    found = pipelines(parts)
    groups = _groups(found)
    lines = strip_ansi(step.output).rstrip("\n").split("\n")
    whole = [Section(list(range(len(parts))), step, bool(found) and found[-1].limit == len(lines))]
    has_several_sources = len(groups) > 1 or any(map(_echoes_status, found[:-1]))
    orders = _orders(found)
    is_too_long = len(lines) * len(found) * len(orders) > MAX_STEPS
    if is_too_long or not (has_several_sources and _can_divide(step, parts)):
        return whole
    printed = _divided(step, found, orders, lines, read_file)
    if printed is None:
        return whole
    result = []
    for group in groups:
        # A status that the line echoes comes last, even if the log was shown after it.
        in_order = sorted(group, key=lambda n: _echoes_status(found[n]))
        output = "\n".join(line for n in in_order for line in printed[n])
        is_last = len(found) - 1 in group
        section = Section(
            positions=[position for n in group for position in found[n].positions],
            step=step._replace(output=output, status=step.status if is_last else None),
            is_cut=any(found[n].limit == len(printed[n]) for n in group),
        )
        result.append(section)
    return result


def _can_divide(step: Command, parts: list[Part]) -> bool:
    """Not if the line only looks at things, or if some of its commands may never have run."""
    stops_early = any(part.program == "set" and re.match(r"-\w*e", "".join(part.arguments[:1])) for part in parts)
    has_branches = re.search(r"(?:^|[;\n])\s*(?:else|elif|case)\b", split_heredocs(step.command)[0])
    was_stopped = step.background or (step.status in outcomes.INTERRUPTED and "timeout" not in parts[-1].prefix)
    works = roles.having(parts, roles.CHECK, roles.RUN, roles.CHANGE, roles.QUERY)
    return bool(works) and not (stops_early or has_branches or was_stopped)


def _groups(found: list[Pipeline]) -> list[list[int]]:
    """The numbers of the pipelines in each section."""
    groups: list[list[int]] = []
    for n, pipeline in enumerate(found):
        owner = n - 1 if n and _echoes_status(pipeline) else _writer(found, n)
        if owner != n:
            next(group for group in groups if owner in group).append(n)
        elif n and n - 1 in groups[-1] and _goes_with_previous(found[n - 1], pipeline, is_last=n == len(found) - 1):
            groups[-1].append(n)
        else:
            groups.append([n])
    return groups


def _goes_with_previous(previous: Pipeline, pipeline: Pipeline, *, is_last: bool) -> bool:
    if roles.role(previous.command) in (roles.CONTEXT, roles.WRITE):
        return True
    if pipeline.command.joint != "&&":
        return pipeline.command.joint == "||" or (is_last and roles.role(pipeline.command) == roles.CONTEXT)
    # After a filter or a viewer, `&&` goes on whatever the output was.
    return len(previous.parts) == 1 and not _only_shows(previous.command)


def _only_shows(part: Part) -> bool:
    """`git diff` can fail only if it is given a revision."""
    is_diff = part.plain.startswith("git diff") and all(re.fullmatch(r"[\w/-]+\.[a-z]+", n) for n in part.operands[1:])
    return is_diff or roles.role(part) == roles.VIEW


def _echoes_status(pipeline: Pipeline) -> bool:
    return pipeline.command.program == "echo" and bool(re.search(r"(?i)\$\?|\$\{pipestatus", pipeline.command.text))


def _writer(found: list[Pipeline], n: int) -> int:
    """The pipeline whose log this one shows, or else itself."""
    if roles.role(found[n].command) != roles.VIEW:
        return n
    writers = [m for m in range(n) if found[n].shows(found[m].logs)]
    return writers[-1] if len({frozenset(found[m].logs) for m in writers}) == 1 else n


def _divided(
    step: Command, found: list[Pipeline], orders: list[list[int]], lines: list[str], read_file: ReadFile
) -> list[list[str]] | None:
    """The lines of each pipeline. None if they cannot all have come from these pipelines."""
    parts = [part for pipeline in found for part in pipeline.parts]
    bare = outcomes.without_counts("\n".join(lines), parts).split("\n")
    printed = [Printed.of(line, without_count) for line, without_count in zip(lines, bare, strict=True)]
    starts = [LIKELY * bool(re.match(voices.FIRST_LINE, line.text)) for line in printed]
    ends = [LIKELY * bool(re.match(voices.LAST_LINE, line.text)) for line in printed]
    if re.search(voices.KEPT_GOING, step.output):
        ends = [0 if "*** [" in line.text else end for line, end in zip(printed, ends, strict=True)]
    is_in_loop = any(pipeline.command.program == "for" for pipeline in found)
    sources = [_source(step, found, n, printed, read_file) for n in range(len(found))]
    sources = [source._replace(limit=None) for source in sources] if is_in_loop else sources
    results = [(*_best_cuts([sources[n] for n in order], starts, ends), order) for order in orders]
    score, cuts, order = max(results, key=lambda result: result[0])
    if score == IMPOSSIBLE:
        return None
    return [lines[cuts[order.index(n)] : cuts[order.index(n) + 1]] for n in range(len(found))]


def _source(step: Command, found: list[Pipeline], n: int, printed: list[Printed], read_file: ReadFile) -> _Source:
    pipeline, speaker = found[n], found[_writer(found, n)].command
    folder = folder_of(pipeline.command, step.cwd)
    commands = [other.command for other in found]
    score = voices.scorer(pipeline, speaker, commands, step.output, lambda name: read_file(f"{folder}/{name}"))
    is_program = roles.role(speaker) in (roles.CHECK, roles.RUN, roles.CHANGE)
    is_heard = not (pipeline.is_redirected or pipeline.sought)
    has_failed = n == len(found) - 1 and bool(step.status) and is_program
    must_print = has_failed or goals.goal_of(speaker) == goals.TEST or speaker.program in ("cat", "ls")
    is_filtered = not is_program or speaker is not pipeline.command or bool(re.search(r"2>|&>", speaker.text))
    return _Source(
        totals=[0.0, *accumulate(map(score, printed))],
        limit=1 if _is_label(pipeline.command) else pipeline.limit,
        may_exceed_limit=not is_filtered,
        has_bounds=roles.role(speaker) in (roles.CHECK, roles.RUN) and is_heard,
        if_empty=-LIKELY if must_print and is_heard else 0.0,
    )


def _is_label(part: Part) -> bool:
    """An `echo` of one line."""
    return part.program == "echo" and not re.search(r"\n|\\n|\$[({]|`", part.text)


def _orders(found: list[Pipeline]) -> list[list[int]]:
    """The orders in which the pipelines may have printed. Those that ran in parallel finish in any order."""
    numbers = list(range(len(found)))
    started = [n for n in numbers if found[n].parts[-1].background]
    awaited = next((n for n in numbers if found[n].command.program == "wait"), len(found))
    racing = [n for n in numbers[min(started, default=awaited) : awaited] if not found[n].is_redirected]
    if not 1 < len(racing) <= MAX_IN_PARALLEL:
        return [numbers]
    places = [dict(zip(racing, order, strict=True)) for order in permutations(racing)]
    return [[place.get(n, n) for n in numbers] for place in places]


def _best_cuts(sources: list[_Source], starts: list[float], ends: list[float]) -> tuple[float, list[int]]:
    """The best score, and the position at which each source then starts, with the end of the output last."""
    best = [0.0] + [IMPOSSIBLE] * len(starts)
    choices = []
    for source in sources:
        best, began = _extended(best, source, starts, ends)
        choices.append(began)
    cuts = [len(starts)]
    for began in reversed(choices):
        cuts.insert(0, began[cuts[0]])
    return best[-1], cuts


def _extended(
    before: list[float], source: _Source, starts: list[float], ends: list[float]
) -> tuple[list[float], list[int]]:
    """Add a source. For each position, the best score of the lines before it, and where the source then began."""
    weight, limit = float(source.has_bounds), source.limit or len(before)
    opening = [
        score - total + weight * start for score, total, start in zip(before, source.totals, starts, strict=False)
    ]
    best, began = [score + source.if_empty for score in before], list(range(len(before)))
    window: deque[int] = deque()  # the possible beginnings, the best first
    for end in range(1, len(before)):
        while window and opening[window[-1]] < opening[end - 1]:
            window.pop()
        window.append(end - 1)
        if window[0] < end - limit and not source.may_exceed_limit:
            window.popleft()
        start, score = window[0], opening[window[0]]
        # Most output is longer than the `tail` that it goes through.
        if end >= limit and opening[end - limit] + POSSIBLE > score:
            start, score = end - limit, opening[end - limit] + POSSIBLE
        score += source.totals[end] + weight * ends[end - 1]
        if score > best[end]:
            best[end], began[end] = score, start
    return best, began
