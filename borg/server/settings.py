"""What an operator decides, and what each role may do. `borg serve --help` imports this, so it stays light."""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum

from borg.errors import Forbidden
from borg.service.admin.tokens import Role


class Operation(StrEnum):
    LOOKUP = "lookup"
    GET = "get"
    SEARCH = "search"
    RECORD = "record"
    RATE = "rate"
    DELETE = "delete"
    EDIT = "edit"
    RESOLVE = "resolve"
    REVIEW = "review"


WRITES = frozenset(Operation) - {Operation.LOOKUP, Operation.GET, Operation.SEARCH}


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8750
    database: str | None = field(default=None, repr=False)
    allowed_hosts: Collection[str] = ()
    refused: Collection[Operation] = ()
    max_body: int = 4 * 1024 * 1024
    rate_limit: int = 1200  # Requests a minute.
    keep_queries: bool = False

    def allows(self, role: Role, operation: Operation) -> bool:
        return operation not in self.refused and (role is not Role.READ or operation not in WRITES)

    def require(self, role: Role, operation: Operation) -> None:
        if operation in self.refused:
            raise Forbidden(f"this server's operator has switched off the operation '{operation}'")
        if not self.allows(role, operation):
            raise Forbidden(f"the operation '{operation}' needs a token with the role write; this one can only read")
