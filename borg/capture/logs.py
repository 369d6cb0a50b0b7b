"""A second look at the log of a failed run, which may show more of that run's errors."""

from borg.capture import roles
from borg.capture.command_run import Run
from borg.capture.episode import Episode
from borg.capture.events import Command
from borg.capture.line_reader import LineReader
from borg.capture.pipelines import pipelines
from borg.capture.shell import Part, parse


def writers(episodes: list[Episode], moment: int) -> list[Episode]:
    """The episodes whose command wrote a log, with nothing changed since. The latest comes first."""
    waiting = [episode for episode in reversed(episodes) if episode.log and not episode.cleared]
    return [episode for episode in waiting if episode.last_seen_at == moment and not episode.attempts[0].folder]


def run_shown_by(step: Command, parts: list[Part], writers: list[Episode], reader: LineReader, call: int) -> Run | None:
    """The failed run whose log the line prints, if the line only looks at files."""
    writer = next((episode for episode in writers for viewer in pipelines(parts) if viewer.shows([episode.log])), None)
    if writer is None or roles.having(parts, roles.VIEW) != parts:
        return None
    # The line is read as if it had started with the command that wrote the log.
    step = step._replace(command=f"{writer.command} > {writer.log} 2>&1; {step.command}", status=None)
    _, (run, *_) = reader.runs(step, parse(step.command), call)
    shows_other_files = not all(viewer.shows([writer.log]) for viewer in pipelines(run.line.parts)[1:])
    run.moments = [writer.last_seen_at] * len(run.positions)
    return run if run.error and not shows_other_files else None
