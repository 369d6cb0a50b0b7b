"""Splits a command line into its parts (simple commands). It never runs anything, and accepts any text.

shlex would lose here-documents, redirections and the original spelling, and refuses an unclosed quote.
tree-sitter-bash parses more exactly, but loading it takes about as long as starting Python, on every agent command.
"""

import posixpath
import re
from typing import NamedTuple

MAX_INPUT = 200_000
MAX_LINE = 20_000  # once the bodies of here-documents are taken out
MAX_NESTING = 3
HEREDOC = r"(?ms)(?<!<)<<-? ?(['\"]?)([A-Za-z_]\w{0,40})\1([^\n]*)\n(.*?)(?:^[ \t]*\2$|\Z)"
TOKEN = (
    r"(?s)(?P<comment>(?<!\S)#[^\n]*)"
    r"|(?P<redirect>\d?>&[\d-]|&>>?|\d?>>?|<+)"
    r"|(?P<joint>&&|\|\||\|&?|[;\n&])"
    r"|(?P<bracket>[()])"
    r"""|(?P<word>(?:\$'(?:\\.|[^'\\])*'|'[^']*'|"(?:\\.|[^"\\])*"|\$\((?:[^()]|\([^()]*\))*\)|\\.|[^\s;&|<>()])+)"""
)
# for task in build test; do yarn $task; done
LOOP_VALUE = r'[\w:@./=-]++|"[\w:@./= -]++"'
LOOP = (
    rf"(?s)\bfor (\w+) in ((?:(?:{LOOP_VALUE}) ?){{1,8}})[;\n]\s*do\s((?:(?!\bfor \w+ in ).){{1,1000}}?)[;\n]\s*done\b"
)
# out=$(yarn test 2>&1)
CAPTURED = r"\b(\w+)=\$\(([^()\n]{1,500}) 2>&1\)"
# An agent's own caution, and no part of any lesson. The group holds the variables that come before it.
TIME_LIMIT = r"^((?:\w+=\S* )*)timeout (?:-k \S+ )?\d+\w? "
LOGGING = r" ?(?:\d?>&\d|[\d&]?>>? ?(?:/dev/\w+|\S+\.(?:log|out)\b|\S+(?= 2>&1)))"
OTHER_NAMES = {"py": "python", "py.test": "pytest", "gmake": "make"}
KEYWORDS = {"do", "then", "else", "if", "elif", "while", "until", "!", "{", "}", "done", "fi"}
# What only starts the real program, with its own options: "sudo -E", "timeout 60", "uv run --with x", "python3 -m".
LAUNCHER = (
    r"(?:(?:sudo|env|time|nohup|exec|xargs|npx|bunx|uvx|bun x|corepack(?= (?:yarn|pnpm) )"
    r"|(?:uv|poetry|pipenv|pdm|conda|micromamba|pipx|borg) run|(?:pnpm|npm|yarn|bundle|mise) (?:exec|dlx))"
    r"(?: (?:-[unp]|--with|--python|--extra|--group|--package|--cache) \S+| -\S+)*"
    r"|timeout(?: -[ks] \S+| -\S+)* \d\S*|nice(?: -n ?\d+)?|python(?: -[WX] \S+| -[a-zA-Z]+)*? -m) "
)


class Part(NamedTuple):
    """One simple command of a line."""

    text: str  # as written, without the body of a here-document
    prefix: tuple[str, ...]  # assignments and launchers
    path: str  # the program as written
    program: str  # its plain name: "python" for ".venv/bin/python3.12"
    arguments: tuple[str, ...]
    writes: tuple[str, ...]  # files that output is redirected to
    joint: str  # what comes before it: "", "&&", "||", "|" or ";"
    folder: str = ""  # where the line's earlier `cd` commands have led
    heredoc: str = ""
    background: bool = False
    is_own_function: bool = False  # the line itself defines it

    @property
    def operands(self) -> tuple[str, ...]:
        return tuple(word for word in self.arguments if not word.startswith("-"))

    @property
    def words(self) -> tuple[str, ...]:
        return (*self.prefix, self.path, *self.arguments)

    @property
    def plain(self) -> str:
        """The program and its arguments, without launchers, quotes or redirections."""
        return " ".join((self.program, *self.arguments))

    @property
    def shown(self) -> str:
        """The text without a time limit, and without the redirections that only move its messages elsewhere."""
        return re.sub(TIME_LIMIT, r"\1", re.sub(LOGGING, "", self.text))


