"""What is kept of a record's own page: its cells, and the little of its other text that bears on them."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import replace
from operator import itemgetter

from crawlers.extractor import Extractor
from crawlers.for_each import list_with_notices
from crawlers.formats import Document, Page, Row
from crawlers.formats.attributes import AttributeValue
from crawlers.formats.document import WHOLE
from crawlers.month_headings import cells_with_months
from crawlers.notices.finding import mentions_status
from crawlers.notices.own_pages import notices_about_record
from crawlers.pages.badge_owners import owners_of
from crawlers.pages.badges import find_badges
from crawlers.results import Result
from crawlers.values.context import cell_starts, collect_time_suffixes


def own_page_cells(document: Document, detail: Extractor) -> Row:
    [row] = detail.in_rows(document).rows
    parts = cells_with_months(row, detail.language or document.language)
    beside_times = collect_time_suffixes(row)
    if beside_times:
        parts[WHOLE] = beside_times
    return Row(
        parts,
        fetched_at=document.fetched_at,
        place=row.place,
        doubt=row.doubt,
        moments=row.moments,
        attributes=_attributes_among_cells(row),
        list_with_notices=list_with_notices(row) if detail.reads_notices else "",
        badges=_badges_on(document.page, detail),
    )


def _badges_on(page: Page | None, detail: Extractor) -> tuple[tuple[str, str], ...]:
    if not (detail.reads_notices and detail.layout and page and mentions_status(page.text)):
        return ()
    [found] = detail.layout.find(page)
    texts = {badge: page.text_of(badge) for badge in find_badges(page, found.element)}
    return owners_of(page, found, texts, is_own_page=True)


def extract_own_page(document: Document, detail: Extractor) -> Result:
    """Give the records of an own page by itself. As in a run, rules see only what is kept of it."""
    cells = own_page_cells(document, detail)
    result = detail.read(replace(document, rows=[cells], page=None))
    bare = Row({WHOLE: ""}, place=cells.place)
    records = [replace(record, notices=notices_about_record(cells)) for record in result.records]
    result = replace(result, records=records, rows=[bare])
    rules = detail.rules_for(document, result)
    return rules.apply(replace(detail, detail=detail).split(result, rules, {0: cells}))


def _attributes_among_cells(row: Row) -> dict[str, AttributeValue]:
    """Give a row's attribute values, with the items of lists placed by its cells instead of by its whole text."""
    cells = sorted(cell_starts(row).items(), key=itemgetter(1))
    offsets_by_cell: dict[str, dict[str, int]] = defaultdict(dict)
    for part, value in row.attributes.items():
        if value.place and cells:
            _, position, _ = value.place
            cell, start = cells[max(0, bisect_right(cells, position, key=itemgetter(1)) - 1)]
            offsets_by_cell[cell][part] = position - start
    values = dict(row.attributes)
    for cell, offsets in offsets_by_cell.items():
        are_links = all(values[part].address for part in offsets)
        within = _within(len(row.parts[cell]), set(offsets.values()), keeps_order=not are_links)
        for part, offset in offsets.items():
            values[part] = replace(values[part], place=(cell, within[offset], within[offset]))
    return values


def _within(length: int, offsets: set[int], keeps_order: bool) -> dict[int, int]:
    """Move the offsets that lie past a cell to its end, lest they count as the start of the next.

    Dates in attributes must keep their order with what stands between them.
    """
    moved = {}
    last = length - 1
    for offset in sorted(offsets, reverse=True):
        moved[offset] = min(offset, last)
        if keeps_order:
            last = moved[offset] - 1
    return moved
