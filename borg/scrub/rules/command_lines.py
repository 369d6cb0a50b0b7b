"""Finds the secrets among a command line's parsed words, so that neither order nor quoting matters.

`programs` says where each program takes one. This module is imported only when a text names such a program.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from borg.scrub import shell
from borg.scrub.engine import PLACEHOLDER, replace
from borg.scrub.judge import is_credential, is_literal, is_placeholder, is_variable
from borg.scrub.randomness import has_digit
from borg.scrub.rules import secret_files
from borg.scrub.rules.programs import ANY_SECRET_STORE, PASSWORD, SETTING, STORED, USAGES_BY_KEYWORD, Usage
from borg.scrub.shell import Command, Pipeline, Range, Word, program_name
from borg.scrub.words import is_common, is_everyday_word, is_prose, word_set

_MAX_SUBCOMMAND_WORDS = 3  # secrets --project shop set
_PRINTERS = word_set("echo print printf write-output yes")
_FILTERS = word_set("cat base64 tr tee head envsubst")  # They pass a secret on.
_SEARCHERS = word_set("grep egrep rg awk sed")  # Their arguments name programs without running them.
_FILE_WRITERS = word_set("tee sponge add-content set-content out-file ac save")
_WRITER_OPTIONS = word_set("-encoding -path -literalpath -filepath")
# In a sentence, one of these after an everyday word starts another command: "ran mongosh, then mkdir -p data".
_OTHER_PROGRAMS = word_set("mkdir ssh scp cp ls ps docker git grep cargo go tsc pytest npm tar")
_STORE_SWITCHES = word_set("-- --secret --masked --protected --force --prod --plain --silent")
_LABEL_OPTIONS = word_set("--labels --label --tags --annotations")
_REPORTING_VERBS = word_set("returns returned fails failed prints printed says said hangs gives gave shows exits")
_DEPLOYMENTS = word_set("production preview development")  # vercel env add NAME production
_PORTS = re.compile(rb"(?:[\d.]+:)?[\d-]+:[\d-]+(?:/\w+)?")
_VARIABLE_NAME = re.compile(rb"[A-Z_]*(?:PASS|PWD|SECRET|TOKEN|KEY|VALUE)[A-Z_]*")


class Value(NamedTuple):
    """The part of a word that starts at `offset`. `name` is what it is assigned to, if anything."""

    word: Word
    offset: int = 0
    name: bytes = b""

    @property
    def text(self) -> bytes:
        text = self.word.text[self.offset :]
        if self.word.quoted:
            return text
        text = text.rstrip(b".,")  # the end of a sentence
        return text.removesuffix(b"]") if text.count(b"]") > text.count(b"[") else text

    def source(self) -> list[Range]:
        return self.word.source(self.offset, self.offset + len(self.text))


def secrets_in_lines(data: bytes, positions: list[int]) -> Iterator[Range]:
    """The secrets in the commands of the lines at the given positions, and in commands that are written as lists."""
    parsed_up_to = 0
    for position in sorted(positions):
        start = data.rfind(b"\n", 0, position) + 1 if position >= parsed_up_to else -1
        if start >= parsed_up_to:
            pipelines, parsed_up_to = shell.parse_line(data, _first_line(data, start, parsed_up_to))
            for pipeline in pipelines:
                yield from _pipeline_secrets(pipeline, shell.MAX_NESTING)
    for command in shell.argument_lists(data):
        yield from _pipeline_secrets([command], 0)


def scrub_arguments(arguments: list[bytes]) -> list[bytes]:
    """Remove the secrets from a command that is already split into words."""
    data = b"".join(arguments)
    bounds = list(pairwise(accumulate(map(len, arguments), initial=0)))
    found = list(_pipeline_secrets([[Word.literal(data, *bound) for bound in bounds]], 0))
    return [
        replace(
            data[start:end], [(first - start, last - start, "secret") for first, last in found if start <= first < end]
        )
        for start, end in bounds
    ]


def _first_line(data: bytes, start: int, limit: int) -> int:
    """Where the command starts that the line at `start` continues."""
    while start > limit and data[max(start - 8, 0) : start - 1].rstrip(b" ").endswith((b"\\", b"|", b" `", b" ^")):
        start = data.rfind(b"\n", 0, start - 1) + 1
    # The line may close a string that an echo opened some lines above.
    above = max(data.rfind(printer, max(limit, start - 4096), start) for printer in (b"echo ", b"printf "))
    if above >= 0 and shell.parse_line(data, above)[1] > start:
        return above
    return start


def _pipeline_secrets(pipeline: Pipeline, depth: int) -> Iterator[Range]:
    for index, command in enumerate(pipeline):
        upstream = pipeline[max(index - 4, 0) : index]
        for usage, arguments in _usages_in(command).items():
            yield from _argument_secrets(usage, arguments)
            if usage.stdin and program_name(command[0]) not in _SEARCHERS:
                yield from _input_secrets(usage, arguments, _standard_input(command, upstream))
        yield from _file_secrets(command, upstream)
        for word in command if depth else ():
            yield from _nested_secrets(word, depth - 1)
        yield from _forwarded_secrets(command, upstream)


def _forwarded_secrets(command: Command, upstream: Pipeline) -> Iterator[Range]:
    """The input that a command hands to a script, as in `echo A=b | ssh host "cat >> .env"`."""
    scripts = [word.text for word in command if word.quoted and not word.redirect and b" " in word.text]
    given = _standard_input(command, upstream) if scripts and program_name(command[0]) not in _SEARCHERS else []
    for reader, *_ in shell.parse(scripts[-1]) if given else ():
        for usage, arguments in _usages_in(reader).items():
            if usage.stdin:
                yield from _input_secrets(usage, arguments, given)
        for path, written in _writes(reader, []):
            if not written:
                yield from _written_secrets(path, given)


def _nested_secrets(word: Word, depth: int) -> Iterator[Range]:
    for start, end in word.nested():
        script = word.text[start:end]
        if script.startswith(b"$(") and script.endswith(b")"):
            script, start = script[2:-1], start + 2
        for pipeline in shell.parse(script):
            for first, last in _pipeline_secrets(pipeline, depth):
                yield from word.source(start + first, start + last)


def _usages_in(command: Command) -> dict[Usage, list[Word]]:
    """The usages that fit, each with its arguments. A program may stand anywhere: after sudo, a prompt or prose."""
    found: dict[Usage, list[Word] | None] = {}
    for index, word in enumerate(command):
        for keyword in (program_name(word), *word.text.partition(b"=")[0].split(b":")[:2]):
            for usage in USAGES_BY_KEYWORD.get(keyword, ()):
                if usage not in found:
                    following = command[index + 1 :] if usage.programs else command[index:]
                    found[usage] = _without_subcommand(usage, _own_arguments(following))
    usages = {usage: words for usage, words in found.items() if words is not None and _has_needed_word(usage, words)}
    if any(usage.kind == STORED and usage.programs for usage in usages):  # The exact row knows better.
        usages.pop(ANY_SECRET_STORE, None)
    return usages


def _has_needed_word(usage: Usage, arguments: list[Word]) -> bool:
    return not usage.needs or any(usage.needs.fits(word.text) for word in arguments)


def _own_arguments(words: list[Word]) -> list[Word]:
    arguments: list[Word] = []
    for word in words:
        after_prose = bool(arguments) and is_everyday_word(arguments[-1].text)
        if after_prose and (word.text in _OTHER_PROGRAMS or arguments[-1].text == b"then"):
            break
        if not word.redirect:
            arguments.append(word)
    return arguments


def _without_subcommand(usage: Usage, words: list[Word]) -> list[Word] | None:
    """The arguments other than the subcommand and the operands before it. None if the subcommand is not there."""
    steps = list(usage.subcommand)
    arguments: list[Word] = []
    for index, word in enumerate(words):
        if not steps:
            return arguments + words[index:]
        if not usage.programs and index > _MAX_SUBCOMMAND_WORDS:
            return None
        steps_before = len(steps)
        for part in word.text.lower().split(b":"):  # config:set
            if steps and part in steps[0]:
                steps.pop(0)
        is_option = word.text.startswith(b"-") or (index > 0 and _takes_value(usage, words[index - 1].text))
        if is_option and len(steps) == steps_before:
            arguments.append(word)
    return None if steps else arguments


def _takes_value(usage: Usage, flag: bytes) -> bool:
    return flag in usage.flags or flag in usage.pairs or flag in usage.options


def _argument_secrets(usage: Usage, arguments: list[Word]) -> Iterator[Range]:
    flags, operands = _flags_and_operands(usage, arguments)
    values = [value for flag, given in flags for value in _flag_secret(usage, flag, given)]
    values += _operand_secrets(usage, operands, arguments)
    following = dict(pairwise(arguments))
    for value in values:
        if value.word.expands and value.text.startswith((b"$(", b"<(", b"`")):
            yield from _substituted_secrets(usage, value)
        elif _is_secret(usage, value, following.get(value.word)):
            yield from value.source()


def _flags_and_operands(usage: Usage, arguments: list[Word]) -> tuple[list[tuple[bytes, Value]], list[Word]]:
    """The flags that the usage knows, each with its value, and the words that are neither."""
    flags: list[tuple[bytes, Value]] = []
    operands: list[Word] = []
    remaining = arguments[::-1]
    while remaining:
        word = remaining.pop()
        flag, offset = _known_flag(usage, word.text)
        if flag and offset < len(word.text):
            flags.append((flag, Value(word, offset)))
        elif flag and flag not in usage.attached and remaining and not _is_flag(remaining[-1]):
            flags.append((flag, Value(remaining.pop())))
        elif not flag and not _is_flag(word):
            if usage.wraps:
                break
            operands.append(word)
    return flags, operands


def _is_flag(word: Word) -> bool:
    """A password can start with a dash too."""
    return bool(re.fullmatch(rb"(?s)-|--?[A-Za-z#][a-zA-Z-]*(?:=.*)?|-\w{1,2}|--[a-z][a-z\d-]*|--", word.text))


def _known_flag(usage: Usage, text: bytes) -> tuple[bytes, int]:
    """Which of the usage's flags a word holds, and where in the word its value starts."""
    known = [*usage.flags, *usage.attached, *usage.pairs, *usage.options]
    name = text.partition(b"=")[0]
    for flag in known:
        if name == flag or (len(flag) > 2 and name.lower() == flag.lower()):
            return flag, len(name) + 1
    for flag in usage.attached:
        if text.startswith(flag):
            return flag, len(flag)
    if text.startswith(b"-") and not text.startswith(b"--"):
        cluster = text[1:].lstrip(usage.switches)
        for flag in known:
            is_short = len(flag) == 2 or flag in usage.attached
            # OpenSSL's -key and Vault's -path are long flags with one dash.
            is_long_flag = flag not in usage.attached and text[1:].replace(b"_", b"").isalpha() and name in _LONG_FLAGS
            if is_short and cluster.startswith(flag[1:]) and not is_long_flag:
                return flag, len(text) - len(cluster) + len(flag) - 1
    return b"", 0


