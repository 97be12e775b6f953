"""Puts a draft on top of later versions or of a redesigned source, and tells the person what became of their marks."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from crawlers.digests import content_key
from crawlers.formats import UnreadableDocument
from crawlers.patterns.marks import quote
from crawlers.repair import merging
from crawlers.training import TrainingSet
from crawlers.training.training_set import markable_in
from webapp.models import Crawler, Draft
from webapp.services.captures import captures
from webapp.services.runs import repairs, store

NAMED_MARKS = 20
# With more of its rows unchanged than this, the source has gained a layout and not changed it.
UNCHANGED_SHARE = 0.25


@dataclass(frozen=True, slots=True)
class Rebased:
    training_set: TrainingSet
    since: datetime | None
    notice: str = ""


def rebased(draft: Draft, crawler: Crawler, current: TrainingSet) -> Rebased:
    """Put a draft on top of `current`, the training set of the version in use."""
    version = crawler.version
    mine = draft.training_set
    if not draft.history:
        return Rebased(current, version.since)
    base = crawler.versions.get(number=draft.based_on or 1)

    if crawler.is_site or draft.since == version.since:
        merged = merging.merge(base.training_set, mine, current)
        if merged.training_set == mine:
            return Rebased(mine, version.since)
        said = "The crawler has learned more since you began these marks. That has been added to yours."
        return Rebased(merged.training_set, version.since, _with_losses(said, merged.lost))

    if base.since == version.since:
        if crawler.is_suspended:
            # The draft is for a new layout, of which the versions since know nothing.
            return Rebased(mine, draft.since)
        said = "The source is read as usual again, so these are the crawler's own marks and not those for a new layout."
        return Rebased(current, version.since, _with_losses(said, merging.unsaved(current, mine, is_detail=False)))

    first = crawler.versions.filter(number__gt=base.number, since=version.since).earliest("number")
    merged = merging.carry_over(base.training_set, mine, first.training_set, current, crawler.zone_name)
    said = f"The crawler has taken on another layout since you began these marks. {first.origin}"
    return _carried_over(merged, version.since, said)


def try_repair(crawler: Crawler) -> Rebased | None:
    """Give the best try at a repair that the crawler could not make by itself. None if its marks are still of use."""
    document = captures.latest_source(crawler).document
    if not markable_in(document):
        return None
    extractor = store.current_extractor(crawler)
    known = set(crawler.rows.filter(listed=True, cause="", parent=None).values_list("content_key", flat=True))
    rows = []
    with suppress(UnreadableDocument):
        rows = extractor.in_rows(document).rows
    unchanged = sum(content_key(row) in known for row in rows)
    if unchanged > UNCHANGED_SHARE * max(len(rows), len(known)):
        return None
    repair = repairs.relearn_list(crawler, extractor, document)
    return Rebased(repair.training_set, store.redesigned_at(crawler, document.fetched_at))


def onto_redesign(draft: Draft, crawler: Crawler, redesign: Rebased) -> Rebased:
    """Carry a draft's changes over to what `try_repair` gave."""
    repaired = redesign.training_set
    merged = merging.carry_over(crawler.version.training_set, draft.training_set, repaired, repaired, crawler.zone_name)
    return _carried_over(merged, redesign.since, "You began these marks before the source changed its layout.")


def _carried_over(merged: merging.Merged, since: datetime | None, said: str) -> Rebased:
    if not merged.lost:
        said += " Your changes have been carried over to the new layout. Check them before you save."
    return Rebased(merged.training_set, since, _with_losses(said, merged.lost))


def _with_losses(said: str, lost: list[merging.Marked]) -> str:
    if not lost:
        return said
    named = [f"{quote(text)} as {name or 'not a record'}" for name, text in lost[:NAMED_MARKS]]
    if len(lost) > NAMED_MARKS:
        named.append(f"{len(lost) - NAMED_MARKS} more")
    return (
        f"{said} These marks could not be carried over, so mark them again if you still need them: {', '.join(named)}."
    )
