"""Takes the badges out of marked rows, so that a row which happened to be sold out teaches what the others would."""

from collections.abc import Sequence
from dataclasses import replace

from crawlers.formats import Element, Page
from crawlers.pages.badges import PrunedPage, find_badges
from crawlers.pages.learning import PageExample
from crawlers.patterns.marks import Mark


def without_badges(examples: list[PageExample]) -> list[PageExample]:
    """Move the examples to copies of their pages on which the marked rows lack their unmarked badges."""
    marks_by_page: dict[Page, list[tuple[Mark, ...]]] = {}
    for example in examples:
        marks_by_page.setdefault(example.page, []).append(example.marks)
    pruned = {page: _prune_marked_rows(page, marks) for page, marks in marks_by_page.items()}
    moved = []
    for example in examples:
        copy = pruned[example.page]
        if copy:
            place = example.place and copy.text.from_page(*example.place)
            example = replace(example, page=copy.page, marks=tuple(map(copy.moved, example.marks)), place=place)
        moved.append(example)
    return moved


def _prune_marked_rows(page: Page, records: Sequence[Sequence[Mark]]) -> PrunedPage | None:
    """Give the page without the badges among these records' marks, so that none is learned as part of every row."""
    marks = [mark for record in records for mark in record]
    # Such marks count the page's elements.
    if any(mark.is_on_attribute for mark in marks):
        return None
    badges: dict[Element, None] = {}
    for record in filter(None, records):
        around = page.around(min(mark.start for mark in record), max(mark.end for mark in record))
        for badge in find_badges(page, around):
            if not any(mark.start < badge.end and badge.start < mark.end for mark in marks):
                badges[badge] = None
    if not badges:
        return None
    return PrunedPage(page, list(badges))
