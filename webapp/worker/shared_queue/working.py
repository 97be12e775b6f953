"""The worker's side: it takes jobs, and runs their crawlers as the crawler process would."""

import asyncio
import threading

from django.db import Error
from procrastinate import App

from webapp.models import Crawler
from webapp.worker.dispatcher import GRACE_SECONDS, MOST_SITE_RUNS, Dispatcher
from webapp.worker.shared_queue.connector import FAILURES, Connector, warn
from webapp.worker.shared_queue.feeding import TASK
from webapp.worker.shared_queue.presence import HEARTBEAT_SECONDS

# Procrastinate gives no notice when a lock comes free, so the next job for a host is found only by asking.
POLL_SECONDS = 0.25
RESTART_SECONDS = 1.0
# A worker that is removed from the register while it sleeps does not enter it again.
FORGOTTEN_AFTER_SECONDS = 7 * 24 * 3600


def work_until(stopped: threading.Event, most_runs: int) -> None:
    app, dispatcher = App(connector=Connector()), Dispatcher()

    @app.task(name=TASK)
    async def run_crawler(crawler_id: int) -> None:
        try:
            run = await asyncio.to_thread(dispatcher.start_if_due, crawler_id)
            if run:
                await asyncio.shield(asyncio.wrap_future(run))
        except Error as error:
            # The crawler is still due, and is queued again.
            warn(error)

    # Sites have a queue and places of their own, because their runs last for hours.
    places = {Crawler.LIST: most_runs, Crawler.SITE: min(most_runs, MOST_SITE_RUNS)}
    try:
        asyncio.run(_work(app, places, stopped))
    finally:
        dispatcher.abandon()


async def _work(app: App, places: dict[str, int], stopped: threading.Event) -> None:
    workers = [asyncio.create_task(_work_off(app, queue, count, stopped)) for queue, count in places.items()]
    while not stopped.is_set() and not any(worker.done() for worker in workers):
        await asyncio.sleep(0.1)
    stopped.set()
    for worker in workers:
        worker.cancel()
    await asyncio.wait(workers)
    for worker in workers:
        if not worker.cancelled():
            worker.result()


async def _work_off(app: App, queue: str, places: int, stopped: threading.Event) -> None:
    """Procrastinate's worker ends when it cannot ask for a job. The runs under way go on in their threads."""
    while not stopped.is_set():
        try:
            await app.run_worker_async(
                queues=[queue],
                concurrency=places,
                delete_jobs="always",
                listen_notify=False,
                fetch_job_polling_interval=POLL_SECONDS,
                update_heartbeat_interval=HEARTBEAT_SECONDS,
                stalled_worker_timeout=FORGOTTEN_AFTER_SECONDS,
                shutdown_graceful_timeout=GRACE_SECONDS,
                install_signal_handlers=False,
            )
        except FAILURES as error:
            warn(error)
            await asyncio.sleep(RESTART_SECONDS)
