"""Prepares the data folder and the database, runs the command asked for, and turns any failure into a sentence."""

import atexit
import gc
import io
import os
import pkgutil
import sys
from pathlib import Path
from typing import NoReturn

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command, execute_from_command_line, get_commands, load_command_class
from django.db import Error as DatabaseError
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from crawlers.errors import FieldmarkError
from crawlers.version import __version__
from webapp import data_folder, environment
from webapp.database import releasing_connection
from webapp.processes import collect_garbage_seldom

HELP = ("help", "--help", "-h")
WITHOUT_DATA = ("extract", "makemigrations")


def launch(arguments: list[str]) -> None:
    # Processes that this one starts have another working folder.
    os.environ.update(DJANGO_SETTINGS_MODULE="webapp.settings", FIELDMARK_DATA=str(environment.data_folder()))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        _dispatch(arguments or ["help"])
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again while flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except Exception as error:
        if "--traceback" in arguments:
            raise
        _fail(_describe_error(error))


def _dispatch(arguments: list[str]) -> None:
    if arguments[0] in ("version", "--version"):
        print(__version__)
        return
    if arguments[0] in WITHOUT_DATA or any(word in HELP for word in arguments):
        _set_up_django()
        _execute(arguments)
        return
    if arguments[0] == "backup":
        data_folder.require_installation()
    if environment.postgresql():
        _open_postgresql()
        _execute(arguments)
    else:
        data_folder.check_sqlite_features()
        data_folder.make()
        with data_folder.sqlite_in_use():
            with data_folder.prepared_sqlite():
                _set_up_django()
                _migrate()
            _execute(arguments)


def _set_up_django() -> None:
    django.setup()
    # What has been imported lasts as long as the process, so the collector, which `cli` paused, can pass it over.
    collect_garbage_seldom()
    gc.enable()


def _open_postgresql() -> None:
    data_folder.make()
    _set_up_django()
    # The driver is optional, and models cannot be imported before Django is set up.
    from webapp.models.workspace import SharedKey
    from webapp.postgresql import migration_lock

    atexit.register(connection.close_pool)  # type: ignore[attr-defined]
    with migration_lock(), releasing_connection():
        _migrate()
        settings.SECRET_KEY = SharedKey.get()


def _execute(arguments: list[str]) -> None:
    if arguments[0] in HELP and len(arguments) == 1:
        print(_list_commands())
    elif arguments[0] not in (*HELP, *get_commands()):
        _fail(f"There is no command {arguments[0]!r}. Run `fieldmark help` for a list.")
    else:
        execute_from_command_line(["fieldmark", *arguments])


def _migrate() -> None:
    """Bring the tables up to date. Comparing names spares loading every migration at every start."""
    applied = set(MigrationRecorder(connection).applied_migrations())
    shipped: set[tuple[str, str]] = set()
    for app in apps.get_app_configs():
        modules = pkgutil.iter_modules([str(Path(app.path, "migrations"))])
        shipped.update((app.label, module.name) for module in modules)
    if applied - shipped:
        raise FieldmarkError("This database was last used by a newer Fieldmark. Upgrade to open it.")
    if shipped - applied:
        call_command("migrate", verbosity=0)


def _list_commands() -> str:
    names = sorted(name for name, app in get_commands().items() if app == "webapp")
    width = max(map(len, names)) + 2
    lines = [f"  {name:<{width}}{load_command_class('webapp', name).help}" for name in names]
    return "\n".join(["Usage: fieldmark COMMAND [--help]", "", *lines])


def _describe_error(error: Exception) -> str:
    if isinstance(error, FieldmarkError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    cause = " ".join(str(error).split()) or type(error).__name__
    if isinstance(error, DatabaseError):
        return f"The database cannot be used: {cause}."
    return f"Fieldmark stopped on an unexpected error ({cause}); add --traceback for details."


def _fail(sentence: str) -> NoReturn:
    print(sentence, file=sys.stderr)
    sys.exit(1)
