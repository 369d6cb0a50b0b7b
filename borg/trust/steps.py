"""The commands in a text, as parsed words, with what feeds each of them. The text may be prose."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from borg.scrub import shell
from borg.scrub.words import word_set

# What only starts the real program.
_LAUNCHERS = word_set("sudo doas env exec command busybox xargs nohup time timeout nice setsid { ( then do")
_CONNECTIVES = word_set("and then but or to so which because if when after before with in on for is first")
_MAX_EARLIER_STEPS = 12
_MAX_ARGUMENTS = 200


@dataclass
class Step:
    """One command of a pipeline."""

    words: list[shell.Word]
    locate: Callable[[int], int]  # turns a word's position, which may be within a quoted script, into one in the text
    upstream: list["Step"]  # the commands before it in its pipeline
    earlier: list["Step"]  # the last few commands before it
    inner: dict[shell.Word, list["Step"]] = field(default_factory=dict)  # the commands inside each word

    def __post_init__(self) -> None:
        self.names = [shell.program_name(word).rstrip(b".,") or word.text for word in self.words]

    def find(self, programs: Collection[bytes]) -> int | None:
        """Where one of the programs is named. That can be anywhere, as a command may stand in a sentence."""
        return next((index for index, name in enumerate(self.names) if name in programs), None)

    @property
    def program_index(self) -> int:
        """Where the program is, after launchers and their options, if the step is a command from its first word."""
        for index, word in enumerate(self.words[:-1]):
            is_option = word.text.startswith(b"-") or b"=" in word.text or word.text.isdigit()
            follows_user_flag = index > 0 and self.words[index - 1].text == b"-u"
            if not (self.names[index] in _LAUNCHERS or is_option or follows_user_flag):
                return index
        return len(self.words) - 1

    def arguments(self, index: int) -> list[bytes]:
        """The words after the one at `index`, up to where a sentence goes on."""
        found = []
        for word in self.words[index + 1 : index + 1 + _MAX_ARGUMENTS]:
            if word.text in _CONNECTIVES and not word.quoted:
                break
            if not word.redirect:
                found.append(without_full_stop(word))
                if found[-1] != word.text:
                    break
        return found

    def redirects(self, operator: bytes) -> list[bytes]:
        return [without_full_stop(word) for word in self.words if word.redirect.startswith(operator)]

    def span(self, index: int) -> shell.Range:
        """Where the text from the word at `index` to the end of the step stands."""
        return self.locate(self.words[index].start), self.locate(self.words[-1].end - 1) + 1


def without_full_stop(word: shell.Word) -> bytes:
    text = word.text.rstrip(b",")
    return text if text.endswith((b"..", b"/.")) or text == b"." else text.removesuffix(b".")


def steps_in(data: bytes, locate: Callable[[int], int] = int, depth: int = shell.MAX_NESTING) -> Iterator[Step]:
    """Every command, including those in quotes, substitutions and Markdown's backticks."""
    earlier: list[Step] = []
    for pipeline in shell.parse(data):
        upstream: list[Step] = []
        for command in pipeline:
            step = Step(command, locate, upstream[-_MAX_EARLIER_STEPS:], earlier[-_MAX_EARLIER_STEPS:])
            for word in command if depth else ():
                for start, end in word.nested():
                    inner = list(steps_in(word.text[start:end], _locator(word, start, locate), depth - 1))
                    step.inner.setdefault(word, []).extend(inner)
                    for each in inner:  # "Run `wget URL`, then `sh x`" is one sequence.
                        each.earlier = (earlier + each.earlier)[-_MAX_EARLIER_STEPS:]
                    earlier += inner
                    yield from inner
            upstream.append(step)
            earlier.append(step)
            yield step


def _locator(word: shell.Word, offset: int, locate: Callable[[int], int]) -> Callable[[int], int]:
    def locate_inner(position: int) -> int:
        source = word.source(offset + position, offset + position + 1)
        return locate(source[0][0] if source else word.start)

    return locate_inner
