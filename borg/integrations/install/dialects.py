"""What Borg can edit but a client will not load. Each rule was seen with the real client; the others get none."""

import re
from collections.abc import Iterator
from pathlib import Path

from borg.integrations.install import files, jsonc
from borg.text import encoding_of

COMMENT, COMMA, BOM, UTF16, LEGACY = "comments", "trailing commas", "byte order mark", "UTF-16", "not UTF-8"
# By client and the file's name, where "" stands for its other files.
_REFUSED: dict[str, dict[str, tuple[str, ...]]] = {
    "claude-code": {
        "settings.json": (COMMENT, COMMA),
        "settings.local.json": (COMMENT, COMMA),
        "": (COMMENT, COMMA, UTF16),
    },
    "codex": {"config.toml": (UTF16, LEGACY), "": (COMMENT, COMMA, BOM, UTF16, LEGACY)},
    "gemini": {"": (COMMA, BOM, UTF16)},
}
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|//[^\r\n]*|/\*.*?\*/|,', re.DOTALL)


def why_refused(client: str, path: Path, data: bytes) -> str:
    """Why the client would load nothing from this file and what to do about it, or ""."""
    rules = _REFUSED.get(client, {})
    refused = rules.get(path.name, rules.get("", ()))
    remedies = dict(_nonstandard_parts(data)) if refused else {}
    advice = "; ".join(remedies[kind] for kind in refused if kind in remedies)
    return advice and f"{advice}, or {client} will not load the file"


def _nonstandard_parts(data: bytes) -> Iterator[tuple[str, str]]:
    text = files.decode(data)
    encoding = encoding_of(data)
    if encoding.startswith(("utf-16", "utf-32")):
        yield UTF16, "save it as UTF-8, not UTF-16"
    elif encoding == "utf-8-sig":
        yield BOM, "save it as UTF-8 without a byte order mark"
    if re.search("[\udc80-\udcff]", text):
        yield LEGACY, "save it as UTF-8"
    seen = set()
    for token in _TOKEN.finditer(text):
        is_trailing = token[0] == "," and text.startswith(("]", "}"), jsonc.skip_blank(text, token.end()))
        kind = COMMA if is_trailing else COMMENT if token[0][0] == "/" else ""
        if kind and kind not in seen:
            seen.add(kind)
            line = text.count("\n", 0, token.start()) + 1
            yield kind, f"remove its {kind} (the first is at line {line})"