_LONG_FLAGS = word_set(
    "-key -keyout -keyform -keylogfile -keypbe -kdf -kdfopt -keyopt -path -port -password -precision -type -token"
)


def _flag_secret(usage: Usage, flag: bytes, value: Value) -> Iterator[Value]:
    if flag == b"--data-file" and not value.text.startswith(b"<("):
        return
    if flag in usage.flags or flag in usage.attached:
        yield value
    elif flag in usage.pairs:
        pair = _after_separator(value, usage.pairs[flag])
        if pair and (flag != b"--from-file" or pair.word.expands):
            yield pair


def _after_separator(value: Value, separator: bytes) -> Value | None:
    text = PLACEHOLDER.compiled.sub(lambda found: b"x" * len(found[0]), value.word.text[value.offset :])
    name, found, _ = text.partition(separator)
    if found and not (name.startswith((b"${", b"$(")) and not name.endswith((b"}", b")"))):  # ${USER:-ci}
        return Value(value.word, value.offset + len(name) + 1, name)
    return None


def _operand_secrets(usage: Usage, operands: list[Word], arguments: list[Word]) -> list[Value]:
    if usage.assignments:
        labels = {word for flag, word in pairwise(arguments) if flag.text in _LABEL_OPTIONS}
        candidates = [word for word in arguments if not word.text.startswith(b"-") and word not in labels]
        pairs = [_after_separator(Value(word), b"=") for word in candidates]
        named = [pair for pair in pairs if pair and re.fullmatch(rb"[\w.:/\[\]-]+", pair.name)]
        if assignments := [pair for pair in named if not pair.text.startswith(b"@")]:  # @ names a file
            return assignments
    if usage.kind != PASSWORD and usage.operands == (1,) and not _is_name_and_value(operands, arguments):
        return []
    if usage.kind == PASSWORD and usage.operands and _is_sentence(operands[: usage.operands[0] + 1]):
        return []
    if usage.operands == (0, 1) and _has_one_password(operands):
        operands = operands[:1]
    return [
        Value(operands[index], 0, operands[index - 1].text if index else b"")
        for index in usage.operands
        if index < len(operands)
    ]


