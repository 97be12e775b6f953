"""Decides which of a crawler's rows a change to its marks can affect, and whether their pages must be parsed again.

New marks are tried on every row since the source took on its layout. An answer in Review or a new name is a narrow
edit: it is tried on the rows in Review and on a sample of the others, and on all only if it changes one of those.
The listed rows beyond the sample are left to the next run.
"""

from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import Any

from django.db.models import Max

from crawlers import Extractor
from crawlers.formats.document import WHOLE
from crawlers.training import row_to_data
from crawlers.training.extractors import reads_flattened
from webapp.models import Crawler, SourceRow, Version
from webapp.models.edits import Edit
from webapp.services import versions
from webapp.services.runs import renaming, rereading, store
from webapp.services.runs.changes import Changes
from webapp.services.runs.recutting import Recutter
from webapp.services.runs.rereading import END, GONE, LISTED, OLD, RENAME, RESTORE, SOURCE, UNLIST, WAITING, Work
from webapp.services.versions import NewVersion

# A narrow edit's sample: the listed rows around the one that was answered, and the newest of those that have gone.
SAMPLED_LISTED = 250
SAMPLED_GONE = 50


def whole_work(crawler: Crawler, version: NewVersion, answered: int | None = None) -> Work:
    """Plan to read all rows of the version's layout again, and then the source as it was last fetched."""
    work = _comparison(crawler, version, answered)
    last_stages = [GONE]
    if version.extractor.rules != crawler.version.extractor.rules:
        last_stages.append(OLD)
    if crawler.is_site:
        return _with_stages(crawler, version, work, [LISTED, *last_stages])
    is_feed = not (version.extractor.layout or crawler.version.extractor.layout)
    # A feed's rows are stored with their links only while a field takes one.
    lacks_links = version.extractor.attributes and not crawler.version.extractor.attributes
    is_calm = not (crawler.alarm or crawler.is_suspended) and version.since == crawler.version.since
    work = replace(
        work, overrules_alarm=_overrules_alarm(crawler, version), skips_source=is_feed and is_calm and not lacks_links
    )
    return _with_stages(crawler, version, work, [LISTED, SOURCE, *last_stages])


def narrow_work(crawler: Crawler, version: NewVersion, answered: int | None = None) -> Work | None:
    """Plan to read a sample and the rows in Review, or return None if it is plain already that this will not do."""
    work = _comparison(crawler, version, answered)
    changes_years = len(work.lasting) < len(version.extractor.all_types)
    # A skipped row keeps its rule's sentence, which has the field's name in it.
    changes_rules = version.extractor.rules != crawler.version.extractor.rules
    if crawler.is_suspended or changes_years or changes_rules or (work.recuts_details and not work.names):
        return None
    if version.extractor.attributes != store.current_extractor(crawler).attributes:
        return None
    if work.recuts_rows:
        differing = _compare_with_last_source(crawler, version.extractor)
        if differing is None:
            return None
        work = replace(work, new_cells=differing)
    work = replace(work, sample=sorted(_sample(crawler, answered)), recuts_details=False)
    if len(crawler.order) > SAMPLED_LISTED:
        work = replace(work, needs_run=True)
    return _with_stages(crawler, version, work, [LISTED, GONE, WAITING])


def trusting_work(crawler: Crawler) -> Work:
    """Plan to publish the last source with the marks as they are."""
    return Work([SOURCE, END], last_row=_last_row(), overrules_alarm=True, takes_on_trust=True)


def undoing_work(crawler: Crawler, edit: Edit, earlier: NewVersion | None) -> Work:
    """Plan to take an edit back, however far it has come. `earlier` has the marks before it, if it changed them."""
    done = Work(**edit.work)
    work = Work([])
    stages = [RESTORE]
    if earlier:
        work = _comparison(crawler, earlier, None)
        work = replace(work, names={new: old for old, new in done.names.items()})
        if edit.is_followed_by_run or crawler.is_site:
            # What was stored since has no undo batch, so it is read with the earlier marks.
            work = replace(work, seen_since=edit.made_at.isoformat())
            stages = [LISTED, GONE, RESTORE]
    if not crawler.is_site:
        stages.append(UNLIST)
        if edit.is_followed_by_run or (crawler.last_run_at and crawler.last_run_at > edit.made_at):
            # What that run brought is put back too, and is to be read again.
            work = replace(work, needs_run=True, needs_run_now=True)
    work = _with_stages(crawler, earlier, replace(work, last_row_kept=done.last_row), stages)
    return replace(work, total=work.total + sum(edit.undo_batches.values_list("row_count", flat=True)))


