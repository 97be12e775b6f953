"""Reads a crawler's stored rows again under new marks."""

from collections import Counter
from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, replace

from django.db import transaction
from django.db.models import F, Q
from django.utils.timezone import now

from crawlers import Document, Extractor
from crawlers.gathering import Sheet
from crawlers.health.diagnosis import Vitals, mostly_unread
from crawlers.lessons.editing import renamed_fields
from webapp.batching import in_key_order
from webapp.models import Crawler, SourceRow, Version
from webapp.models.records import DETAIL, UNTRUSTED
from webapp.services.keeping import captures
from webapp.services.running import changes, outcomes, storing
from webapp.services.running.changes import Change, Changes
from webapp.services.running.matching import stored_rows
from webapp.services.running.outcomes import Outcome
from webapp.services.upkeep import renaming, versions
from webapp.services.upkeep.recutting import Recutter
from webapp.services.upkeep.versions import NewVersion

SHOWN_OF_A_KIND = 20


@dataclass(slots=True)
class Outlook:
    """What saving would do."""

    counts: Counter[str] = field(default_factory=Counter)
    shown: list[Change] = field(default_factory=list)

    @property
    def is_abridged(self) -> bool:
        return len(self.shown) < self.counts.total()


def preview(crawler: Crawler, new: NewVersion) -> Outlook:
    outlook, resumed = Outlook(), _resumption(crawler, new) if crawler.is_suspended else None
    for batch in [resumed[0].planned.changes] if resumed else _reread(crawler, storing.current_extractor(crawler), new):
        for change in batch.records:
            outlook.counts[change.kind] += 1
            if outlook.counts[change.kind] <= SHOWN_OF_A_KIND:
                outlook.shown.append(change)
    return outlook


@transaction.atomic
def teach(crawler_id: int, new: NewVersion, answered: int | None = None) -> None:
    """Makes it the crawler's next version, and brings its records in line. The row `answered` is read at any age."""
    crawler = Crawler.objects.select_for_update().get(pk=crawler_id)
    old, before, moment = storing.current_extractor(crawler), crawler.version, now()
    renaming.rename_stored(crawler, renamed_fields(before.lesson, new.lesson))
    versions.add(crawler, new)
    for batch in _reread(crawler, old, new, answered):
        crawler.version.released += _released(batch) if answered else []
        changes.write(crawler, batch, moment)
    crawler.version.save(update_fields=["released"])
    Crawler.objects.filter(pk=crawler_id).update(**_afterwards(crawler, new))
    if crawler.is_suspended and (resumed := _resumption(crawler, new, before)):
        outcomes.write(crawler, *resumed)


def _resumption(crawler: Crawler, new: NewVersion, before: Version | None = None) -> tuple[Outcome, Sheet] | None:
    """The document that raised the alarm, under the new marks. None if it still does."""
    first, trial = captures.latest_source(crawler), copy(crawler)
    if new.kind == Version.MARKED and new.since != (before or crawler.version).since:
        # A person has marked the new layout, so it is not for the old records to judge it.
        trial.history = []
    outcome = outcomes.of_stored(trial, new.extractor, first)
    return None if outcome.is_suspended else (outcome, first)


def _released(batch: Changes) -> list[list[object]]:
    published = {change.row.pk: change.before for change in batch.records if change.kind == "changed" and change.before}
    new = {change.row.pk for change in batch.records if change.kind == "new"}
    return [
        [pk, *held, *((published[pk].text, published[pk].values) if pk in published else (None, None))]
        for pk, held in batch.released.items()
        if pk in published or pk in new
    ]


def _afterwards(crawler: Crawler, new: NewVersion) -> Mapping[str, object]:
    listed, extractor = crawler.rows.filter(listed=True), new.extractor
    # The lesson holds what was settled so far.
    columns: dict[str, object] = {"settled": {}, "revision": F("revision") + 1}
    if crawler.is_site:
        return columns
    # Only a run can tell whether the later pages can be read again.
    is_cut_short = extractor.next_link and crawler.short_runs >= outcomes.SHORT_RUNS_TO_ALARM
    if not (crawler.is_suspended or is_cut_short):
        columns["alarm"] = mostly_unread(Vitals(listed.count(), listed.filter(cause__in=["", DETAIL]).count(), 0))
    # Rows that the old marks did not find, later pages and records' own pages all take a run.
    if crawler.is_suspended or new.since or extractor.layout or extractor.next_link or extractor.detail:
        columns |= {"etag": "", "last_modified": "", "digest": ""}
        if not crawler.paused and (new.kind != Version.REVIEWED or crawler.is_suspended):
            columns["next_run_at"] = now()
    return columns


def _reread(crawler: Crawler, old: Extractor, version: NewVersion, answered: int | None = None) -> Iterator[Changes]:
    new, types = version.extractor, version.extractor.all_types
    steady = [name for name in types if _how_read(old, name) == _how_read(new, name)]
    retyped = {name for name in types if old.all_types.get(name) != types[name]}
    rows, recutter = stored_rows(crawler), Recutter(new)
    if version.since:
        rows = rows.filter(Q(fetched_at__gte=version.since) | Q(pk__in=_marked_elders(crawler, version, answered)))
    if new.layout or crawler.is_site:
        # Without its page, which has expired, a row cannot be cut out anew. Its record stays as it is.
        rows = rows.exclude(capture=None)
    if crawler.is_suspended:
        # The next run decides on these, since they may be known records in a new guise.
        rows = rows.exclude(cause=UNTRUSTED, listed=True)
    for batch in in_key_order(rows):
        found = Changes()
        excluded = recutter.recut(batch, found)
        document = Document([stored.row for stored in batch], crawler.source, now(), "", crawler.language or None)
        result = new.extract(document, changes.details_of(batch))
        new = new.resumed(crawler.zone_name, result.settled)
        result = result.holding(changes.still_misread(batch, result, new))
        records = [record for record in result.records if record.row not in excluded]
        held = [one for one in result.held if one.row not in excluded]
        changes.compare(found, batch, replace(result, records=records, held=held), new, steady, retyped=retyped)
        yield found


def _marked_elders(crawler: Crawler, version: NewVersion, answered: int | None) -> list[int]:
    """Rows of an earlier layout that have waited for a person, and now have an answer of their own."""
    waiting = list(SourceRow.objects.filter(crawler=crawler, fetched_at__lt=version.since).exclude(cause=""))
    if version.extractor.layout:
        marked = {copy.fetched_at for copy in version.lesson.copies}
        waiting = [stored for stored in waiting if stored.fetched_at in marked]
        Recutter(version.extractor).recut(waiting, Changes())
    return [stored.pk for stored in waiting if version.extractor.is_marked(stored.row)] + [answered or 0]


def _how_read(extractor: Extractor, name: str) -> tuple[object, ...]:
    return extractor.all_types.get(name), extractor.language, extractor.settled.get(name)
