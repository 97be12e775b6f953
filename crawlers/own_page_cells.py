"""What is kept of a record's own page: its cells, and the little of its other text that bears on them."""

from dataclasses import replace

from crawlers.extractor import Extractor
from crawlers.for_each import attributes_among_cells, list_with_notices
from crawlers.formats import Document, Row
from crawlers.formats.document import WHOLE
from crawlers.month_headings import cells_with_months
from crawlers.notices.finding import mentions_status
from crawlers.notices.own_pages import BADGES, badges_as_text, notices_about_record
from crawlers.pages.own_badges import own_badges
from crawlers.results import Result
from crawlers.values.context import collect_time_suffixes


def own_page_cells(document: Document, detail: Extractor) -> Row:
    [row] = detail.in_rows(document).rows
    parts = cells_with_months(row, detail.language or document.language)
    beside_times = collect_time_suffixes(row)
    if beside_times:
        parts[WHOLE] = beside_times
    page = document.page
    if detail.reads_notices and detail.layout and page and mentions_status(page.text):
        [found] = detail.layout.find(page)
        badges = own_badges(page, found)
        if badges:
            parts[BADGES] = badges_as_text(badges)
    return Row(
        parts,
        fetched_at=document.fetched_at,
        place=row.place,
        doubt=row.doubt,
        moments=row.moments,
        attributes=attributes_among_cells(row),
        list_with_notices=list_with_notices(row) if detail.reads_notices else "",
    )


def extract_own_page(document: Document, detail: Extractor) -> Result:
    """Give the records of an own page by itself. As in a run, rules see only what is kept of it."""
    cells = own_page_cells(document, detail)
    result = detail.read(replace(document, rows=[cells], page=None))
    bare = Row({WHOLE: ""}, place=cells.place)
    records = [replace(record, notices=notices_about_record(cells)) for record in result.records]
    result = replace(result, records=records, rows=[bare])
    rules = detail.rules_for(document, result)
    return rules.apply(replace(detail, detail=detail).split(result, rules, {0: cells}))
