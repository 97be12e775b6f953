"""What the crawler application does besides running crawlers."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from django.db import Error, connection

from crawlers import FieldmarkError
from webapp.database import releasing_connection
from webapp.services.alerts import alerts, incidents
from webapp.services.archives import uploads
from webapp.services.captures import disk, page_assets, retention
from webapp.services.collections import updating
from webapp.services.crawlers import edits, removal
from webapp.services.runs import reports
from webapp.services.search import index
from webapp.services.sources import sessions
from webapp.services.studies import studies
from webapp.services.topics import filing, learning, sentence_model

Job = Callable[[], object]


class PeriodicJob(NamedTuple):
    job: Job
    seconds: float


# The crawler process runs each in a thread of its own, beginning at its start.
# `crawler --once` runs each once, after the crawlers.
PERIODIC = (
    PeriodicJob(reports.count_finished_runs, 5),
    PeriodicJob(retention.remove_expired, 3600),
    PeriodicJob(sessions.remove_old_sessions, 3600),
    PeriodicJob(disk.measure_outdated_use, 60),
    PeriodicJob(page_assets.keep_new_assets, 5),
    PeriodicJob(learning.mark_outdated, 15),
    PeriodicJob(filing.learn_stale_topics, 1),
    PeriodicJob(filing.file_new_records, 2),
    PeriodicJob(sentence_model.remove_unused_vectors, 3600),
    PeriodicJob(studies.update_outcomes, 2),
    PeriodicJob(updating.update_collections, 10),
    PeriodicJob(updating.finish_collections, 2),
    PeriodicJob(uploads.import_uploads, 2),
    PeriodicJob(index.index_new_records, 3),
    PeriodicJob(edits.carry_on_unfinished, 2),
    PeriodicJob(removal.purge_removed_crawlers, 2),
)

logger = logging.getLogger(__name__)


@contextmanager
def around_command(afterwards: Sequence[PeriodicJob] = ()) -> Iterator[None]:
    """Wrap a command that runs crawlers and ends. It refuses on a nearly full disk, and sends alerts in either case."""
    # A killed process may have left an incident that these runs are about to overwrite.
    try_job(incidents.queue_new_alerts)
    is_full = disk.is_full()
    if not is_full:
        # A collection can only tell that a source has moved a show if it has seen the show before.
        try_job(updating.catch_up_all)
        yield
    for job, _ in afterwards:
        try_job(job)
    try_job(alerts.send_all)
    if is_full:
        raise FieldmarkError(disk.FULL)
    try_job(studies.catch_up)
    try_job(filing.catch_up)
    try_job(updating.catch_up_all)
    try_job(alerts.send_collected)
    if afterwards:
        try_job(uploads.catch_up)


@releasing_connection()
def try_job(job: Job) -> None:
    """Do a job. If the database fails, it is left to the next time."""
    try:
        job()
    except Error as error:
        logger.warning("The database cannot be used just now: %s", error)
        connection.close()
