"""Connections to PostgreSQL: those in Django's pool, and the few that hold a lock for a whole session.

Import this module only where PostgreSQL is in use, since the driver is an optional dependency.
"""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, Self

import psycopg
from django.db import connection
from django.db.backends.signals import connection_created
from django.dispatch import receiver
from psycopg.types.string import StrDumperUnknown, TextLoader

from crawlers.errors import FieldmarkError
from webapp.database import AdvisoryLock

MOST_POOLED_CONNECTIONS = 12
# How long a thread waits for a connection, be they all busy or the server restarting.
POOL_TIMEOUT_SECONDS = 30
# The pool doubles its pause after each failure to connect. Giving up early makes it start again with short ones.
RECONNECT_SECONDS = 4

_CLIENT_OPTIONS = {
    "application_name": "fieldmark",
    "connect_timeout": 10,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
}
# The server frees the locks of a machine that has vanished within half a minute, and of one that hangs within one.
_SESSION_SETTINGS = """
    SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = '30s'; SET idle_in_transaction_session_timeout = '1min';
    SET default_transaction_isolation = 'read committed'
"""
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_ADVICE = "check FIELDMARK_DATABASE_URL"


def connection_options() -> dict[str, Any]:
    """Return the OPTIONS of Django's backend."""
    pool = {
        "connection_class": Connection,
        "min_size": 1,
        "max_size": MOST_POOLED_CONNECTIONS,
        "timeout": POOL_TIMEOUT_SECONDS,
        "reconnect_timeout": RECONNECT_SECONDS,
        "reconnect_failed": _reconnect_if_awaited,
    }
    return {**_CLIENT_OPTIONS, "pool": pool}


def storable(text: str) -> str:
    """Replace the characters that PostgreSQL refuses. Dropping them would let a name with a NUL find another."""
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)


class _StorableTextDumper(StrDumperUnknown):
    def dump(self, obj: str) -> bytes:
        return storable(obj).encode()


class Connection(psycopg.Connection[Any]):
    """A connection with Fieldmark's session settings, which accepts whatever text a source may send."""

    @classmethod
    def connect(cls, *args: Any, **kwargs: Any) -> Self:
        opened = super().connect(*args, **kwargs)
        opened.adapters.register_dumper(str, _StorableTextDumper)
        # Model fields decode JSON themselves, so Django does the same for jsonb.
        opened.adapters.register_loader("json", TextLoader)
        opened.execute(_SESSION_SETTINGS)
        return opened


def _reconnect_if_awaited(pool: Any) -> None:
    """Try again for the threads that wait already. The pool itself does so only when another one asks."""
    if pool.get_stats().get("requests_waiting"):
        pool.check()


@receiver(connection_created)
def _replace_if_dropped(connection: Any, **_: Any) -> None:
    """Exchange a pooled connection that the server has closed, as it does when it restarts.

    CONN_HEALTH_CHECKS would cost a round trip at every checkout, and pause twice as long after each dead connection.
    """
    try:
        # The first read takes the server's last message, and the second finds the end.
        connection.connection.pgconn.consume_input()
        connection.connection.pgconn.consume_input()
    except psycopg.OperationalError:
        connection.close()
        connection.connect()


def connect_outside_pool() -> Connection:
    """Open a connection whose session locks end when it is closed. A pooled one would pass them on."""
    return Connection.connect(**connection.get_connection_params(), autocommit=True)


@contextmanager
def migration_lock() -> Iterator[None]:
    """Refuse a database that will not do, and keep other machines from setting it up meanwhile."""
    try:
        # The pool would try again until its timeout, and then not say what went wrong.
        session = connect_outside_pool()
    except psycopg.OperationalError as error:
        raise FieldmarkError(_explain_failure_to_connect(str(error))) from None
    with closing(session):
        _require_fit_database(session)
        session.execute("SELECT pg_advisory_lock(%s)", [AdvisoryLock.MIGRATING.value])
        yield


def _require_fit_database(session: Connection) -> None:
    name = connection.settings_dict["NAME"]
    query = "SELECT current_setting('server_encoding'), has_schema_privilege(current_schema(), 'CREATE')"
    [(encoding, may_create)] = session.execute(query)
    if encoding != "UTF8":
        raise FieldmarkError(
            f"The database “{name}” has the encoding {encoding}, which cannot hold all text; "
            "make one with `createdb --encoding UTF8 --template template0`."
        )
    if not may_create:
        raise FieldmarkError(f"This user may not make tables in the database “{name}”; make the user its owner.")


def _explain_failure_to_connect(message: str) -> str:
    """Go by the driver's words, since such a failure has no error code. They never hold the password."""
    given = connection.settings_dict
    server = f"The PostgreSQL server at {given['HOST'] or 'the local socket'}, port {given['PORT'] or 5432},"
    first_line = message.partition("\n")[0]
    cause = " ".join(first_line.rpartition("failed: ")[2].removeprefix("FATAL:").split())
    if "password" in cause:
        return f"{server} does not accept the name “{given['USER']}” with this password; {_ADVICE}."
    if cause.startswith("database") and cause.endswith("does not exist"):
        return f"{server} has no database “{given['NAME']}”; make it with `createdb`, or {_ADVICE}."
    return f"{server} cannot be reached ({cause}); see that it is running, and {_ADVICE}."