def parse(line: str, depth: int = 0) -> list[Part]:
    line, bodies = split_heredocs(line)
    line = without_loops(line[:MAX_LINE].replace("\\\n", " "))[:MAX_LINE]
    if "2>&1)" in line:
        line = _through_logs(line)
    splitter = _Splitter(line + "\n", bodies, depth)
    return splitter.parts()


def _through_logs(line: str) -> str:
    """Output that is kept in a variable and echoed later is read as if it had gone through a log file."""
    for name in {name for name, _ in re.findall(CAPTURED, line)}:
        line = line.replace(f'echo "${name}"', f"cat {name}.log")
    return re.sub(CAPTURED, r"\2 > \1.log 2>&1", line)


def split_heredocs(line: str) -> tuple[str, list[str]]:
    """The line without the bodies of its here-documents, and those bodies."""
    if "<<" not in line:
        return line, []
    bodies = []

    def take(found: re.Match[str]) -> str:
        if found.string.endswith("$(cat ", 0, found.start()):  # git commit -m "$(cat <<EOF ... EOF)"
            return "…"
        bodies.append(found[4])
        return f"<<…{found[3]}"  # Not the tag, or parsing the result again would take the next lines for a body.

    line = re.sub(HEREDOC, take, line[:MAX_INPUT])
    return re.sub(r"\$\(cat …\s*\)", "…", line), bodies


def folder_of(part: Part, cwd: str) -> str:
    """Where the part ran, if its line started in `cwd`."""
    return posixpath.normpath(posixpath.join(cwd, part.folder)) if part.folder else cwd


def file_name(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]


class _Place(NamedTuple):
    """Where a shell is, from the folder in which its line started."""

    folder: str = ""
    previous: str = ""  # for `cd -`
    pushed: tuple[str, ...] = ()  # for `popd`

    def after(self, part: Part) -> "_Place":
        if part.program == "popd" and self.pushed:
            return _Place(self.pushed[-1], self.folder, self.pushed[:-1])
        if part.program not in ("cd", "pushd"):
            return self
        if part.arguments == ("-",):
            return _Place(self.previous, self.folder, self.pushed)
        target = part.operands[0] if part.operands else "~"
        folder = posixpath.normpath(target if target.startswith("~") else posixpath.join(self.folder, target))
        return _Place(folder, self.folder, (*self.pushed, self.folder) if part.program == "pushd" else self.pushed)


