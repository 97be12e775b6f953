"""Finds what stands in a list, fits none of the marked layouts, and may be a record all the same.

Such a stray row has to wait for a person. This module cuts the candidates out, and `neighbours` judges them.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from crawlers.formats import Element, Page
from crawlers.formats.html.parsing import BLOCKS
from crawlers.pages.columns import Columns
from crawlers.pages.links import addresses_in
from crawlers.pages.lists import ListRule, Siblings, containers_of, row_of
from crawlers.pages.markup import ROW_TAG, has_text, kind_of, own_children
from crawlers.pages.neighbours import CAPTION_TAGS, MANY_PIECES, USUAL_COUNT, Neighbours, count_pieces, is_card

# How many signs of a record of its own the end of a run must show to be cut off.
LEAST_SIGNS = 2

_OPENING_TAGS = CAPTION_TAGS | {"dt"}
_LOOSE_TAGS = _OPENING_TAGS | {"p", "dd", "span", "time"}


class _Taken:
    """The stretches of the page that rows and their headings take up."""

    def __init__(self, rows: Sequence[Element], heading_starts: Sequence[int]) -> None:
        self._rows = rows
        self._ends = [row.end for row in rows]
        self._heading_starts = sorted(heading_starts)

    def overlaps(self, element: Element) -> bool:
        row = bisect_right(self._ends, element.start)
        if row < len(self._rows) and self._rows[row].start < element.end:
            return True
        heading = bisect_left(self._heading_starts, element.start)
        return heading < len(self._heading_starts) and self._heading_starts[heading] < element.end


def find_strays(page: Page, rule: ListRule, rows: Sequence[Element], heading_starts: Sequence[int]) -> list[Element]:
    """Find the strays of one list. `rows` has all that were found on the page, in order."""
    if isinstance(rule, Columns):
        # Each column is one of its rows.
        return []
    containers = containers_of(page, rule)
    with_rows = {row.parent for row in rows}.intersection(containers)
    parents_of_lists = {container.parent for container in with_rows if container}
    around_lists = _around_all(page, [container for container in containers if container in with_rows])
    neighbours = Neighbours(page, rule, [row for row in rows if row.parent in with_rows])
    taken = _Taken(rows, heading_starts)

    gaps: list[list[Element]] = []
    pictured: list[Element] = []
    for container in containers:
        if container in with_rows:
            pictured += _find_pictured(container, neighbours, taken)
        elif not _is_list_without_rows(container, rule, parents_of_lists, around_lists):
            continue
        gaps += [list(_split_into_rows(container, gap, rule)) for gap in _gaps(container, taken)]

    details = _find_detail_lines(neighbours, [gap[0] for gap in gaps])
    strays = [row for gap in gaps for row in gap if row not in details and neighbours.may_be_record(row)]
    # Where most rows have one, they are the rows' own pictures.
    if len(pictured) <= len(rows) / 2:
        strays += pictured
    return strays


def find_stray_starts(neighbours: Neighbours, row: Element) -> Iterator[int]:
    """Give the numbers of the children of a run of siblings at which a record in another layout may begin.

    A run takes in all up to the next one. What follows may also be a note of its own, so this asks for more than
    `may_be_record` does.
    """
    assert row.parent
    page = neighbours.page
    for number, child in enumerate(row.children):
        if number == 0 or not has_text(child) or neighbours.is_usual(child):
            continue
        head = row_of(row.parent, row.children[:number])
        tail = next(_split_into_rows(row.parent, row.children[number:], neighbours.rule))
        has_new_link = neighbours.lead_to_records(addresses_in(page, tail) - addresses_in(page, head))
        has_heading = any(element.tag in _OPENING_TAGS for element in tail.descendants())
        is_dated = bool(neighbours.dates_in(tail))
        if not (has_new_link or has_heading or is_dated):
            continue
        is_structured = count_pieces(page, tail) >= MANY_PIECES or _has_own_blocks(child)
        signs = [has_new_link, has_heading, is_dated or not neighbours.are_dated, is_structured]
        if signs.count(True) >= LEAST_SIGNS and neighbours.may_be_record(tail):
            yield number


def _around_all(page: Page, lists: Sequence[Element]) -> Element | None:
    """Give the element that holds a page's lists, if there are several and they have one to themselves."""
    if len(lists) < 2:
        return None
    around = page.around(lists[0].start, lists[-1].end)
    return None if around.tag == "body" else around


