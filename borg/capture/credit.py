"""Shares a batch of changes out among the errors that cleared together, and joins the errors that had one fix."""

from borg.capture.changes import Change, sets_up
from borg.capture.companions import with_companions
from borg.capture.diffs import restores
from borg.capture.episode import Episode
from borg.capture.evidence import STRONG, bearing
from borg.capture.explanation import explain
from borg.capture.symptoms import SLIP, TRANSIENT, shows

MAX_JOINED = 4


def share_out(finished: list[Episode], others: list[Episode]) -> None:
    """Take from each finished episode the changes that were plainly made for another error.

    An error that points plainly to no change keeps them all, since what was done for another may have cleared it too.
    """
    rivals = [episode for episode in (*finished, *others) if episode.cleared and _is_a_commands_error(episode)]
    rivals = [rival for rival in rivals if not rival.is_fresh_slip]  # What mends it completes the fix that made it.
    kept: list[tuple[Episode, list[Change]]] = []
    for episode in filter(_is_a_commands_error, finished):
        own = {change: bearing(change, episode) for change in episode.changes}
        is_explained = STRONG in own.values()
        # One install may serve the pins of several errors, and one import their edits.
        needed = with_companions([change for change in own if own[change] == STRONG], episode.changes, episode)
        made = []
        for change, claim in own.items():
            was_for_another = any(start < change.number <= end for start, end in episode.cleared_others)
            if claim < STRONG and _has_better_claim(change, claim, episode, rivals):
                episode.claimed.append(change.number)
            is_shared = change in needed and (sets_up(change) or _adds_import(change))
            is_claimed = is_explained and change.number in episode.claimed and not is_shared
            cured_another = was_for_another and (change.path or is_explained) and claim < STRONG
            # Without the restore, the edits that it took back would seem to stand.
            if restores(change) or not (is_claimed or cured_another):
                made.append(change)
        kept.append((episode, made))
    for episode, made in kept:
        episode.changes = made or episode.changes


def joined(finished: list[Episode]) -> list[Episode]:
    """One episode for the errors of a run that the same changes cleared. It is found by any of them.

    A slip, an error that may have gone by itself, or an assertion that may have been rewritten stays apart, to be
    rejected for that. So do errors whose fix is a guess, since each may turn out to have its own.
    """
    first: dict[object, Episode] = {}
    result = []
    for episode in finished:
        is_judged_alone = any(shows(kind, episode.headline) for kind in (TRANSIENT, SLIP))
        may_join = episode.beside and episode.resolved and not is_judged_alone
        fix = explain(episode) if may_join else None
        needed = tuple(fix.needed) if fix and not fix.is_unsure else ()
        may_be_rewritten = episode.is_assertion and any(change.is_in_tests for change in needed)
        sameness = (episode.first_call, episode.command, needed, may_be_rewritten)
        twin = first.setdefault(sameness, episode) if needed else episode
        if twin is episode or len(twin.other_views) >= MAX_JOINED:
            result.append(episode)
        else:
            twin.other_views[episode.key] = episode.error
    return result


def _adds_import(change: Change) -> bool:
    return any(line.startswith(("#include", "import ", "from ")) or "require(" in line for line in change.lines("+"))


def _has_better_claim(change: Change, claim: int, episode: Episode, rivals: list[Episode]) -> bool:
    return any(
        rival is not episode
        and rival.started_at < change.number <= (rival.cleared_at or 0)
        and bearing(change, rival) > claim
        for rival in rivals
    )


def _is_a_commands_error(episode: Episode) -> bool:
    return not (episode.rule or episode.tool or episode.is_search or episode.ignored)
