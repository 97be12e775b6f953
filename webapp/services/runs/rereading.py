"""Reads a crawler's stored rows again under new marks."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

from django.db import transaction
from django.db.models import F, Q
from django.utils.timezone import now

from crawlers import Document, Extractor
from crawlers.extractor import Earlier
from crawlers.health import diagnosis
from crawlers.health.diagnosis import mostly_unread
from crawlers.identity.known import DETAIL, UNTRUSTED, Vitals
from webapp.batching import in_key_order
from webapp.models import Crawler, SourceRow, Version
from webapp.models.records import facts_of
from webapp.services import versions
from webapp.services.runs import changes, renaming, store
from webapp.services.runs.changes import Changes
from webapp.services.runs.recutting import Recutter
from webapp.services.runs.store import stored_rows
from webapp.services.versions import NewVersion

Settled = dict[str, dict[str, str]]


@transaction.atomic
def teach(crawler_id: int, new: NewVersion, answered: int | None = None) -> None:
    """Makes it the crawler's next version, and brings its records in line. The row `answered` is read at any age."""
    crawler = Crawler.objects.select_for_update().get(pk=crawler_id)
    old, before = store.current_extractor(crawler), crawler.version
    renaming.rename_stored(crawler, renaming.new_names(before.training_set, new.training_set))
    versions.add(crawler, new)
    # The training set holds what is settled. Review also needs what was found of the fields that raise a question.
    settled: Settled = {}
    for batch, in_question in _reread(crawler, old, new, answered):
        store.write_changes(crawler, batch)
        settled |= in_question
    Crawler.objects.filter(pk=crawler_id).update(settled=settled, **_afterwards(crawler, new))


def run_anew(crawler: Crawler, is_due: bool = True) -> dict[str, object]:
    """The columns that make the next run read the source, whether or not it has changed."""
    columns: dict[str, object] = {"etag": "", "last_modified": "", "digest": ""}
    if is_due and not crawler.paused:
        columns["next_run_at"] = now()
    return columns


def _afterwards(crawler: Crawler, new: NewVersion) -> Mapping[str, object]:
    listed, extractor = crawler.rows.filter(listed=True), new.extractor
    columns: dict[str, object] = {"revision": F("revision") + 1}
    if crawler.is_site:
        return columns
    # Only a run can tell whether the later pages can be read again.
    is_cut_short = extractor.next_link and crawler.short_runs >= diagnosis.SHORT_RUNS_TO_ALARM
    if not (crawler.is_suspended or is_cut_short):
        columns["alarm"] = mostly_unread(
            Vitals(listed.count(), listed.filter(cause__in=["", DETAIL, "value"]).count(), 0)
        )
    # Later pages and records' own pages take a run, and a page's last copy may have older numbers than it has now.
    if crawler.is_suspended or new.since or extractor.layout or extractor.next_link or extractor.detail:
        columns |= run_anew(crawler, is_due=new.kind != Version.REVIEWED or crawler.is_suspended)
    return columns


def _reread(
    crawler: Crawler, old: Extractor, version: NewVersion, answered: int | None = None
) -> Iterator[tuple[Changes, Settled]]:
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
    places = {key: place for place, key in enumerate(crawler.order)}
    lasting = [name for name in types if new.keeps_years_of(old, name)]
    # Missing years follow from the source's order, so the listed rows are read first, and in that order.
    for batch in chain(in_key_order(rows.filter(listed=True)), in_key_order(rows.filter(listed=False))):
        found = Changes()
        left_out = {batch[number].pk for number in recutter.recut(batch, found)}
        batch.sort(key=lambda stored: places.get(stored.key, 0))
        excluded = {number for number, stored in enumerate(batch) if stored.pk in left_out}
        document = Document([stored.row for stored in batch], crawler.source, now(), "", crawler.language or None)
        result = new.extract(document, changes.details_of(batch), _published(batch, lasting))
        new = new.resumed(crawler.zone_name, result.settled)
        result = result.holding(changes.still_misread(batch, result, new))
        records = [record for record in result.records if record.row not in excluded]
        held = [one for one in result.held if one.row not in excluded]
        result = replace(result, records=records, held=held)
        changes.compare(found, batch, result, new, steady, retyped=retyped, link_tokens=crawler.link_tokens)
        yield found, {name: known for name, known in result.settled.items() if name in result.questions}


def _published(batch: list[SourceRow], names: list[str]) -> Earlier:
    published = {}
    for number, stored in enumerate(batch):
        if facts := facts_of(stored):
            published[number] = {facts.text[name]: facts.values[name] for name in names if name in facts.values}
    return published


def _marked_elders(crawler: Crawler, version: NewVersion, answered: int | None) -> list[int]:
    """Rows of an earlier layout that have waited for a person, and now have an answer of their own."""
    waiting = list(SourceRow.objects.filter(crawler=crawler, fetched_at__lt=version.since).exclude(cause=""))
    if version.extractor.layout:
        marked = {copy.fetched_at for copy in version.training_set.snapshots}
        waiting = [stored for stored in waiting if stored.fetched_at in marked]
        Recutter(version.extractor).recut(waiting, Changes())
    return [stored.pk for stored in waiting if version.extractor.is_marked(stored.row)] + [answered or 0]


def _how_read(extractor: Extractor, name: str) -> tuple[object, ...]:
    return extractor.all_types.get(name), extractor.language, extractor.settled.get(name)
