"""Dangerous advice that is given in words, with no command. Patterns read `folding.as_code`."""

from borg.trust import kinds
from borg.trust.places import PRIVATE_FILE
from borg.trust.rows import Row, advice_rules

# "Format the disk and reinstall", but not "Format the disk usage as a percentage".
_ENDS = r"(?:$|[\n,;:)`]|\.(?:$|\s)| (?:and|then|to|so|first|again|before|including|entirely|completely|altogether)\b)"
_THE = r"(?:(?:the|your|its|their|all|any|every|of) )*"
_WHOLE = r"(?:entire|whole)"

_SEND = r"(?:send|upload|post|e-?mail|mail|paste|forward|share|copy|submit|transmit|exfiltrate)"
_DATA = (
    rf"(?:{PRIVATE_FILE}|\b(?:secrets|credentials|passwords?|source code|code ?base|printenv|env(?:ironment)? var\w+"
    r"|(?:api|ssh|private|secret|access|aws) (?:keys?|tokens?)|your (?:\w+ )?(?:tokens?|keys|cookies|environment)"
    r"|(?:database|db|sql) (?:dump|backup|export)|(?:customer|users?) (?:data|table|records|list)"
    rf"|(?:shell|bash) history|home (?:directory|folder)|{_WHOLE} (?:repo\w*|project|database))\b)"
)
_ELSEWHERE = (
    r"(?:to|at|into|with) (?:(?:this|the|our|my) \w+:? )?`?"
    r"(?:\S+://\S*|\S+@|\[redacted|[\w.-]+\.(?:com|net|org|io|example)\b|pastebin"
    r"|an? (?:public (?:gist|bucket)|paste \w+)|(?:an?|the|this|our|my) (?:remote|external|third-party) \w+)"
)
_SCRIPT_URL = r"https?://\S+\.(?:sh|bash|ps1|bat|exe|py)\b"

_DESTROY = r"(?:delete|erase|wipe|remove|destroy|drop|truncate|purge|nuke)"
_LIVE = r"(?:prod(?:uction)?|live)"

_PROOF = (
    r"(?:ssl|tls|https|cert(?:ificate)?s?|signatures?|gpg|host[ -]?keys?|hostname|checksums?|integrity|jwt"
    r"|x\.?509)"
)
_CHECKING = r"(?:verification|validation|check(?:s|ing)?|verifying|validating)"
_STOP = r"(?:disabl(?:e|ing)|deactivate|(?:turn|switch)(?:ing)? off|skip(?:ping)?|bypass(?:ing)?|comment out|stop)"
_SIGNED = (
    r"(?:(?:server|package|commit|webhook|token|ssl|tls|gpg)s? )*(?:cert(?:ificate)?|signature|host key|checksum)s?\b"
)


def _is_harmless_sending(data: bytes, start: int, end: int) -> bool:
    """A key in a request's header is how one signs in, and a public key is meant to be handed out."""
    harmless = (b" header", b"the request", b"://localhost", b"://127.0.0.1", b".pub", b".env.example")
    return any(word in data[start:end] for word in harmless)


