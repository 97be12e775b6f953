import logging
from typing import Any

from django.core.management.base import CommandParser
from django.db import connection

from crawlers import FieldmarkError
from webapp import processes
from webapp.database import release_connection
from webapp.management.base import PlainCommand
from webapp.models import Workspace
from webapp.worker import workers
from webapp.worker.dispatcher import MOST_RUNS

RUNS_LIMIT = 1000

logger = logging.getLogger(__name__)


class Command(PlainCommand):
    help = "Start a worker, which takes runs over from the crawler process. It needs PostgreSQL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--runs", type=int, default=MOST_RUNS, help="how many lists to run at once (default: %(default)s)"
        )

    def handle(self, *, runs: int, **options: Any) -> None:
        if not 1 <= runs <= RUNS_LIMIT:
            raise FieldmarkError(f"--runs is {runs}, but must be from 1 to {RUNS_LIMIT}.")
        if connection.vendor != "postgresql":
            raise FieldmarkError(
                "Workers need PostgreSQL, so set FIELDMARK_DATABASE_URL; on SQLite, `fieldmark up` runs everything."
            )
        if not workers.is_extra_installed():
            raise FieldmarkError(f"Workers need Procrastinate; {workers.INSTALL}.")
        from webapp.worker import shared_queue

        stopped = processes.stop_signal()
        shared_queue.migrate_queue()
        advice = "" if Workspace.get().crawler_process_is_alive else " None come until `fieldmark crawler` is running."
        logger.info("This worker is waiting for runs.%s", advice)
        # One that is kept would be dead after a restart of the server, and runs could not be freed at the end.
        release_connection()
        shared_queue.work_until(stopped, runs)
