"""Puts a draft on top of the versions that came after it was begun, and tells the person what became of their marks."""

from dataclasses import dataclass
from datetime import datetime

from crawlers.patterns.marks import quote
from crawlers.repair import merging
from crawlers.training import TrainingSet
from webapp.models import Crawler, Draft

NAMED_MARKS = 20


@dataclass(frozen=True, slots=True)
class Rebased:
    training_set: TrainingSet
    since: datetime | None
    notice: str = ""


def rebased(draft: Draft, crawler: Crawler, current: TrainingSet) -> Rebased:
    """`current` is the training set of the version in use."""
    version, mine = crawler.version, draft.training_set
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


def onto_redesign(draft: Draft, crawler: Crawler, training_set: TrainingSet, since: datetime) -> Rebased:
    """`training_set` is the best try at a repair that the crawler could not make by itself."""
    merged = merging.carry_over(
        crawler.version.training_set, draft.training_set, training_set, training_set, crawler.zone_name
    )
    return _carried_over(merged, since, "You began these marks before the source changed its layout.")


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
