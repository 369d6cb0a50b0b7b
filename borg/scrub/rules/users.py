"""People's account names, in paths, prompts and listings, and their real names in git's output."""

from __future__ import annotations

from collections.abc import Iterator

from borg.scrub.engine import USER, Regex, Rule, Span, any_of, before, pattern_rule, span_of
from borg.scrub.words import SHARED_ACCOUNTS, is_common

# \xe2 starts the curly quotes that gcc and coreutils put around a path.
_NAME = r"[\w\x80-\xe1\xe3-\xff](?:[\w.@~+\x80-\xe1\xe3-\xff-]*[\w\x80-\xe1\xe3-\xff])?"
_ACCOUNT = r"[A-Za-z_][\w.-]*"
_HOST = r"[A-Za-z0-9][\w.-]*"
_HOME = Regex(
    rf"(?:(?i:[a-z]:|\$|/[a-z])[\\/]+(?i:users|documents and settings)[\\/]+|\\Users\\+)"
    rf"(?:({_NAME}(?:[ ']{_NAME}){{1,3}})[\\\"]|({_NAME}(?: [A-Z]{_NAME}){{1,2}})(?:[/'>\n]|$)|({_NAME}))"
    rf"|[\\/](?:home\d?|Users)[\\/]+(?:(?:CORP|AD|DOMAIN|local|users|staff|students)[\\/]+)?"
    rf"(?:({_NAME}(?:\\? [A-Z]{_NAME}))/|({_NAME}))"
)
_WINDOWS_GROUPS = 3  # The first groups of _HOME are for Windows.
# What may stand before a /home that starts at the root of a file system.
_ROOTED = Regex(
    r"(?:^|[^\w./@~\])}*-]|://|-[IL]|/(?:var|usr|export|mnt|nfs|data|Data|host|private)|\.\.|\\n|\\wsl[$.]\w*\\[\w.-]+)$"
)
_WEB = Regex(r"(?:https?://[\w.:-]+|(?:GET|POST|PUT|DELETE|PATCH) )(?:/\w+)?$")
_NOBODY = Regex(r"(?i)all users|default user|user_?name|your[_-]?(?:user|name|username)")
_FILE = Regex(r".*\.(?:[jt]sx?|py|rb|go|html?|php|vue|css|json|md|txt|log|sh|java|dart|png|ya?ml|erb)")


def _is_person(name: bytes) -> bool:
    return name.lower() not in SHARED_ACCOUNTS and not _NOBODY.fits(name)


def _home_folders(data: bytes) -> Iterator[Span]:
    for match in _HOME.all(data):
        start, name = match.start(match.lastindex), match[match.lastindex]
        if name.partition(b" ")[0] == b"USER":  # It was replaced in an earlier pass.
            continue
        account = _without_following_words(name)
        end = start + len(account)
        is_unix_path = match.lastindex > _WINDOWS_GROUPS
        if is_unix_path and not _is_unix_home(before(data, match.start()), name, data[end : end + 1]):
            continue
        if _is_person(account):
            yield start, end, USER


def _without_following_words(name: bytes) -> bytes:
    """A Windows account's name may hold spaces, but in "Users/ann is not on D" it is only the first word."""
    if b" " in name and any(word.islower() and is_common(word) for word in name.split()[1:]):
        return name.partition(b" ")[0]
    return name


def _is_unix_home(head: bytes, name: bytes, following: bytes) -> bool:
    """pages/home/Header.tsx and GET /home/feed name no account."""
    if _FILE.fits(name) or _WEB.search(head):
        return False
    is_unusual_folder = following in (b"/", b"\\") and not is_common(name) and not name.isdigit()
    return is_unusual_folder or _ROOTED.search(head[-40:]) is not None


