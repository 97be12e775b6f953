"""Databases to throw away, for benchmarks that use the application in their own process."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import django
from django.conf import settings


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
        django.setup()
        settings.SECRET_KEY = "only for benchmarks"
        from django.core.management import call_command
        from django.db import connection

        made: set[object] = set()

        def leave() -> None:
            connection.close()
            getattr(connection, "close_pool", list)()

        def use(name: object) -> None:
            leave()
            (data := Path(folder, str(name))).mkdir(exist_ok=True)
            # For the commands that a benchmark starts.
            os.environ.update(
                FIELDMARK_DATA=str(data), FIELDMARK_DATABASE_URL=server.database(f"at_{name}") if server else ""
            )
            connection.settings_dict["NAME"] = f"at_{name}" if server else data / "fieldmark.sqlite3"
            if name not in made:
                made.add(name)
                call_command("migrate", verbosity=0, skip_checks=True)

        stack.callback(leave)
        yield use