def _is_list_without_rows(
    container: Element, rule: ListRule, parents_of_lists: set[Element | None], around_lists: Element | None
) -> bool:
    """Tell whether it has just the marked container's classes, and a name or a place among the lists with rows."""
    if not rule.path or container.classes != rule.path[-1].classes:
        return False
    if container.classes or container.get("id") or container.parent in parents_of_lists:
        return True
    return any(element is around_lists for element in container.ancestors())


def _gaps(container: Element, taken: _Taken) -> Iterator[list[Element]]:
    """Give the runs of children with text that are part of no row."""
    gap: list[Element] = []
    for child in filter(has_text, own_children(container)):
        if not taken.overlaps(child):
            gap.append(child)
        elif gap:
            yield gap
            gap = []
    if gap:
        yield gap


def _split_into_rows(container: Element, elements: Sequence[Element], rule: ListRule) -> Iterator[Element]:
    """A card is a row by itself. Loose elements go together, from one heading to the next."""
    run: list[Element] = []
    for element in elements:
        stands_alone = _stands_alone(element, run, rule)
        if run:
            repeats_first = run[0].classes and kind_of(element) == kind_of(run[0])
            if stands_alone or repeats_first or element.tag in _OPENING_TAGS:
                yield row_of(container, run)
                run = []
        if stands_alone:
            yield row_of(container, [element])
        else:
            run.append(element)
    if run:
        yield row_of(container, run)


def _stands_alone(element: Element, run_before: list[Element], rule: ListRule) -> bool:
    """Tell whether it is likelier a row than a part of one."""
    if not isinstance(rule, Siblings):
        return element.tag not in _LOOSE_TAGS
    if not rule.has_runs:
        return element.tag == rule.first.tag or element.tag not in _LOOSE_TAGS
    follows_opening = len(run_before) == 1 and run_before[0].tag == rule.first.tag
    return _has_own_blocks(element) and not follows_opening


def _has_own_blocks(element: Element) -> bool:
    """Tell whether it holds several blocks of text, as a card does."""
    if element.tag in ("dt", "dd"):
        return False
    blocks = [inner for inner in islice(element.descendants(), 1, None) if inner.tag in BLOCKS and has_text(inner)]
    return len(blocks) > 1


def _find_detail_lines(neighbours: Neighbours, following: Sequence[Element]) -> set[Element]:
    """Of the things that follow a row, find those that follow most rows and say less, like a line of details."""
    if not neighbours.rows:
        return set()
    by_markup = defaultdict(list)
    for row in following:
        first = row.children[0]
        by_markup[kind_of(first), len(first.children)].append(row)
    usual = []
    for alike in by_markup.values():
        if len(alike) > max(USUAL_COUNT, len(neighbours.rows) / 2):
            usual += alike
    return {row for row in usual if count_pieces(neighbours.page, row) < neighbours.fewest_pieces and not is_card(row)}


def _find_pictured(container: Element, neighbours: Neighbours, taken: _Taken) -> list[Element]:
    """Find the cards that are only a linked picture. Having no text, each takes the line break at which it stands."""
    text = neighbours.page.text
    cards_by_break = defaultdict(list)
    for child in own_children(container):
        if has_text(child) or not neighbours.may_be_pictured_record(child):
            continue
        for position in (child.start, child.start - 1):
            if text[position : position + 1] == "\n":
                cards_by_break[position].append(child)
                break
    rows = [
        Element(ROW_TAG, {}, container, start=position, end=position + 1, children=cards)
        for position, cards in cards_by_break.items()
    ]
    return [row for row in rows if not taken.overlaps(row)]
