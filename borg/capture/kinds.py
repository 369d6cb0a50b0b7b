"""Decides which kind of lesson a closed episode gives, and writes it, or says why it teaches nothing."""

import re
from dataclasses import replace

from borg.capture import changes, diffs, examples, files, findings, goals, keys, symptoms, wording
from borg.capture.changes import Change, sets_up
from borg.capture.episode import Episode
from borg.capture.evidence import is_in_named_test
from borg.capture.explanation import Explanation, explain
from borg.capture.extent import essential, launch
from borg.capture.hints import BATCH, MAX_LONG_BYTES
from borg.capture.lesson import Lesson
from borg.capture.packages import installed_packages
from borg.capture.reach import travels_at_once
from borg.capture.rejections import Facts, Rejection, rejection_of
from borg.capture.shell import Part, file_name, parse
from borg.capture.wording import short
from borg.text import clip
from borg.trace.fields import LessonKind

MAX_NAMED_TESTS = 4


def kind_of(episode: Episode, fix: Explanation) -> LessonKind:
    if episode.failed_when_stashed or (not episode.cleared and _may_be_known_failure(episode)):
        return LessonKind.KNOWN_FAILURE
    if episode.rule and findings.UNKNOWN_RULE in episode.headline:
        return LessonKind.FIX
    if episode.rule:
        # After an upgrade, findings in untouched code may be cured by the linter's set-up, with no edit to show.
        is_set_up = episode.changed_dependencies and not episode.wrote_code and all(map(_changes_set_up, fix.needed))
        return LessonKind.FIX if is_set_up and fix.needed else LessonKind.RULE
    is_requoted = bool(episode.correction) and symptoms.shows(symptoms.UNMATCHED_GLOB, episode.headline)
    is_shell_habit = is_requoted or episode.path_from_root or episode.was_left_at_refused_pattern
    if episode.tool or episode.is_search or episode.right_path or is_shell_habit:
        return LessonKind.HABIT
    return LessonKind.DETOUR if fix.correction and not fix.needed and episode.goal != goals.INSTALL else LessonKind.FIX


def learn(episode: Episode) -> tuple[LessonKind, Lesson | Rejection]:
    fix = explain(episode)
    kind = kind_of(episode, fix)
    facts = Facts(episode, kind, fix, examples.example_for(episode) if kind == LessonKind.RULE else None)
    return kind, rejection_of(facts) or _WRITERS[kind](facts)


def _fix(facts: Facts) -> Lesson:
    episode, fix = facts.episode, facts.fix
    if episode.needed_approval and symptoms.shows(symptoms.BLOCKED, episode.error):
        fix = fix._replace(needed=[], also=[], correction="", is_batch=False)
    steps, phrases = wording.steps(fix.needed, episode), [wording.phrase(change) for change in fix.needed]
    if fix.correction:
        steps.append(f"Run `{short(fix.correction)}` instead of `{short(episode.command)}`.")
        phrases.append(f"run `{short(fix.correction)}` instead")
    if fix.is_batch:
        steps.insert(0, BATCH)
    if episode.is_assertion and fix.edits and all(is_in_named_test(edit, episode) for edit in fix.edits):
        steps.append(wording.ONLY_THE_TEST)
    if episode.by_another_road:
        steps.insert(0, f"`{short(episode.command)}` was not made to work. The checks ran after these steps instead.")
    if not steps:
        steps, phrases = [wording.OUTSIDE_SANDBOX], ["ask to run it outside the sandbox, which blocks it"]
    summary = ", then ".join(dict.fromkeys(phrases))
    travels = travels_at_once(episode, fix)
    only_installs = not fix.edits and [goals.packages(part) for change in fix.needed for part in change.parts] == [[]]
    is_fresh_checkout = only_installs and keys.lacks_a_tool_of_the_project(parse(episode.command), episode.error)
    error = keys.NOT_INSTALLED if is_fresh_checkout else "findings" if episode.rule else keys.shape(episode.headline)
    lesson = Lesson(
        kind=LessonKind.FIX,
        identity=f"fix:{error} by {_gist(fix)}",
        statement=f'When `{short(episode.command)}` fails with "{clip(episode.headline, 100)}": {summary}.',
        steps=steps,
        also=[] if travels else wording.in_brief(fix.also, fix.needed),
        dead_ends=_dead_ends(episode, fix),
        keys=[keys.NOT_INSTALLED] if is_fresh_checkout else [],
        rests_on=list(dict.fromkeys(edit.path for edit in fix.edits if edit.path)),
        summary=summary,
        travels=travels,
        needs_second_sighting=episode.is_guess,
        is_unsure=not travels and (fix.is_unsure or len("".join(steps)) > MAX_LONG_BYTES),
    )
    edits_script = episode.is_scratch and not episode.is_import_probe and fix.edits and not fix.commands
    return _for_any_script(lesson, episode, fix) if edits_script else lesson


