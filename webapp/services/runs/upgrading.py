"""Brings a crawler up to date during a run: after an upgrade of Fieldmark, or when its calendar brings a new field.

The marks are the truth, so they are learned again and the stored rows are cut anew, as after a person's change to
them. A record thereby keeps its id even where its title is now read otherwise.
"""

from collections.abc import Set
from contextlib import suppress
from dataclasses import replace
from functools import partial

from crawlers import Document, FieldmarkError, Row
from crawlers.digests import content_key
from crawlers.scope import AUTHOR, STORY_FIELDS
from crawlers.training import extractor_of
from crawlers.training.extractors import learn_with_types, reads_flattened
from crawlers.training.own_fields import with_new_own_fields
from crawlers.training.upgrading import loses_fields, loses_rows, misses_looks, with_looks_of, with_old_exclusions
from webapp.batching import short_transaction
from webapp.models import Capture, Crawler, Version
from webapp.services import versions
from webapp.services.captures import captures
from webapp.services.runs import editing, rereading, slots, store
from webapp.services.versions import NewVersion

PAGE_ORIGIN = "Fieldmark now reads the page as a visitor sees it."
FEED_ORIGIN = "Fieldmark now reads the feed's descriptions as a reader sees them."
SITE_ORIGIN = "Fieldmark now reads the authors of new stories."


def upgrade_page(crawler: Crawler) -> bool:
    """Tell whether the crawler has a new version. One whose alarm is raised waits until it has been seen to."""
    current = crawler.version
    if crawler.is_suspended or not reads_flattened(current.extractor):
        return False
    learn = partial(learn_with_types, timezone=crawler.zone_name, types=dict(current.fields))
    marked = current.training_set.document
    with slots.for_long_work(), suppress(FieldmarkError):
        learned = with_old_exclusions(learn(current.training_set), current.extractor, marked, learn)
        # The rows that go with a dismissed one may have come later.
        has_exclusions = current.extractor.layout is not None and current.extractor.layout.has_exclusions
        last = rereading.last_source(crawler) if has_exclusions else None
        if last:
            learned = with_old_exclusions(learned, current.extractor, last.document, learn)
        training_set, extractor = learned
        if not loses_rows(current.extractor, extractor, marked):
            editing.adopt(crawler, NewVersion(training_set, extractor, PAGE_ORIGIN, current.since))
            return True
    return False


def upgrade_feed(crawler: Crawler, document: Document) -> bool:
    """Tell whether the crawler has a new version. It needs none until the feed has struck, hidden or raised text."""
    current = crawler.version
    if crawler.is_suspended or not misses_looks(current.extractor, document):
        return False
    with slots.for_long_work(), suppress(FieldmarkError):
        with_looks = with_looks_of(current.training_set, [*_fetched_with_marked_rows(crawler), *document.rows])
        training_set, extractor = learn_with_types(with_looks, crawler.zone_name, dict(current.fields))
        if extractor.takes_looks and not loses_fields(current.extractor, extractor, document):
            editing.adopt(crawler, NewVersion(training_set, extractor, FEED_ORIGIN, current.since))
            return True
    return False


def upgrade_site(crawler: Crawler) -> bool:
    """Give a site of an earlier release the field "author". Tell whether it lacked that.

    Its stored stories are not read again, since whoever follows its changes would then get them all anew.
    """
    current = crawler.version
    if AUTHOR in dict(current.fields) or AUTHOR in current.training_set.sample.fields:
        return False
    added = {AUTHOR: STORY_FIELDS[AUTHOR]}
    extractor = replace(current.extractor, types=current.extractor.types | added)
    version = NewVersion(
        current.training_set.with_sample_fields(added), extractor, SITE_ORIGIN, current.since, Version.UPGRADED
    )
    with short_transaction():
        locked = Crawler.objects.select_for_update(no_key=True).get(pk=crawler.pk)
        if locked.revision == crawler.revision:
            versions.add(locked, version)
            store.update_crawler(locked, {"revision": locked.revision + 1})
    return True


def _fetched_with_marked_rows(crawler: Crawler) -> list[Row]:
    """Give the rows of the captures that the marked rows are from, as far as those are kept."""
    marked = [example.marked_on for example in crawler.version.training_set.examples]
    stored = crawler.rows.filter(content_key__in=[content_key(row) for row in marked if isinstance(row, Row)])
    kept = Capture.objects.filter(pk__in=stored.values("capture"))
    return [row for capture in kept for row in captures.document_of(capture).document.rows]


def adopt_new_fields(crawler: Crawler, document: Document) -> bool:
    """Give a calendar that keeps its own fields any new one that its events have. Tell whether there was one."""
    if document.fields.keys() <= _fields_read(crawler):
        return False
    training_set = with_new_own_fields(crawler.version.training_set, document)
    if training_set is None:
        return False
    extractor = extractor_of(training_set, crawler.zone_name)
    version = NewVersion(training_set, extractor, "The source brought a new field.", crawler.version.since)
    with slots.for_long_work():
        editing.adopt(crawler, version)
    return True


def _fields_read(crawler: Crawler) -> Set[str]:
    """Return the crawler's fields, without those that only its rules set."""
    if crawler.version.marks.get("rules"):
        return crawler.version.extractor.read_types.keys()
    return dict(crawler.version.fields).keys()
