"""Leaves what is due to the workers, for as long as there are any."""

import logging

from webapp.worker.shared_queue import presence

TO_WORKERS = "Workers run the crawlers now."
NO_WORKERS = "No worker is running, so this process runs the crawlers."
NO_EXTRA = f"This process runs the crawlers itself; to leave them to the workers, {presence.INSTALL} here."

logger = logging.getLogger(__name__)


class Handover:
    def __init__(self) -> None:
        self._state = NO_WORKERS

    def pass_on_due(self) -> bool:
        """False if the caller has to run the crawlers itself."""
        if not presence.has_schema():
            return False
        state = NO_WORKERS if not presence.has_workers() else TO_WORKERS if presence.is_installed() else NO_EXTRA
        if state != self._state:
            logger.info(state)
            self._state = state
        if state == TO_WORKERS:
            from webapp.worker.shared_queue import feeding

            feeding.take_turn()
        elif state == NO_WORKERS:
            presence.drop_jobs()
        return state == TO_WORKERS