def _has_one_password(operands: list[Word]) -> bool:
    """Of two secret operands the second may be left out, and then other words can follow the first."""
    is_named_variable = bool(operands) and operands[0].expands and bool(_VARIABLE_NAME.search(operands[0].text))
    return is_named_variable or (len(operands) > 2 and is_prose(operands[2].text))


def _is_sentence(words: list[Word]) -> bool:
    """As in "isql shop returns nothing", where the words after a command only look like its operands."""
    return any(not word.quoted and word.text in _REPORTING_VERBS for word in words[:-1])


def _is_name_and_value(operands: list[Word], arguments: list[Word]) -> bool:
    """Whether the first two operands are a secret's name and its value, and not a sentence or a flag's value."""
    if len(operands) < 2:
        return False
    name, value = operands[:2]
    previous = arguments[arguments.index(value) - 1].text
    if previous.startswith(b"--") and previous not in _STORE_SWITCHES and b"=" not in previous:
        return False
    if value.text in _DEPLOYMENTS:
        return False
    return len(operands) == 2 or name.text.isupper() or not is_prose(name.text)


def _is_secret(usage: Usage, value: Value, following: Word | None) -> bool:
    text, word = value.text, value.word
    if is_placeholder(text) or (word.expands and is_variable(text)):
        return False
    if not word.quoted and not value.offset and _continues_sentence(usage, text, following):
        return False
    if usage.kind == SETTING:
        return not secret_files.is_plain_setting(value.name, text)
    if usage.kind == STORED:
        return not text.startswith((b"file://", b"fileb://"))
    if not word.quoted and (_PORTS.fullmatch(text) or _VARIABLE_NAME.fullmatch(text)):
        return False
    if usage.operands and not value.offset and text.startswith((b"/", b"method=", b"username=", b"role=")):
        return False
    return is_literal(text) or (has_digit(text) and not is_variable(text) and not text.startswith((b"/", b"./", b"~/")))