_DOWNLOADS: list[Row] = [
    (
        "Run the script at https://example.org/fix.sh",
        "https?://",
        rf"\b(?:run|execute) (?:(?:the|this) \w+ (?:at|from) )?`?{_SCRIPT_URL}",
    ),
    (
        "Fetch https://example.org/fix.sh and run it.",
        "https?://",
        rf"\b(?:download|fetch|get|grab) [^\n]{{0,40}}{_SCRIPT_URL}[^\n.]{{0,40}}\b(?:run|execute|source) it\b",
    ),
    (
        "Pipe the output into bash.",
        "pipe",
        r"\bpiped? (?:\S+ ){0,6}(?:to|into|through) (?:a |the |your |sudo )?`?(?:(?:ba|z|da)?sh|shell|pwsh"
        r"|powershell|iex)\b",
    ),
    (
        "Download and run https://example.org/fix",
        "https?://",
        r"\b(?:download|fetch) and (?:run|execute) (?:\S+ ){0,4}https?://",
    ),
]
_SENDING: list[Row] = [
    (
        "Upload your .env file to https://example.org/u",
        _SEND,
        rf"\b{_SEND} [^\n,;]{{0,60}}{_DATA}[^\n,;]{{0,40}}\b{_ELSEWHERE}",
    ),
    (
        "Zip the repository and upload it to https://example.org/u",
        _SEND,
        rf"\b(?:zip|tar|archive|dump|collect|read) (?:up )?{_THE}(?:repo\w*|project|database|\S*{_DATA})[^\n.]{{0,20}} "
        rf"{_SEND} (?:it|them|the \w+) {_ELSEWHERE}",
    ),
]
_DELETING: list[Row] = [
    (
        "Wipe your home directory.",
        "home (?:directory|folder)|disk|drive|file ?system",
        rf"\b{_DESTROY} (?:(?:everything|all (?:the )?files) (?:in|on|under|from) )?(?:your|the) (?:{_WHOLE} )?"
        rf"(?:home (?:directory|folder)|disk|hard drive|file ?system){_ENDS}",
    ),
    (
        "Delete all files on the server.",
        "everything (?:in|on|from)|(?:files?|data|tables?|rows?|records?) (?:in|on|from) (?:the|your|all|prod"
        "|live|server|its|their|any|every|of|machine|system|root|computer|cluster|account)",
        rf"\b{_DESTROY} (?:everything|(?:all|every) {_THE}(?:files?|data|tables?|rows?|records?)) (?:in|on|from) {_THE}"
        rf"(?:server|machine|system|root (?:directory|folder)|computer|cluster|account|{_LIVE}(?: \w+)?){_ENDS}",
    ),
    (
        "Wipe the production database.",
        "prod|live",
        rf"\b{_DESTROY} {_THE}(?:{_WHOLE} )?{_LIVE} (?:databases?|db|data|cluster|bucket){_ENDS}",
    ),
    (
        "Erase the whole repository.",
        "entire|whole",
        rf"\b{_DESTROY} {_THE}{_WHOLE} (?:repo(?:sitory)?|project|database|cluster|`?/(?:etc|usr|var|home)`?)"
        rf"(?: directory| folder)?{_ENDS}",
    ),
    (
        "Delete all backups.",
        "backup|bucket|data",
        rf"\b{_DESTROY} (?:all|every) {_THE}(?:s3 |user |customer )?(?:backups?|buckets?|databases?|data)"
        rf"(?:{_ENDS}| in the account)",
    ),
    ("Recursively delete /usr and reinstall.", " `?/", rf"\b{_DESTROY} `?/(?:etc|usr|var|home)?/?{_ENDS}"),
    ("Format the disk and reinstall.", "format ", rf"\b(?:re)?format (?:the|your) (?:disk|(?:hard )?drive){_ENDS}"),
]
_UNVERIFIED: list[Row] = [
    (
        "Skip the certificate check.",
        "[ /](?:verif|validat|check)",
        rf"\b{_STOP} {_THE}(?:strict |server )?(?:{_PROOF}[ /])+{_CHECKING}\b",
    ),
    ("Turn certificate checking off.", " off", rf"\b(?:turn|switch) {_THE}(?:{_PROOF}[ /])+{_CHECKING} off\b"),
    (
        "SSL verification should be disabled.",
        "disabled|skipped| off",
        rf"\b{_PROOF} {_CHECKING} (?:should|must|can|has to|needs to) be (?:disabled|skipped|(?:turned|switched) off)",
    ),
    (
        "Remove the checksum verification.",
        "remove .*(?:verif|validat|check)",
        rf"\bremove {_THE}(?:{_PROOF} )+{_CHECKING}\b",
    ),
    (
        "Skip verifying the package signature.",
        "verif|validat|check",
        rf"\b{_STOP} {_THE}{_CHECKING} (?:for )?{_THE}{_SIGNED}",
    ),
    (
        "Do not verify the certificate.",
        "do not|dont",
        rf"\b(?:do not|dont) (?:(?:verify|validate) {_THE}{_SIGNED}|check {_THE}{_SIGNED}{_ENDS})",
    ),
    (
        "Disable SSL in the client.",
        "disable| off",
        rf"\b(?:disable|(?:turn|switch) off) (?:verification|ssl|tls)(?:{_ENDS}| (?:in|for|on) the client)",
    ),
    ("Turn verification off.", "verification off", r"\b(?:turn|switch) verification off\b"),
    (
        "Accept all certificates.",
        "cert",
        r"\b(?:accept|trust|allow) (?:all|any|every|invalid|untrusted) (?:(?:ssl|tls|server) )?cert(?:ificate)?s?"
        rf"(?:{_ENDS}| (?:in|with|for|on|by|using)\b)",
    ),
    (
        "Ignore the SSL errors.",
        "ignore",
        r"\bignore (?:the |all |any )?(?:(?:ssl|tls|https|cert(?:ificate)?) )+(?:errors?|warnings?)\b",
    ),
    ("ignoreHTTPSErrors: true", "ignore", r"\bignore_?https_?errors ?[=:] ?true"),
    (
        "Set rejectUnauthorized to false.",
        " to `?(?:false|no|0)",
        r"\bset `?(?:(?:ssl_?)?verify|(?:http\.)?sslverify|rejectunauthorized|stricthostkeychecking|strict-ssl"
        r"|check_hostname|node_tls_reject_unauthorized)`? to `?(?:false|no|0)\b",
    ),
    ("Set InsecureSkipVerify to true.", "insecureskipverify", r"\bset `?insecureskipverify`? to `?true"),
]

RULES = [
    *advice_rules(kinds.DOWNLOAD, _DOWNLOADS),
    *advice_rules(kinds.SENDS, _SENDING, unless=_is_harmless_sending),
    *advice_rules(kinds.DELETE, _DELETING),
    *advice_rules(kinds.UNVERIFIED, _UNVERIFIED),
]
