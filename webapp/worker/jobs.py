"""What the crawler application does besides running crawlers."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from django.db import Error, connection

from crawlers import FieldmarkError
from webapp.database import releasing_connection
from webapp.services.alerts import alerts, incidents
from webapp.services.archives import turns as archive_turns
from webapp.services.captures import disk, page_assets, retention
from webapp.services.crawlers import edits, removal
from webapp.services.runs import reports
from webapp.services.search import records as search_records
from webapp.services.topics import filing

Job = Callable[[], object]

# Each job with the seconds between its turns. The crawler process runs each in a thread of its own, beginning at
# its start; `crawler --once` runs each once, after the crawlers.
PERIODIC: Sequence[tuple[Job, float]] = (
    (reports.count_finished_runs, 5),
    (retention.remove_expired, 3600),
    (disk.measure_outdated_use, 60),
    (page_assets.keep_new_assets, 5),
    (filing.take_turn, 5),
    (archive_turns.take_turn, 2),
    (search_records.take_turn, 3),
    (edits.carry_on_unfinished, 2),
    (removal.purge_removed_crawlers, 2),
)

logger = logging.getLogger(__name__)


@contextmanager
def around_command(afterwards: Sequence[tuple[Job, float]] = ()) -> Iterator[None]:
    """For commands that run crawlers and end. Refuses on a nearly full disk, and sends alerts in either case."""
    # A killed process may have left an incident that these runs are about to overwrite.
    surviving(incidents.queue_new_alerts)
    if not (is_full := disk.is_full()):
        yield
    for job, _ in afterwards:
        surviving(job)
    surviving(alerts.send_all)
    if is_full:
        raise FieldmarkError(disk.FULL)
    surviving(filing.catch_up)
    if afterwards:
        surviving(archive_turns.catch_up)


@releasing_connection()
def surviving(job: Job) -> None:
    try:
        job()
    except Error as error:
        logger.warning("The database cannot be used just now: %s", error)
        connection.close()