class _Splitter:
    def __init__(self, line: str, bodies: list[str], depth: int) -> None:
        self._line, self._bodies, self._depth = line, bodies, depth
        self._found: list[Part] = []
        self._places = [_Place()]  # one for each open subshell, whose `cd` ends with it
        self._functions: set[str] = set()
        self._joint = ""
        self._start_part()

    def parts(self) -> list[Part]:
        for token in re.finditer(TOKEN, self._line):
            if token["joint"]:
                self._end_part(token[0])
            elif token[0] == "(":
                self._places.append(self._places[-1])
                if self._line.startswith("()", token.start()):
                    self._functions.update(self._words[-1:])
            elif token[0] == ")" and len(self._places) > 1:
                self._end_part(";")
                self._places.pop()
            elif token["word"] or token["redirect"]:
                self._add(token)
        return self._found

    def _start_part(self) -> None:
        self._words: list[str] = []
        self._writes: list[str] = []
        self._redirect = self._heredoc = ""
        self._start, self._end = -1, 0

    def _add(self, token: re.Match[str]) -> None:
        if token["word"] and not self._words and not self._redirect and token[0] in KEYWORDS:
            return
        if self._start < 0:
            self._start = token.start()
        self._end = token.end()
        if token["redirect"]:
            self._redirect = "" if ">&" in token[0] else token[0]
        elif self._redirect:
            if self._redirect == "<<" and self._bodies:
                self._heredoc = self._bodies.pop(0)
            elif ">" in self._redirect and not token[0].startswith("/dev/"):
                self._writes.append(_unquoted(token[0]))
            self._redirect = ""
        else:
            self._words.append(_unquoted(token[0]))

    def _end_part(self, joint: str) -> None:
        if self._words:
            part = self._part(background=joint == "&")
            self._found += _unwrapped(part, self._depth)
            self._places[-1] = self._places[-1].after(part)
        if self._found and (self._words or joint != "\n"):  # A line may end in "&&" and go on below.
            self._joint = ";" if joint in "\n&" else joint.replace("|&", "|")
        self._start_part()

    def _part(self, background: bool) -> Part:
        length = _prefix_length(self._words)
        path, *arguments = self._words[length:] or [""]
        return Part(
            text=self._line[self._start : self._end],
            prefix=tuple(self._words[:length]),
            path=path,
            program=_program(path),
            arguments=tuple(arguments),
            writes=tuple(self._writes),
            joint=self._joint,
            folder=self._places[-1].folder,
            heredoc=self._heredoc,
            background=background,
            is_own_function=path in self._functions,
        )


def without_loops(line: str) -> str:
    return re.sub(LOOP, _unrolled, line) if "done" in line else line


def _unrolled(loop: re.Match[str]) -> str:
    """A loop over a few plain words, as the commands that it stands for."""
    name, values, body = loop.groups()
    if "<<" in body:  # Its one here-document cannot be shared out.
        return loop[0]
    use = re.compile(rf"\$(?:{name}\b|\{{{name}\}})")
    return "; ".join(use.sub(value.strip('"'), body) for value in re.findall(LOOP_VALUE, values))


def _prefix_length(words: list[str]) -> int:
    """How many of the words are assignments and launchers."""
    length = 0
    while length < len(words):
        ahead = [_program(words[length]), *(word.replace(" ", "_") for word in words[length + 1 : length + 12])]
        if re.match(r"[A-Za-z_]\w*=", words[length]):
            length += 1
        elif launcher := re.match(LAUNCHER, " ".join(ahead)):
            length += launcher[0].count(" ")
        else:
            break
    return length


def _unwrapped(part: Part, depth: int) -> list[Part]:
    """The parts inside `bash -c '...'`, or else the part itself."""
    is_shell = part.program in ("bash", "sh", "zsh") and len(part.arguments) == 2 and part.arguments[0].endswith("c")
    if not is_shell or depth >= MAX_NESTING:
        return [part]
    launch = "".join(f"{word} " for word in part.prefix if " " not in word)  # It may set the user or the folder.
    return [
        inner._replace(
            text=launch + inner.text,
            prefix=(*part.prefix, *inner.prefix),
            joint=inner.joint or part.joint,
            folder=folder_of(inner, part.folder),
        )
        for inner in parse(part.arguments[1], depth + 1)
    ]


def _program(path: str) -> str:
    name = file_name(path).removesuffix(".exe").partition("@")[0] or path  # as in `npx yarn@1`
    if name in OTHER_NAMES:
        return OTHER_NAMES[name]
    return name.rstrip("0123456789.") if name.startswith(("python", "pip")) else name


def _unquoted(word: str) -> str:
    if "'" not in word and '"' not in word:
        return word
    return re.sub(r"""(?s)'([^']*)'|"((?:\\.|[^"\\])*)\"""", lambda quoted: quoted[1] or quoted[2] or "", word)
