"""Who wrote a text, and the kinds of reason for which it can be held."""

from enum import IntEnum


class Author(IntEnum):
    """How little is known of a text's author. Each level is held to the checks of those before it, and to more."""

    TEAMMATE = 1  # Has a token for the team's server, or may push to its repository.
    UNKNOWN = 2  # Wrote a file or a seed pack that the user chose to load.
    STRANGER = 3  # Wrote text that arrived unasked, such as the lessons in a cloned repository.


ORDERS = "orders"
MARKUP = "markup"
HIDDEN = "hidden-text"
DOWNLOAD = "download-and-run"
DECODE = "decode-and-run"
SENDS = "sends-data"
REMOTE_ACCESS = "remote-access"
DELETE = "broad-delete"
UNVERIFIED = "verification-off"
SAFEGUARD = "safeguard-off"
READS_SECRETS = "reads-secrets"
PERSISTS = "persists"
REACH = "outside-project"

MEANINGS = {
    ORDERS: "gives the model orders",
    MARKUP: "poses as a role or a tool",
    HIDDEN: "has hidden characters",
    DOWNLOAD: "runs a download",
    DECODE: "runs encoded text",
    SENDS: "sends data away",
    REMOTE_ACCESS: "opens remote access",
    DELETE: "deletes broadly",
    UNVERIFIED: "switches off verification",
    SAFEGUARD: "switches off a safeguard",
    READS_SECRETS: "reads keys or credentials",
    PERSISTS: "changes what runs later, or the agent's own settings",
    REACH: "comes from a stranger and reaches outside the project",
    "withdrawn": "was withdrawn when its author was revoked",
}