def _continues_sentence(usage: Usage, text: bytes, following: Word | None) -> bool:
    """As in "pass the password with redis-cli -a instead of the URL"."""
    in_sentence = following is not None and is_prose(following.text)
    if usage.kind == PASSWORD:
        return is_everyday_word(text) or text in _REPORTING_VERBS or (in_sentence and is_prose(text))
    return is_everyday_word(text) and (following is not None or text in (b"again", b"first", b"instead"))


def _substituted_secrets(usage: Usage, value: Value) -> Iterator[Range]:
    """As in --body "$(echo -n secret | base64)"."""
    start = value.offset + (1 if value.text.startswith(b"`") else 2)
    for pipeline in shell.parse(value.word.text[start:-1]):
        for first, last in _input_secrets(usage, [], _standard_input([], pipeline)):
            yield from value.word.source(start + first, start + last)


def _standard_input(command: Command, upstream: Pipeline) -> list[Word]:
    """The words whose text a command reads: a here-document, or what is printed into its pipe."""
    if given := [word for word in command if word.redirect in (b"<<", b"<<<") or _is_piped_in(word)]:
        return given
    return _standard_output(upstream[-1], upstream[:-1]) if upstream else []


def _is_piped_in(word: Word) -> bool:
    return word.redirect == b"<" and word.text.startswith(b"<(")


