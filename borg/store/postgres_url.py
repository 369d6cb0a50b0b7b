"""Open a PostgreSQL database from its URL. No message here may quote the URL, which holds a password."""

from borg.errors import InvalidInput, install_advice
from borg.store.database import Database


def open_postgres(url: str, lock_timeout: float, *, may_migrate: bool = True) -> Database:
    if not url.startswith(("postgresql://", "postgres://")):
        raise InvalidInput("the database must be a URL that starts with postgresql://; leave it out to use SQLite")
    try:
        from psycopg import Error
        from psycopg.conninfo import conninfo_to_dict
    except ImportError:
        raise InvalidInput(f"PostgreSQL needs psycopg: {install_advice('team')}") from None
    from borg.store.postgres import PostgresDatabase

    try:
        options = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    except (Error, UnicodeError):
        options = None
    # With a bare @ or / in it, part of the password is read as the host, which connection errors would print.
    if options is None or any("@" in options.get(part, "") for part in ("host", "port", "dbname")):
        raise InvalidInput(
            "the database URL is malformed. Write postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with any @ / ? or % in the password percent-encoded"
        )
    return PostgresDatabase(options, lock_timeout, may_migrate=may_migrate)