def _for_any_script(lesson: Lesson, episode: Episode, fix: Explanation) -> Lesson:
    """A throwaway script is rewritten freely, and names its things anew each time.

    So its edit is believed if it adds a name that the error asks for, or once another conversation adds the same call.
    """
    added = "\n".join(line for edit in fix.edits for line in edit.lines("+") or [edit.text])
    message = re.sub(r"\S*__\w+|'[^']*'|^\S+: ", "", episode.headline)  # Without the names that the script made up.
    calls = re.findall(r"\w\.(\w+)\(", added)
    is_named = any(len(name) > 5 and name in added for name in re.findall(r"[a-z]+[._][a-z_.]*[a-z]", message))
    key = keys.of_script(episode.headline)
    identity = f"{key} by {calls[0]}" if calls else lesson.identity
    return replace(lesson, identity=identity, keys=[key], needs_second_sighting=not is_named)


def _detour(facts: Facts) -> Lesson:
    episode, fix = facts.episode, facts.fix
    failed, working = parse(episode.command)[-1], parse(fix.correction)[-1]
    before, after = ([*sorted(launch(part)), *essential(part)] for part in (failed, working))
    gone, added = [word for word in before if word not in after], [word for word in after if word not in before]
    key = keys.of_command(failed, episode.headline, episode.error)
    # The next failure must have the same words only if they, and not the program, were at fault.
    is_program_missing = key.startswith("missing:")
    wrong = gone if episode.is_guess else [blamed for word in gone if (blamed := _blamed(word, episode.error))]
    wrong = [] if is_program_missing else keys.masked([word for word in wrong if len(word) < 80][:3])
    right = [working.path] if failed.program != working.program else added[:3]
    text = f"`{short(episode.command)}` fails here. `{short(fix.correction)}` works."
    return Lesson(
        kind=LessonKind.DETOUR,
        identity=f"{key} to {working.program if episode.is_guess else ' '.join(keys.masked(right)).removeprefix('./')}",
        statement=text,
        steps=[f"Run `{short(fix.correction)}` instead of `{short(episode.command)}`."],
        dead_ends=_dead_ends(episode, fix),
        keys=[key, *(keys.of_refused_option(episode.goal, episode.headline) if wrong else [])],
        wrong_words=wrong,
        right_words=[] if wrong else keys.masked(right),
        summary=f"run `{short(fix.correction)}` instead of `{short(episode.command)}`",
        needs_second_sighting=episode.is_guess,
    )


def _blamed(word: str, error: str) -> str:
    """What the error objects to in a word of the command: all of it, an option whatever its value, or nothing."""
    name, _, value = word.partition("=")
    if not (symptoms.mentions(error, name) or (name.startswith("--") and f'"{name[2:]}"' in error)):
        return ""
    return name if name.startswith("--") and not symptoms.mentions(error, value) else word


def _rule(facts: Facts) -> Lesson:
    episode, example = facts.episode, facts.example
    assert example is not None
    rule, key = episode.rule, keys.of_rule(episode.rule)
    if example.kind == changes.COMMAND:
        what = "formatting" if rule == findings.FORMATTING else f"the rule {rule}"
        text = f"`{short(episode.command)}` enforces {what}. `{_for_any_file(example)}` fixes it."
        return Lesson(LessonKind.RULE, key, text, [text], keys=[key])
    path = next(found.path for found in episode.findings if file_name(found.path) == file_name(example.path))
    shown = diffs.shown(example) if example.kind == changes.EDIT else f"`{short(example.text)}`"
    return Lesson(
        kind=LessonKind.RULE,
        identity=key,
        statement=f"`{short(episode.command)}` enforces {rule}: {clip(episode.findings[0].message, 120).rstrip('.')}.",
        steps=[f"This project's linter enforces {rule}. How it was fixed in {path}:\n{shown}"],
        keys=[key],
    )


def _known_failure(facts: Facts) -> Lesson:
    episode = facts.episode
    found = [*map(keys.of_test, episode.tests), *map(keys.of_finding, episode.findings)] or [keys.of_error(episode.key)]
    files_found = ", ".join(dict.fromkeys(finding.path for finding in episode.findings))
    names = episode.tests[:MAX_NAMED_TESTS] + ["others"] * (len(episode.tests) > MAX_NAMED_TESTS)
    what = ", ".join(names) or (f"{episode.rule} in {files_found}" if episode.rule else clip(episode.headline, 120))
    # A checkout that is not set up yet also fails before any edit, and the next agent should set it up.
    is_proven = episode.before_any_edit and not symptoms.is_environmental(episode.error)
    if episode.failed_when_stashed:
        evidence = "it also failed with that conversation's changes stashed"
    elif is_proven:
        evidence = "it failed before that conversation had edited anything, and was left failing"
    else:
        evidence = "it was left failing in two conversations, neither of which had touched its file"
    text = f"Pre-existing failure of `{short(episode.command)}`: {what}"
    return Lesson(
        kind=LessonKind.KNOWN_FAILURE,
        identity=f"known:{min(found)}",
        statement=f"{text}.",
        steps=[f"{text}. This was already failing in an earlier conversation: {evidence}. No fix is known."],
        keys=list(dict.fromkeys(found)),
        needs_second_sighting=not (episode.failed_when_stashed or is_proven),
    )


