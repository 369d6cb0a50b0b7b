"""The faults that Borg reports to its users. Every door shows their message, and never a traceback."""


class BorgError(Exception):
    """A fault whose message names the cause."""


class InvalidInput(BorgError, ValueError):
    """An argument, record or file that Borg cannot accept."""


class Changed(InvalidInput):
    """An action names text that is no longer what is stored."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"nothing was done, as {cause}; read it again")


class NotFound(BorgError, LookupError):
    """No trace or lookup has the given id."""


class StorageError(BorgError):
    """The home folder or its database cannot be used."""


class DamagedStore(StorageError):
    """The database file is corrupt."""


class UpgradeNeeded(StorageError):
    """The database has an earlier release's schema, and the caller cannot wait for it to be migrated."""

    def __init__(self, database: str) -> None:
        super().__init__(f"{database} is from an earlier release, and is being upgraded in the background")


class Forbidden(BorgError):
    """On a team server, the caller's role or the operator does not allow this."""


def install_advice(extras: str) -> str:
    """How to add optional dependencies. Borg is not on PyPI, so the advice must not install it by name."""
    return f"install Borg with [{extras}]. In its clone: uv tool install '.[{extras}]', or the same with pip or pipx"
