"""Most prompts ask nothing of Borg. This settles those with the fewest imports, as the user is waiting."""

from borg.config import home_folder
from borg.service.capture.pasted import may_hold_error
from borg.store import tallies


def settle(conversation: str, text: str) -> bool:
    """False if the prompt needs `turns.on_prompt`. A private conversation has no tally, so its prompts always do."""
    may_ask_privacy = "#pr" in text.lower()
    return not may_ask_privacy and not may_hold_error(text) and tallies.renew(home_folder(), conversation)