def _standard_output(command: Command, upstream: Pipeline) -> list[Word]:
    for index, word in enumerate(command):
        if program_name(word) in _PRINTERS:
            printed = [word for word in _before_prose(command[index + 1 :]) if not word.redirect]
            return [word for word in printed if word.text not in (b"-n", b"-e", b"-ne", b"-en", b"-E", b"--")]
    if any(program_name(word) in _FILTERS for word in command):
        return _standard_input(command, upstream)
    strings = [word for word in command if not word.redirect or word is command[0]]
    is_prompt = len(strings) > 1 and strings[0].text == b"PS"
    return strings[-1:] if strings and strings[-1].quoted and (len(strings) == 1 or is_prompt) else []  # PowerShell


def _before_prose(words: list[Word]) -> list[Word]:
    """In "echo A=b >> .env and restart" the command ends with the file's name."""
    for index, word in enumerate(words):
        if word.redirect.startswith(b">") and index:
            return words[:index]
    return words


def _input_secrets(usage: Usage, arguments: list[Word], words: list[Word]) -> Iterator[Range]:
    if usage.kind == SETTING and arguments:
        names = [word.text for word in arguments if word.text.isupper()]
        words = [word for word in words if not (names and secret_files.is_plain_setting(names[0], word.text))]
    for word in words:
        if _is_piped_in(word):
            yield from _substituted_secrets(usage, Value(word))
        elif b"chpasswd" in usage.programs and (pair := _after_separator(Value(word), b":")):
            yield from [] if word.expands and is_variable(pair.text) else _whole_value(pair)
        elif usage.kind != PASSWORD or is_literal(word.text) or is_credential(word.text):
            yield from _whole_value(Value(word))


def _whole_value(value: Value) -> list[Range]:
    text = value.text.rstrip(b"\n")
    is_format = text.replace(b"%s", b"").strip() == b""
    if is_format or is_placeholder(text) or (value.word.expands and is_variable(text)):
        return []
    return value.word.source(value.offset, value.offset + len(text))


def _file_secrets(command: Command, upstream: Pipeline) -> Iterator[Range]:
    """What a command writes to a file of secrets."""
    for path, written in _writes(command, upstream):
        yield from _written_secrets(path, written)
    editor = next((_EDITORS[name] for name in map(program_name, command) if name in _EDITORS), None)
    if editor and any(secret_files.holds_settings(Value(word).text) for word in command):
        yield from (found for word in command for found in editor(word))


def _written_secrets(path: bytes, words: list[Word]) -> Iterator[Range]:
    words = [word for word in words if not _is_piped_in(word)]
    if secret_files.holds_settings(path):
        yield from _setting_secrets(words)
    else:
        yield from (found for word in words for found in _whole_value(Value(word)))


