"""The list that a page is most likely about, to outline before anything is marked."""

import math
from collections import defaultdict
from collections.abc import Hashable
from statistics import median

from crawlers.formats import Element, Page

LEAST_ROWS = 3
SHORTEST_ROW = 12
FULL_ROW = 300

_MARGINS = frozenset(("nav", "header", "footer", "aside", "select"))
_PROSE = frozenset(("p", "br", "h1", "h2", "h3", "h4", "span", "option", "td"))


def likeliest_list(page: Page) -> list[Element]:
    """Many alike elements, each with several pieces of text and not all of it a link, away from the page's margins."""
    groups: dict[tuple[int, bool], list[Element]] = defaultdict(list)
    stack: list[tuple[Element, Hashable, bool]] = [(page.root, (), False)]
    ways: dict[Hashable, int] = {}
    while stack:
        element, way, is_marginal = stack.pop()
        for child in reversed(element.children):
            if child.end - child.start >= SHORTEST_ROW and child.parent is element:
                key = ways.setdefault((way, child.tag, min(child.classes, default=""), child.column), len(ways))
                groups[key, is_marginal].append(child)
                stack.append((child, key, is_marginal or child.tag in _MARGINS))
    scored = [
        (_score(page, rows) * (0.1 if is_marginal else 1), rows)
        for (_, is_marginal), rows in groups.items()
        if len(rows) >= LEAST_ROWS
    ]
    return sorted(max(scored, key=lambda pair: pair[0], default=(0, []))[1], key=lambda row: row.start)


def _score(page: Page, rows: list[Element]) -> float:
    some = rows[:: len(rows) // 10 + 1]
    length = median(row.end - row.start for row in some)
    lines = median(page.text_of(row).count("\n") + 1 for row in some)
    is_menu = (
        lines == 1
        and length < 40
        and all(any(e.tag == "a" and e.end - e.start == row.end - row.start for e in row.descendants()) for row in some)
    )
    has_digits = sum(any(map(str.isdigit, page.text_of(row)[:FULL_ROW])) for row in some) / len(some)
    size = math.sqrt(min(length, FULL_ROW)) * math.sqrt(min(lines, 4)) * (1 + has_digits)
    return len(rows) * size * (0.1 if is_menu else 0.5 if rows[0].tag in _PROSE else 1)