# What follows user@host in a shell's prompt. Each row is a pattern and an example.
PROMPT_ENDS = [
    (r": ?[~/][^\n$#%]{0,80}[$#%]", "«‹name›»@box:/srv$ ls"),
    (r" [^\n\]]{1,40}\] ?[$#%]", "[«‹name›»@box app]$ ls"),
    (r":~", "«‹name›»@box:~/app"),
    (r" [^\s]+ [%$#](?: |$)", "«‹name›»@box app % ls"),
    (r" (?:MINGW|MSYS|UCRT)", "«‹name›»@box MINGW64 /c/app"),
    (r" ~", "«‹name›»@box ~/app"),
    (r" /\S*(?: \(\S+\))?>", "«‹name›»@box /srv (main)> ls"),
    (r"\)-\[", "(«‹name›»@box)-[/srv]"),
    (r":\w[\w.-]*[$#%] ", "«‹name›»@box:app$ ls"),
    (r" ?[$#%] ", "«‹name›»@box$ ls"),
]
_PROMPT = Regex(
    rf"(?m)({_ACCOUNT})(?:@|\xe3\x89\xbf)({_HOST})(?:{any_of(PROMPT_ENDS)})"
    rf"|(?:^|[\s`'\"])({_HOST}):[\w~.-]+ ({_ACCOUNT})\$(?: |$)"  # macOS before zsh: host:folder name$
)
_PLAIN_HOST = Regex(r"[0-9a-f]{12}|localhost|v?\d+(?:\.\w+)*|latest")


def _prompts(data: bytes) -> Iterator[Span]:
    for match in _PROMPT.all(data):
        user, host = (1, 2) if match[1] else (4, 3)
        if _PLAIN_HOST.fits(match[host]):
            if not match[host].isalnum() or len(match[host]) < 7:  # react@18.2.0 ~/app
                continue
        elif match[user] != b"git":
            yield span_of(match, host, "host")  # people name their machines after themselves
        if _is_person(match[user]) and not data.endswith(b"\\", 0, match.start(user)):
            yield span_of(match, user, USER)


def _is_uncommon(name: bytes) -> bool:
    return not is_common(name) and not name.isdigit() and not name.startswith((b"_", b"USER", b"systemd"))


def _is_real_name(name: bytes) -> bool:
    return not is_common(name) and name[0] not in b"$<[{" and name.lower() != b"your name"


_MAX_USERS = 16


def user_mentions(data: bytes, users: set[bytes]) -> list[Span]:
    """Other places where an account's name appears: an owner, a database role, a remote's path."""
    names = {name.lower() for name in sorted(users)[:_MAX_USERS]}
    names |= {name.replace(b".", b"-").replace(b"_", b"-").replace(b" ", b"-") for name in names}
    lower = data.lower()
    spans = []
    for name in names:
        if len(name) < 3 or is_common(name) or name.isdigit():
            continue
        if any(folder + name in lower for folder in (b"-packages/", b"node_modules/", b"module named '", b"import ")):
            continue  # an account named after the software that it runs
        start = lower.find(name)
        while start >= 0:
            end = start + len(name)
            if not data[max(0, start - 1) : start].isalnum() and not data[end : end + 1].isalnum():
                spans.append((start, end, USER))
            start = lower.find(name, end)
    return spans


_REAL_NAME = r"[^\s<>\"'\[\\][^\n<>\"\[\\]{0,60}?"

