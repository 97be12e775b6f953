"""Databases to throw away, for benchmarks that use the application in their own process."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import django


@contextmanager
def databases() -> Iterator[Callable[[object], None]]:
    """Gives a function that switches to the database of a name. `--postgresql` puts them on a server of their own."""
    with ExitStack() as stack:
        folder, server = stack.enter_context(tempfile.TemporaryDirectory()), None
        os.environ.pop("FIELDMARK_DATABASE_URL", None)
        if "--postgresql" in sys.argv:
            from tests.support.postgresql import PostgreSQL

            server = stack.enter_context(PostgreSQL())
            os.environ["FIELDMARK_DATABASE_URL"] = server.database()
        os.environ.update(FIELDMARK_DATA=folder, FIELDMARK_PROCESSES="1", DJANGO_SETTINGS_MODULE="webapp.settings")
        Path(folder, "secret-key").write_text("only for benchmarks")
        django.setup()
        from django.core.management import call_command
        from django.db import connection

        made: set[object] = set()

        def leave() -> None:
            connection.close()
            getattr(connection, "close_pool", list)()

        def use(name: object) -> None:
            leave()
            if server:
                server.database(f"scratch_{name}")
            connection.settings_dict["NAME"] = f"scratch_{name}" if server else Path(folder, f"{name}.sqlite3")
            if name not in made:
                made.add(name)
                call_command("migrate", verbosity=0, skip_checks=True)

        stack.callback(leave)
        yield use