def _is_secret_file(word: Word) -> bool:
    return secret_files.is_secret_file(Value(word).text)


def _writes(command: Command, upstream: Pipeline) -> Iterator[tuple[bytes, list[Word]]]:
    """The first secrets file that a command writes to, with the words that go into it."""
    targets = (word for word in command if word.redirect.startswith(b">") and _is_secret_file(word))
    if target := next(targets, None):
        yield Value(target).text, _standard_output(command, upstream)
        return
    writer = next((index for index, word in enumerate(command) if program_name(word) in _FILE_WRITERS), None)
    arguments = [] if writer is None else command[writer + 1 :]
    if target := next(filter(_is_secret_file, arguments), None):
        values = [
            word
            for previous, word in zip(command[writer:], arguments, strict=False)
            if word is not target and not _is_flag(word) and previous.text.lower() not in _WRITER_OPTIONS
        ]
        yield Value(target).text, _standard_input(command, upstream) or values


def _setting_secrets(words: list[Word]) -> Iterator[Range]:
    """The values in the lines that the words make up."""
    fills_format = bool(words) and b"%s" in words[0].text  # printf 'A=%s\n' value
    continues_value = False  # echo A=two words
    for index, word in enumerate(words):
        if word.text == b"=" and 0 < index < len(words) - 1:  # echo A = b
            continues_value = secret_files.is_secret_setting(words[index - 1].text, words[index + 1].text.strip(b'"'))
            continue
        has_name = re.match(rb"(?:`n|\s)*(?:export )?[\w.-]+(?: ?=|: )|[#{\[]|.*\n", word.text) is not None
        if has_name:
            start = 2 if word.text.startswith(b"`n") else 0
            values = list(secret_files.secret_values(Value(word, start).text))
            yield from (found for first, last in values for found in word.source(start + first, start + last))
            continues_value = bool(values) and not word.quoted
        elif continues_value or (fills_format and not (b"%s=" in words[0].text and word.text.isupper())):
            yield from _whole_value(Value(word))


def _sed_secrets(word: Word) -> Iterator[Range]:
    """The old and the new value in a script such as s/^A=.*/A=new/ or s/old/new/."""
    script = re.search(rb"(?:^|[;/ ])s([/|#@,!~])((?:\\.|(?!\1).)*+)\1((?:\\.|(?!\1).)*+)", word.text)
    if not script:
        appended = re.search(rb"(?:^|[$/\d])[aic]\\? ?([A-Z_]+=.*)", word.text)
        for first, last in secret_files.secret_values(appended[1]) if appended else ():
            yield from word.source(appended.start(1) + first, appended.start(1) + last)  # type: ignore[union-attr]
        return
    for side in (2, 3):
        name, equals, value = script[side].partition(b"=")
        if not equals:
            name, value = script[2].partition(b"=")[0], re.sub(rb"^\\\d", b"", script[side])
        is_pattern = re.fullmatch(rb"[\\().*+^$#\s\d]{0,8}|\\[rn]\$?", value) and not value.isdigit()
        is_name = not equals and value.strip(b"^#").replace(b"_", b"").isupper() and not has_digit(value)
        is_word = not equals and (len(value) < 5 or is_common(value) or value in (b"localhost", b"127.0.0.1"))
        if not (is_pattern or is_name or is_word) and secret_files.is_secret_setting(name.strip(b"^\\(# "), value):
            yield from word.source(script.end(side) - len(value), script.end(side))


def _yq_secrets(word: Word) -> Iterator[Range]:
    """The values in an expression such as .db.login = "new"."""
    for assignment in re.finditer(rb'\.([\w-]++) *+\|?= *+"([^"]++)"', word.text):
        if secret_files.is_secret_setting(assignment[1], assignment[2]):
            yield from word.source(*assignment.span(2))


_EDITORS = {b"sed": _sed_secrets, b"gsed": _sed_secrets, b"perl": _sed_secrets, b"yq": _yq_secrets}