RULES = [
    Rule(r"[\\/](?:home\d?|users|documents and settings)[\\/]", _home_folders, example="/home/«‹name›»/app"),
    Rule(r"(?:@|\xe3\x89\xbf)[\w.-]+[ :)$#%]|\w\$(?:\s|$)", _prompts, example="box:app «‹name›»$ ls"),
    pattern_rule(
        USER,
        example="«‹name›» at box in ~/app",
        prefilter=" in ~",
        pattern=f"(?m)^(?:# )?({_ACCOUNT}) (?:at|@) {_HOST} in ~",
        if_value=_is_uncommon,
    ),
    pattern_rule(
        USER,
        example="«‹name›»:~/app $ ls",
        prefilter=":~",
        pattern=rf"""(?m)(?:^|[\s`'"])({_ACCOUNT}):~\S* ?\$ """,
        if_value=_is_uncommon,
    ),
    pattern_rule(
        USER,
        example=".claude/projects/-Users-«‹name›»-shop",
        prefilter="-(?:users|home)-",
        pattern=r"""(?:(?:^|[\s/\\"'-])-(?:Users|home)|-mnt-c-Users)-([A-Za-z0-9]+)""",
        if_value=_is_person,
    ),
    pattern_rule(
        USER,
        example="/tmp/pytest-of-«‹name›»/pytest-0",
        prefilter="pytest-of-",
        pattern=f"pytest-of-({_NAME})",
        if_value=_is_person,
    ),
    pattern_rule(
        USER,
        example="/run/media/«‹name›»/disk",
        prefilter="/(?:media|scratch)/",
        pattern=rf"""(?:^|[\s"'`=:(]|/run)/(?:media|scratch)/({_ACCOUNT})/""",
        if_value=_is_uncommon,
    ),
    pattern_rule(
        USER,
        example="/var/mail/«‹name›»",
        prefilter="/(?:mail|crontabs|per-user)/|hsperfdata_|:user/",
        pattern=rf"(?:/(?:var/mail|spool/mail|crontabs|per-user)/|hsperfdata_|\d:user/)({_NAME})",
        if_value=_is_uncommon,
    ),
    pattern_rule(
        USER,
        example="ls ~«‹name›»/app",
        prefilter="~[a-z]",
        pattern=r"""(?:^|[\s"'`=:(/])~([a-z][\w.-]*)/|cd ~([a-z]\w*)""",
        if_value=_is_uncommon,
    ),
    pattern_rule(
        USER,
        example="/nfs/users/«‹name›»",
        prefilter="/users/",
        pattern=rf"/(?:nfs|gpfs|lustre|afs\S*)/users/({_NAME})"
        rf"|/users/({_NAME})/(?:\.\w|(?i:library|desktop|documents|downloads))",
        if_value=_is_uncommon,
    ),
    pattern_rule(
        USER,
        example="-rw-r--r-- 1 «‹name›» staff 12 a.py",
        prefilter=r"[r-][w-][xs-][r-][w-][xt-][.+@]? +\d",
        pattern=rf"[r-][w-][xsS-][r-][w-][xtT-][.+@]? +\d+ +({_ACCOUNT}) +(?:({_ACCOUNT}) +)?\d",
        if_value=_is_uncommon,
    ),
    pattern_rule(
        USER,
        example="uid=1000(«‹name›»)",
        prefilter=r"id=\d+\(",
        pattern=rf"\b(?:e?uid=\d+|gid=\d{{4,}})\(({_ACCOUNT})\)",
        if_value=_is_uncommon,
    ),
    pattern_rule(
        USER,
        example="LOGNAME=«‹name›»",
        prefilter=r"\b(?:sudo_user|user|username|logname)=",
        pattern=rf"\b(?:SUDO_USER|USER|USERNAME|LOGNAME)=({_ACCOUNT})",
        if_value=_is_uncommon,
    ),
    pattern_rule(
        USER,
        example="$ whoami⏎«‹name›»",
        prefilter="whoami",
        pattern=rf"whoami\n(?:\S+\\)?({_ACCOUNT})(?:\n|$)",
        if_value=_is_uncommon,
    ),
    pattern_rule(
        USER,
        example="«‹name›» is not in the sudoers file.",
        prefilter=r"sudo[\]\[:e]",
        pattern=rf"\[sudo\] password for ({_ACCOUNT})|({_ACCOUNT}) is not in the sudoers"
        rf"|sudo(?:\[\d+\])?: +({_ACCOUNT}) : ",
        if_value=_is_uncommon,
    ),
    pattern_rule(
        USER,
        example="ssh -v «‹name›»@build",
        prefilter="(?:ssh|scp|sftp|rsync|mosh|copy-id) ",
        pattern=rf"\b(?:ssh|scp|sftp|rsync|mosh|ssh-copy-id) (?:\S+ ){{0,6}}?({_ACCOUNT})@[\w\[]",
        if_value=_is_uncommon,
    ),
    pattern_rule(
        USER,
        example="«‹name›»@build: Permission denied (publickey).",
        prefilter=": permission denied|'s password",
        pattern=rf"({_ACCOUNT})@\S+(?:: Permission denied|'s password)",
        if_value=_is_uncommon,
    ),
    pattern_rule(
        USER,
        example="Accepted publickey for «‹name›» from 10.0.0.2",
        prefilter="(?:publickey|password) for |nvalid user ",
        pattern=rf"(?:(?:Accepted|Failed) \S+ for|nvalid user) ({_ACCOUNT}) from ",
        if_value=_is_uncommon,
    ),
    pattern_rule(
        USER,
        example=r"Login failed for user 'CORP\«‹Name›»'",
        prefilter="for user '",
        pattern=rf"for user '[\w-]+\\+({_NAME})'",
        if_value=_is_uncommon,
    ),
    pattern_rule(
        USER,
        example="Permission to a/b.git denied to «‹name›».",
        prefilter="git denied to",
        pattern=r"\.git denied to ([\w-]+)\.",
        if_value=_is_uncommon,
    ),
    pattern_rule(
        "host",
        example="«‹Name›s-MacBook-Pro».local",
        prefilter="s-(?:macbook|mbp|imac|mac-|air|iphone)",
        pattern=r"(?i)\b[a-z]+s-(?:macbook(?:-pro|-air)?|mbp|imac|mac-(?:mini|studio)|iphone)\b",
    ),
    pattern_rule(
        "name",
        example="Signed-off-by: «‹Name› ‹Name›» <a@example.org>",
        prefilter=r" <[\w.+-]+@| <\[",
        pattern=r'(?m)(?:\b(?:Author|Commit|Committer|Tagger|[\w-]+-[Bb]y|From|To|Cc|Maintainer): +"?'
        rf"""|^(?:author|committer) |(?:--author[= ]|signature from )["'])({_REAL_NAME})"? <(?:[^\s<>]*@|\[REDACTED)""",
        if_value=_is_real_name,
    ),
    pattern_rule(
        "name",
        example='git config user.name "«‹Name› ‹Name›»"',
        prefilter=r"user\.name|r_name=",
        pattern=r"""(?m)(?:user\.name(?: ?= ?| )|GIT_\w+R_NAME=)(?:"([^"\n]+)"|'([^'\n]+)')|^user\.name=(.+)""",
        if_value=_is_real_name,
    ),
    pattern_rule(
        USER,
        example='{"login": "«‹name›»"}',
        prefilter='"login"',
        pattern=f'"login": ?"({_ACCOUNT})"',
        if_value=_is_uncommon,
    ),
    pattern_rule(
        "name",
        example='created_by: "«‹Name› ‹Name›»"',
        prefilter='"login"|ed_by|(?:full|first|last)_?name',
        pattern='(?:"login": ?"[^"]*", ?"name|(?:created|updated)_by|(?i:full|first|last)_?[Nn]ame)'
        r"""["']? ?[:=] ?["']([A-Z][a-z\x80-\xff]+(?: [A-Z][^\s"']+){0,3})["']""",
        if_value=_is_real_name,
    ),
    pattern_rule(
        "name",
        example="Apple Development: «‹Name› ‹Name›» (AB12)",
        prefilter="apple dev|iphone dev",
        pattern=r"(?:Apple Development|iPhone Developer): ([^\n(\[]+) \(",
    ),
    # A line of git blame.
    pattern_rule(
        "name",
        example="1a2b3c4 («‹Name› ‹Name›» 2026-03-14 09:30:00 +0100 12) pass",
        prefilter=r" [+-]\d\d\d\d +\d+\)",
        pattern=r"[0-9a-f]{7} (?:\S+ +)?\(([^\n()]+?) +\d{4}-\d\d-\d\d \S+ [+-]\d{4} +\d+\)",
    ),
    pattern_rule(
        "name",
        example='authors = [{ name = "«‹Name› ‹Name›»", email = "" }]',
        prefilter="email",
        pattern=r"""\bname["']? ?[:=] ?["']([^"'\n]+)["'], ?["']?email""",
        if_value=_is_real_name,
    ),
    pattern_rule(
        "name",
        example="Author: «‹Name› ‹Name›»",
        prefilter="author: ",
        pattern=r"(?m)^Author: +([A-Z][^\s:<\[]+(?: [A-Z][^\s:<\[]+){1,3}) *$",
    ),
]
