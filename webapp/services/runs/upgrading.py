"""Brings a crawler that an earlier release learned up to date, before its first run after an upgrade.

The marks are the truth, so they are learned again and the stored rows are cut anew, as after a person's change to
them. A record thereby keeps its id even where its title is now read otherwise.
"""

from contextlib import suppress

from crawlers import Extractor, FieldmarkError
from crawlers.training import TrainingSet
from crawlers.training.extractors import learn_with_types, reads_flattened
from webapp.models import Crawler
from webapp.services.runs import editing, slots
from webapp.services.versions import NewVersion

ORIGIN = "Fieldmark now reads the page as a visitor sees it."
# The new patterns must account for this share of the rows that the old ones read on the marked page.
LEAST_SHARE = 0.9


def upgrade_patterns(crawler: Crawler) -> bool:
    """Tell whether the crawler has a new version. One whose alarm is raised waits until it has been seen to."""
    current = crawler.version
    if crawler.is_suspended or not reads_flattened(current.extractor):
        return False
    with slots.for_long_work(), suppress(FieldmarkError):
        training_set, extractor = learn_with_types(current.training_set, crawler.zone_name, dict(current.fields))
        if not _loses_rows(training_set, current.extractor, extractor):
            editing.adopt(crawler, NewVersion(training_set, extractor, ORIGIN, current.since))
            return True
    return False


def _loses_rows(training_set: TrainingSet, old: Extractor, new: Extractor) -> bool:
    before = old.extract(training_set.document)
    after = new.extract(training_set.document)
    return len(after.records) + len(after.left_out) < LEAST_SHARE * len(before.records)
