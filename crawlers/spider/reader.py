"""Reads pages in a second process, so that a site which answers at once is fetched and stored meanwhile."""

import logging
from collections.abc import Sequence
from typing import Any

from crawlers.errors import FieldmarkError
from crawlers.helper_process import HelperGone, HelperProcess, serve
from crawlers.sources import Fetched
from crawlers.spider.area import Area
from crawlers.spider.reading import PageContents, read

# The arguments of `read`.
Job = tuple[Fetched, str, Any, bool | None, Area | None]

logger = logging.getLogger(__name__)


def attempt(job: Job) -> PageContents | None:
    try:
        return read(*job)
    except FieldmarkError:
        return None
    except Exception as error:
        # One odd page that trips a library would otherwise head the frontier, and end every run.
        logger.warning("A page could not be read: %r", error)
        return None


class Reader(HelperProcess):
    """Works on one batch at a time."""

    def __init__(self) -> None:
        super().__init__(__name__)
        self._jobs: Sequence[Job] = ()

    def swap(self, jobs: Sequence[Job]) -> list[PageContents | None]:
        """Hands over a batch, and gives the readings of the one before. If the process has died, they are made here."""
        earlier, self._jobs = self._jobs, jobs
        try:
            readings: list[PageContents | None] = self.receive() if earlier else []
        except HelperGone:
            readings = list(map(attempt, earlier))
        if jobs:
            self.send(jobs)
        return readings


if __name__ == "__main__":
    serve(lambda jobs: list(map(attempt, jobs)))
