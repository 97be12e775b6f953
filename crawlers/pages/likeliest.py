"""Guesses the list that a page is about, in one quick pass that a run can afford.

`crawlers.suggestions.pages` looks closer, and reads the rows' cells.
"""

import math
from collections import defaultdict
from collections.abc import Hashable
from statistics import median

from crawlers.formats import Element, Page
from crawlers.formats.limits import spread
from crawlers.pages.markup import length_of, own_children

LEAST_ROWS = 3
SHORTEST_ROW = 12
COMPARED_ROWS = 10
# A row counts for no more when it has more characters or lines than these.
FULL_LENGTH = 300
FULL_LINES = 4
LONGEST_MENU_ITEM = 40
# What is left of the score of a list in the page's margins, of a menu, and of running text.
MARGIN_FACTOR = 0.1
MENU_FACTOR = 0.1
PROSE_FACTOR = 0.5

MARGIN_TAGS = frozenset(("nav", "header", "footer", "aside", "select"))
_PROSE_TAGS = frozenset(("p", "br", "h1", "h2", "h3", "h4", "span", "option", "td"))


def likeliest_list(page: Page) -> list[Element]:
    """Find many alike elements, each with several pieces of text and not all of it a link, away from the margins."""
    best: list[Element] = []
    best_score = 0.0
    for (_, is_in_margin), rows in _group_alike(page).items():
        if len(rows) < LEAST_ROWS:
            continue
        score = _score(page, rows)
        if is_in_margin:
            score *= MARGIN_FACTOR
        if score > best_score:
            best = rows
            best_score = score
    return sorted(best, key=lambda row: row.start)


def _group_alike(page: Page) -> dict[tuple[int, bool], list[Element]]:
    """Group elements by a number for their way down, and by whether they are in the page's margins."""
    groups = defaultdict(list)
    way_numbers: dict[Hashable, int] = {}
    waiting = [(page.root, -1, False)]
    while waiting:
        element, parent_way, is_in_margin = waiting.pop()
        for child in reversed(own_children(element)):
            if length_of(child) >= SHORTEST_ROW:
                step = (parent_way, child.tag, min(child.classes, default=""), child.column)
                way = way_numbers.setdefault(step, len(way_numbers))
                groups[way, is_in_margin].append(child)
                waiting.append((child, way, is_in_margin or child.tag in MARGIN_TAGS))
    return groups


def _score(page: Page, rows: list[Element]) -> float:
    compared = spread(rows, COMPARED_ROWS)
    length = median(map(length_of, compared))
    lines = median(page.text_of(row).count("\n") + 1 for row in compared)
    with_digits = [row for row in compared if any(map(str.isdigit, page.text_of(row)[:FULL_LENGTH]))]
    size = math.sqrt(min(length, FULL_LENGTH)) * math.sqrt(min(lines, FULL_LINES))
    score = len(rows) * size * (1 + len(with_digits) / len(compared))
    if lines == 1 and length < LONGEST_MENU_ITEM and all(map(_is_one_link, compared)):
        return score * MENU_FACTOR
    if rows[0].tag in _PROSE_TAGS:
        return score * PROSE_FACTOR
    return score


def _is_one_link(row: Element) -> bool:
    return any(element.tag == "a" and length_of(element) == length_of(row) for element in row.descendants())
