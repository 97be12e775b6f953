"""What a command does before it uses the server."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import OperationalError, connection

from crawlers.errors import FieldmarkError
from webapp.postgresql import turns

_ADVICE = "check FIELDMARK_DATABASE_URL"


@contextmanager
def alone() -> Iterator[None]:
    """Refuses a database that will not do, and keeps other machines from setting it up meanwhile."""
    try:
        cursor = connection.cursor()
    except OperationalError as error:
        raise FieldmarkError(_why_not(str(error))) from None
    # The open cursor keeps this connection, and with it the lock.
    with cursor:
        cursor.execute("SELECT current_setting('server_encoding'), has_schema_privilege(current_schema(), 'CREATE')")
        _require_fit(*cursor.fetchone())
        cursor.execute("SELECT pg_advisory_lock(%s)", [turns.MIGRATING])
        try:
            yield
        finally:
            connection.close()


def _require_fit(encoding: str, may_create: bool | None) -> None:
    name = connection.settings_dict["NAME"]
    if encoding != "UTF8":
        raise FieldmarkError(
            f"The database “{name}” has the encoding {encoding}, which cannot hold all text; "
            "make one with `createdb --encoding UTF8 --template template0`."
        )
    if not may_create:
        raise FieldmarkError(f"This user may not make tables in the database “{name}”; make the user its owner.")


def _why_not(message: str) -> str:
    """A failure to connect has no error code. The driver's words, which never hold the password, stand in for one."""
    given = connection.settings_dict
    server = f"The PostgreSQL server at {given['HOST'] or 'the local socket'}, port {given['PORT'] or 5432},"
    cause = " ".join(message.partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:").split())
    if "password" in cause:
        return f"{server} does not accept the name “{given['USER']}” with this password; {_ADVICE}."
    if cause.startswith("database") and cause.endswith("does not exist"):
        return f"{server} has no database “{given['NAME']}”; make it with `createdb`, or {_ADVICE}."
    return f"{server} cannot be reached ({cause}); see that it is running, and {_ADVICE}."
