"""Puts a redesign that could not be repaired to the person."""

from datetime import datetime

from crawlers.digests import content_key
from crawlers.training import TrainingSet
from webapp.models import Crawler
from webapp.services.captures import captures
from webapp.services.runs import repairs, store

# With more of its rows unchanged than this, the source has gained a layout and not changed it.
UNCHANGED_SHARE = 0.25


def to_mark(crawler: Crawler) -> tuple[TrainingSet, datetime] | None:
    """The best try at a repair, and since when it holds. None if the old marks are still of use."""
    document = captures.latest_source(crawler).document
    extractor = store.current_extractor(crawler)
    if not (document.rows or document.page):
        return None
    known = set(crawler.rows.filter(listed=True, cause="").values_list("content_key", flat=True))
    rows = extractor.in_rows(document).rows
    if sum(content_key(row) in known for row in rows) > UNCHANGED_SHARE * max(len(rows), len(known)):
        return None
    return repairs.relearn_list(crawler, extractor, document).training_set, store.redesigned_at(
        crawler, document.fetched_at
    )
