"""Tells what the user typed from what the client sent in the user's name."""

from borg.capture.fields import content, records, string

# A project's instructions, or Borg's own skill, may well explain #private without anyone having asked for it.
CLIENT_TEXT = ("# AGENTS.md", "<user_instructions>", "<skill>", "<environment_context>", "<session_context>")


def typed_text(message: object) -> str:
    blocks = [string(block, "text") for block in records(message)] or [content(message)]
    return "\n".join(text for text in blocks if text and not text.lstrip().startswith(CLIENT_TEXT))
