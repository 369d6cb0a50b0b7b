"""Splits a log into lines and takes off what the terminal, the logger, CI or a container runtime put in front."""

from borg.signature.patterns import regex
from borg.text import strip_ansi

MAX_LINE_CHARS = 1200
# What is left of a colour code when a paste has lost its escape character: "[31m".
BARE_COLOUR = r"\x1b | \[\d{1,2}(?:;\d{1,3}){0,4}m"
QUOTES = str.maketrans("‘’“”´«»「」\u00a0\u2009：", '\'\'""\'""""  :')

PREFIX = r"""(?:[\s|│╷╵┃║░>*●×✖✗✘❌⨯⚠️╰├└─▶→•]++
  | \d{2,4}[-/]\d\d[-/]\d{2,4}[T\ ,]{0,2}                             # 2024-04-11T
  | \d\d?:\d\d:\d\d(?:[.,:]\d+)?+(?:Z|\ ?[-+]\d\d:?\d\d|\ (?:UTC|GMT|[AP]M|[CEMP][ESD]S?T)\b)?:?
  | [A-Z][a-z]{2}\ +\d\d?\ [\d:]{8}\ +(?:[\w.-]+\ )?[\w.()@/-]+(?:\[\d+\])?:    # Dec 14 15:22:57 host cron[3]:
  | \d+:[CMSX]\ \d\d\ \w{3}(?:\ \d{4})?                               # Redis: 1:M 30 Jul 2024
  | [IWEF]\d{4}\ [\d:.]+\ +\d+\ \S+\]                                 # klog: E0412 10:00:00.1 1 x.go:9]
  | [A-Za-z][\w.-]{0,60}+\ ++\|(?=\s|$)                               # Compose: db-1  |
  | \#\d+\ \d+\.\d+ | \d+\.\d{1,3}(?=\ ) | \#\#(?=\[) | \#(?=\ [A-Z])  # BuildKit: #8 65.51
  | \[(?!Errno|WinError|remote\ |rejected|[A-Z]{1,5}-?\d{3,5}\])[^\[\]]{0,70}+\]:?(?![\w.])   # [INFO], [main]
  | \[(?:error|warning)\]
  | [a-z][\w-]{1,20}+\ (?:ERROR|WARN)(?=\ +[^\s\[(])                    # mise ERROR
  | x(?=\ [A-Z]|\ failed) | `-> | ={2,}>                              # arrows and crosses, drawn in ASCII
  | (?:npm|gyp)\ (?:ERR!|error|WARN|warn|verb(?:ose)?(?=\ stack))(?:\ stack)?
  | remote: | E(?=\ {2}) | \(node:\d+\) | \d+>
  | \d+(?=\ \[[A-Z]\w+\])                                            # a thread: 0 [ERROR]
  | (?:INFO|DEBUG|TRACE|NOTICE)\b:? | (?:ERROR|WARN(?:ING)?|FATAL|CRITICAL|SEVERE)(?:\ \d+\ ---|(?=\ +[^\d\s]))
  | -(?=\ ) | [\w.-]{1,40}+\[\d+\]:(?!\ \*\*\*)                        # systemd[1]:
){1,24}+"""


def split(text: str) -> list[str]:
    if "\x1b" in text or "[0m" in text:
        text = regex(BARE_COLOUR).sub("", strip_ansi(text))
    return text.splitlines()


def strip_prefix(line: str) -> tuple[str, str]:
    """The line's prefix, in lower case, and what it says."""
    line = line[:MAX_LINE_CHARS]
    if not line.isascii():
        line = line.translate(QUOTES)
    prefix = regex(PREFIX).match(line)
    if not prefix:
        return "", line.rstrip()
    return prefix[0].lower(), line[prefix.end() :].rstrip()