def _habit(facts: Facts) -> Lesson:
    episode = facts.episode
    wrong: list[str] = []
    if episode.path_from_root:
        key = keys.FROM_THE_ROOT
        text = (
            "The shell keeps its working directory between calls, so after a `cd` a path from the project's root "
            f"(such as {episode.path_from_root}) is not found. Use an absolute path, or `cd` back to the root first."
        )
    elif episode.right_path:
        key = keys.of_path(episode.missing_path)
        text = f"There is no {episode.missing_path}; it is {episode.right_path}."
    elif episode.tool and not episode.right_arguments and symptoms.shows(symptoms.BROKEN_TOOL, episode.error):
        key = keys.of_tool(episode.tool, episode.headline)
        text = f"The {episode.tool} tool could not start here. The shell works instead: `{short(episode.correction)}`."
    elif episode.tool:
        key = keys.of_tool(episode.tool, episode.headline)
        gone = [word for word in episode.arguments if word not in episode.right_arguments]
        wrong = keys.masked(gone)
        text = f"`{clip(episode.command, 200)}` fails here. `{clip(episode.correction, 200)}` works."
    else:
        key = keys.GLOB
        advice = f", as in `{short(episode.correction)}`" if episode.correction else " unless the shell is to expand it"
        text = f"This shell refuses a pattern that matches no file. Quote it{advice}."
    return Lesson(
        kind=LessonKind.HABIT,
        identity=f"{key} {episode.right_path or ' '.join(wrong)}".strip(),
        statement=text,
        steps=[text],
        keys=[key],
        wrong_words=wrong,
        rests_on=[episode.right_path] if episode.right_path else [],
        needs_second_sighting=episode.is_guess,
    )


_WRITERS = {
    LessonKind.FIX: _fix,
    LessonKind.DETOUR: _detour,
    LessonKind.RULE: _rule,
    LessonKind.KNOWN_FAILURE: _known_failure,
    LessonKind.HABIT: _habit,
}


def _may_be_known_failure(episode: Episode) -> bool:
    """Named tests or findings were left failing, in files that the conversation had not worked on."""
    paths = [*(finding.path for finding in episode.findings), *re.findall(r"[\w./-]+\.\w+", " ".join(episode.tests))]
    if (not episode.tests and not episode.findings) or episode.is_scratch or episode.rule == findings.FORMATTING:
        return False
    if episode.may_have_been_fixed:
        return False  # It was not run again after the last change, which may have cleared it.
    touched = {*episode.own_files, *(files.tag(change.path) for change in episode.changes if change.path)}
    named = [*paths, *re.findall(r"[\w./-]+_test\.go", episode.error)]
    return touched.isdisjoint(map(files.tag, named))


def _changes_set_up(change: Change) -> bool:
    return sets_up(change) or (bool(change.path) and files.is_settings(change.path))


def _gist(fix: Explanation) -> str:
    """What two tellings of one fix share: the packages, the commands without their values, the lines added."""
    found = set()
    for change in [*fix.needed, *([Change(changes.COMMAND, fix.correction)] if fix.correction else [])]:
        if change.kind == changes.COMMAND and installed_packages(change):
            found |= {word.lower() for part in change.parts for word in goals.packages(part) or ()}
        elif change.kind == changes.COMMAND:
            for part in change.parts:
                options = [word for word in essential(part) if word.startswith("--")] if change.number == 0 else []
                words = [*sorted(launch(part) - {part.path}), part.program, *_verbs(part), *options]
                found.add(" ".join([*words, f"in {change.folder}"] if change.folder else words))
        else:
            text = " ".join(change.lines("+") or change.lines("-")) or change.text
            found.add(files.checksum(" ".join(sorted(symptoms.words(text)))) if text else change.path)
    return clip(", ".join(sorted(found)), 200) or "approval"


def _verbs(part: Part) -> tuple[str, ...]:
    """What a git command does is in its first word, except for a setting. Branches and messages differ every time."""
    return part.operands[: 1 if part.program == "git" and part.operands[:1] != ("config",) else 2]


def _dead_ends(episode: Episode, fix: Explanation) -> list[str]:
    commands = [*(change.shown for change in fix.dead_ends), *episode.failed_forms]
    worked = {_core(command) for command in (episode.correction, episode.verify)}
    tried = [command for command in dict.fromkeys(commands) if _core(command) not in worked]
    return [f"`{short(command)}` (not enough to clear the error)" for command in tried[-5:]]


def _core(command: str) -> tuple[str, ...]:
    """A command without the options that only change how much it prints."""
    return tuple(word for part in parse(command) for word in (*sorted(launch(part)), *essential(part)))


def _for_any_file(command: Change) -> str:
    """The formatter's command, with a placeholder for the files that it was given that time."""
    words = short(command.text).split()
    kept = [word for n, word in enumerate(words) if n < 2 or not re.search(r"\.[a-z]{1,4}$", word) or word[0] == "-"]
    return " ".join(kept + ["FILE..."] * (len(kept) < len(words)))
