"""Asks about events that have vanished before their day."""

from crawlers import Document, Extractor
from crawlers.health.days import last_day
from crawlers.health.facts import Facts
from webapp.models import Crawler, SourceRow
from webapp.models.records import CANCELLED
from webapp.services.running.changes import Changes, record_of

REASON = "It is still to come, but has vanished from the middle of the source."


def ask(crawler: Crawler, leaving: list[SourceRow], extractor: Extractor, document: Document, changes: Changes) -> None:
    """Rows at either end of a list drop off it in the ordinary way."""
    keys = {stored.key for stored in leaving}
    staying = [place for place, key in enumerate(crawler.order) if key not in keys]
    middle = set(crawler.order[staying[0] : staying[-1]]) if staying else set()
    for stored in leaving:
        record = record_of(stored)
        if record and not record.withdrawn and stored.key in middle:
            day = last_day(Facts(*record.published), extractor.all_types)
            if day and day > crawler.day_of(document.fetched_at):
                changes.hold(stored, CANCELLED, REASON)