def with_version(crawler: Crawler, version: NewVersion | None, work: Work) -> Crawler:
    """Return a copy of the crawler as it will be when the edit has begun, for working on without writing."""
    edited = copy(crawler)
    if version:
        edited.version = versions.unsaved(version, renaming.renamed(dict(crawler.version.fields), work.names))
        edited.settled = {}
    return edited


def keys_around(crawler: Crawler, key: str) -> list[str]:
    """Return the keys of the listed rows around one, in the list's order. A short list is given whole."""
    middle = 0
    with suppress(ValueError):
        middle = crawler.order.index(key)
    start = max(0, min(middle - SAMPLED_LISTED // 2, len(crawler.order) - SAMPLED_LISTED))
    return list(crawler.order[start : start + SAMPLED_LISTED])


def _comparison(crawler: Crawler, version: NewVersion, answered: int | None) -> Work:
    """Compare the new version with the one in use."""
    old = store.current_extractor(crawler)
    new = version.extractor
    types = new.all_types
    names = {}
    if types.keys() != old.all_types.keys():
        names = renaming.new_names(crawler.version.training_set, version.training_set)
    is_other_layout = version.since != crawler.version.since
    # Later pages and records' own pages take a run, and a page's last copy may have older numbers than it has now.
    has_further_pages = new.next_link or new.detail or crawler.has_months
    needs_run = bool(crawler.is_suspended or version.since or new.layout or has_further_pages)
    last_row = _last_row()
    return Work(
        [],
        last_row=last_row,
        names=names,
        last_to_rename=last_row,
        steady=[name for name in types if _how_read(old, name) == _how_read(new, name)],
        retyped=[name for name in types if _kind_of(old, name) != _kind_of(new, name)],
        lasting=[name for name in types if new.keeps_years_of(old, name)],
        recuts_rows=new.layout is not None and (is_other_layout or _how_cut(old) != _how_cut(new)),
        recuts_details=_how_kept(old.detail) != _how_kept(new.detail) or (is_other_layout and new.detail is not None),
        answered=_answered_rows(crawler, version, answered),
        needs_run=needs_run and not crawler.is_site,
        needs_run_now=version.kind != Version.REVIEWED or crawler.is_suspended,
    )


def _with_stages(crawler: Crawler, version: NewVersion | None, work: Work, stages: list[str]) -> Work:
    """Give the work these stages, after any renaming, and count their rows."""
    since = (version or crawler.version).since
    total = 0
    for stage in stages:
        if stage in (LISTED, GONE, WAITING, OLD):
            total += rereading.rows_of_stage(crawler, since, work, stage).count()
    if work.names:
        stages = [RENAME, *stages]
        total += crawler.records.filter(pk__lte=work.last_to_rename).count()
    return replace(work, stages=[*stages, END], total=total)


def _kind_of(extractor: Extractor, name: str) -> tuple[str | None, bool]:
    """Return a field's type, and whether it is a list."""
    return extractor.all_types.get(name), name in extractor.many


def _how_read(extractor: Extractor, name: str) -> tuple[object, ...]:
    return _kind_of(extractor, name), extractor.language, extractor.settled.get(name), reads_flattened(extractor)


def _how_cut(extractor: Extractor | None) -> tuple[object, ...]:
    """Return all that decides which rows and cells an extractor finds on a page."""
    if extractor is None:
        return ()
    joins_by_title = extractor.has_finished_rows and "title" in extractor.marked_types
    finding = extractor.layout, extractor.has_finished_rows, extractor.takes_status_and_offsets, joins_by_title
    return *finding, extractor.attributes, extractor.page_attributes


def _how_kept(detail: Extractor | None) -> tuple[object, ...]:
    """Return all that decides what is kept of a record's own page."""
    return _how_cut(detail), detail is not None and detail.reads_notices


def _overrules_alarm(crawler: Crawler, version: NewVersion) -> bool:
    """Tell whether the person has marked the source as it is now, so that the old records must not judge the marks."""
    is_same_layout = version.since == crawler.version.since
    if version.kind == Version.RESTORED:
        return is_same_layout and not crawler.is_suspended
    return not is_same_layout or not crawler.is_suspended


def _last_row() -> int:
    """Return the newest row of any crawler, which unlike the crawler's own is found without a search."""
    last: int = SourceRow.objects.aggregate(last=Max("pk", default=0))["last"]
    return last


def _answered_rows(crawler: Crawler, version: NewVersion, answered: int | None) -> list[int]:
    """Find the rows of an earlier layout that have waited for a person, and now have marks of their own."""
    keys = [answered] if answered else []
    if not version.since:
        return keys
    waiting = crawler.rows.filter(fetched_at__lt=version.since, parent=None).exclude(cause="")
    if version.extractor.layout:
        marked_at = [snapshot.fetched_at for snapshot in version.training_set.snapshots]
        rows = list(waiting.filter(fetched_at__in=marked_at).exclude(capture=None))
        recutter = Recutter(version.extractor, recuts_details=False, passed=crawler.rows.none())
        recutter.parse_pages(rows, [], None)
        recutter.recut(rows, Changes())
    else:
        rows = list(waiting)
    return keys + [stored.pk for stored in rows if version.extractor.is_marked(stored.row)]


def _compare_with_last_source(crawler: Crawler, new: Extractor) -> dict[str, dict[str, Any] | None] | None:
    """Cut the last source with a new layout, and return the `new_cells` of the listed rows that come out otherwise.

    Return None if the layout finds a further row, or differs on a record that is not waiting for a person.
    """
    source = rereading.last_source(crawler)
    if source is None or source.document.page is None:
        return None
    found = {tuple(row.parts.items()): row for row in new.in_rows(source.document).rows}
    listed_data = store.rows_of_source(crawler).filter(listed=True).values_list("pk", "data")
    listed = {pk: tuple(map(tuple, data["parts"])) for pk, data in listed_data}
    # By its whole text.
    cut_otherwise = {found[parts].parts.get(WHOLE): found[parts] for parts in found.keys() - set(listed.values())}
    new_cells: dict[str, dict[str, Any] | None] = {}
    for stored in store.stored_rows(crawler).filter(pk__in=[pk for pk, parts in listed.items() if parts not in found]):
        text = stored.row.parts.get(WHOLE, "")
        is_on_later_page = (new.next_link or crawler.has_months) and text not in source.searched_text
        if is_on_later_page or rereading.is_left_out(stored):
            continue
        if not stored.cause:
            return None
        row = cut_otherwise.pop(text, None)
        new_cells[stored.key] = None
        if row:
            # It keeps the place that it has in its own capture.
            new_cells[stored.key] = row_to_data(replace(row, place=stored.row.place), is_dated=False)
    if cut_otherwise:
        return None
    return new_cells


def _sample(crawler: Crawler, answered: int | None) -> set[int]:
    row = crawler.rows.filter(pk=answered or 0).only("crawler", "key", "content_key").first()
    keys = crawler.rows.filter(parent=None).values_list("pk", flat=True)
    sample = set(keys.filter(key__in=keys_around(crawler, row.key if row else "")))
    # A site has no order, and a list's order lacks the rows of pages that were not reached.
    if len(sample) < SAMPLED_LISTED:
        sample.update(keys.filter(listed=True).order_by("-pk")[:SAMPLED_LISTED])
    sample.update(keys.filter(listed=False).order_by("-first_seen")[:SAMPLED_GONE])
    if row:
        sample.add(row.pk)
        sample.update(keys.filter(content_key=row.content_key)[:SAMPLED_GONE])
    return sample
