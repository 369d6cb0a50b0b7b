"""Size limits, checked before any work is done."""

from borg.errors import InvalidInput

MAX_LOG_CHARS = 16_000_000
MAX_NOTE_CHARS = 100_000
MAX_DEAD_ENDS = 100
MAX_RESULTS = 5


def check_text(name: str, text: object, limit: int = MAX_NOTE_CHARS, *, required: bool = False) -> None:
    if not isinstance(text, str):
        raise InvalidInput(f"{name} must be text, not {type(text).__name__}")
    if len(text) > limit:
        raise InvalidInput(f"{name} is too long: it has {len(text):,} characters and the limit is {limit:,}")
    if required and not text.strip():
        raise InvalidInput(f"{name} is empty")
