"""Which of a row's stretches a cell takes, where some are hidden or struck out.

A cell reads what is current, unless its mark was in hidden or replaced text: then that is what the person wants.
Being hidden counts within the row only, since a whole row may wait for a "show more" button.
"""

import re
from collections.abc import Collection, Iterator

from crawlers.formats import Element, Page
from crawlers.formats.html.appearance import Look, appearance_of
from crawlers.pages.markup import language_of, length_of
from crawlers.visible.struck import (
    LONGEST_VALUE,
    NUMBER,
    PRICE,
    has_like_value,
    is_notice,
    is_one_value,
    value_types_in,
)
from crawlers.visible.text import (
    Place,
    Stretch,
    has_text_beside,
    hidden_in,
    searchable_text,
    visible_text,
    visible_text_of,
)

# What a cell reads. The names are stored.
CURRENT = "current"
HIDDEN = "hidden"
STRUCK = "struck"
# All text alike, as cells do that an earlier release learned. Their patterns expect it.
FLATTENED = "flattened"

# How many siblings on either side of a struck value may be its successor.
MOST_NEIGHBOURS = 3

_NEW_NAME = re.compile(r"sale|new|now|current|special|final|promo|actual|neu|nieuw|nouveau|nuevo|aktion")
_ASIDE_NAME = re.compile(r"sav(?:e|ing)|unit|(?<![a-z])per(?![a-z])|shipping|deliver|badge|grundpreis|spar|korting")
_ASIDE_TEXT = re.compile(
    r"%|^\W*[-−–]\W*\d|/\s*\d*\s*[^\W\d]|\b(?:save|off|spar\w*|économi\w*|ahorr\w*)\b", re.IGNORECASE
)


def has_looks(page: Page, row: Element, first: Stretch) -> bool:
    """Tell whether anything in the row is hidden, struck or the like. Its first cell may lie in a table row above."""
    return bool(appearance_of(page).starting_in(min(row.start, first.start), row.end))


def what_is_read(page: Page, row: Element, mark: Stretch) -> str:
    """Tell what the cell of this mark is to read in other rows."""
    if is_hidden(page, row, mark):
        return HIDDEN
    if not is_struck(page, row, mark) or is_mostly_struck(page, row):
        return CURRENT
    start, end = searchable_text(page).from_page(mark.start, mark.end)
    if start == end or successors(page, row, mark, known=()):
        return STRUCK
    # An old price may have a column of its own.
    is_price = PRICE in value_types_in(visible_text_of(page, mark), language_of(page))
    if is_price and may_be_outdated(page, row, mark, [mark]):
        return STRUCK
    return CURRENT


def is_hidden(page: Page, row: Element, stretch: Stretch) -> bool:
    hidden = hidden_in(page, min(row.start, stretch.start), row.end)
    return _is_covered(page, stretch, hidden)


def is_struck(page: Page, row: Element, stretch: Stretch) -> bool:
    """Tell whether all that is seen of it is struck out."""
    start = min(row.start, stretch.start)
    struck = _struck_in(page, start, row.end)
    if not any(element.start < stretch.end and stretch.start < element.end for element in struck):
        return False
    unseen = sorted([*struck, *hidden_in(page, stretch.start, stretch.end)], key=lambda element: element.start)
    return _is_covered(page, stretch, unseen)


def follows_struck_value(page: Page, row: Element, stretch: Stretch) -> bool:
    """Tell whether nothing but a few words stand between a struck value and this one, which is of its kind."""
    struck = [element for element in _struck_in(page, row.start, stretch.start) if element.end <= stretch.start]
    if not struck:
        return False
    between = page.text[struck[-1].end : stretch.start]
    if len(between) > LONGEST_VALUE or any(map(str.isdecimal, between)):
        return False
    kinds = [value_types_in(visible_text_of(page, one), language_of(page)) for one in (struck[-1], stretch)]
    return not kinds[0].isdisjoint(kinds[1])


def is_spare_value(page: Page, row: Element) -> bool:
    """Tell whether what was taken for a row is only a value that is hidden or replaced within its line."""
    if length_of(row) > LONGEST_VALUE or "\n" in page.text_of(row):
        return False
    start, end = searchable_text(page).from_page(row.start, row.end)
    return start == end and is_one_value(page.text_of(row), language_of(page))


def is_mostly_struck(page: Page, row: Element) -> bool:
    """Tell whether words are struck out in it, and not just a value: then the record as a whole is off."""
    struck = _struck_in(page, row.start, row.end)
    if 2 * sum(map(length_of, struck)) <= length_of(row):
        return False
    lines = [line for element in struck for line in visible_text_of(page, element).split("\n")]
    return any(not value_types_in(line, language_of(page)) for line in lines) or not has_text_beside(
        page, row.start, row.end, struck
    )


def seen_part(page: Page, start: int, end: int) -> Place:
    """Give a stretch without what is unseen at its ends, or a notice such as "Cancelled" beside struck text."""
    if not appearance_of(page).starting_in(start, end):
        return start, end
    seen = visible_text(page, start, end)
    if not seen.text:
        return start, end
    start, end = seen.to_page(0, len(seen.text))
    struck = [element for element in _struck_in(page, start, end) if element.end <= end]
    if len(struck) == 1:
        rest = page.text[start : struck[0].start] + page.text[struck[0].end : end]
        if is_notice(rest) and not any(map(str.isdecimal, rest)):
            return struck[0].start, struck[0].end
    return start, end


def has_all_current_text(page: Page, inner: Element, outer: Element) -> bool:
    """Tell whether all that an element has beside its child is hidden or struck out, or only says so."""
    if not (_struck_in(page, outer.start, outer.end) or hidden_in(page, outer.start, outer.end)):
        return False
    start, end = seen_part(page, outer.start, outer.end)
    return inner.start <= start and end <= inner.end


def successors(page: Page, row: Element, stretch: Stretch, known: Collection[frozenset[str]]) -> list[Place]:
    """Find the values that stand beside a struck one and may have replaced it. One, if it is clear which.

    `known` has the classes of the siblings that a marked row had too, and which therefore replace nothing.
    """
    language = language_of(page)
    kinds = value_types_in(visible_text_of(page, stretch), language)
    if not kinds:
        return []
    found = []
    named = []
    for start, end, element in _neighbours(page, row, stretch):
        text = visible_text(page, start, end).text
        names = element.get("class").lower() if element else ""
        if (
            len(text) > LONGEST_VALUE
            or not has_like_value(text, kinds, language)
            or (element and element.classes in known)
        ):
            continue
        if PRICE in kinds and (_ASIDE_TEXT.search(text) or _ASIDE_NAME.search(names)):
            continue
        if element and (is_hidden(page, row, element) or is_struck(page, row, element)):
            continue
        found.append(seen_part(page, start, end))
        if element and (element.tag == "ins" or _NEW_NAME.search(names)):
            named.append(found[-1])
    if len(named) == 1:
        return named
    return found


def may_be_outdated(page: Page, row: Element, cell: Stretch, cells: Collection[Stretch]) -> bool:
    """Tell whether a cell is a struck value, while the row has another of its kind that no cell reads."""
    if not is_struck(page, row, cell):
        return False
    language = language_of(page)
    kinds = value_types_in(visible_text_of(page, cell), language) - {NUMBER}
    taken = [*cells, *_struck_in(page, row.start, row.end), *hidden_in(page, row.start, row.end)]
    position = row.start
    rest = []
    for stretch in sorted(taken, key=lambda stretch: stretch.start):
        rest += page.text[position : stretch.start].split("\n")
        position = max(position, stretch.end)
    rest += page.text[position : row.end].split("\n")
    return any(not kinds.isdisjoint(value_types_in(line, language)) for line in rest)


def text_with_looks(page: Page, row: Element) -> str:
    """Give a row's text and what is hidden or struck in it, which can change while the text stays."""
    appearance = appearance_of(page)
    looks = []
    for element in appearance.starting_in(row.start, row.end):
        look = appearance.looks[element]
        if look in (Look.HIDDEN, Look.STRUCK):
            looks.append(f"\0{look} {element.start - row.start} {element.end - row.start}")
    return "".join([page.text_of(row), *looks])


def _struck_in(page: Page, start: int, end: int) -> list[Element]:
    appearance = appearance_of(page)
    return [element for element in appearance.starting_in(start, end) if appearance.looks[element] is Look.STRUCK]


def _is_covered(page: Page, stretch: Stretch, elements: list[Element]) -> bool:
    overlapping = [element for element in elements if element.start < stretch.end and stretch.start < element.end]
    return bool(overlapping) and not has_text_beside(page, stretch.start, stretch.end, overlapping)


def _neighbours(page: Page, row: Element, stretch: Stretch) -> Iterator[tuple[int, int, Element | None]]:
    """Yield the elements and bare texts beside the outermost element that holds nothing but the stretch and a label."""
    element = page.around(stretch.start, stretch.end)
    while element.parent and element.column is None and not _has_other_digits(page, element, stretch):
        element = element.parent
    if not _has_other_digits(page, element, stretch):
        return
    pieces: list[tuple[int, int, Element | None]] = []
    position = max(element.start, row.start)
    limit = min(element.end, row.end)
    for child in element.children_between(position, limit):
        pieces += [(position, child.start, None), (child.start, child.end, child)]
        position = child.end
    pieces.append((position, limit, None))
    pieces = [piece for piece in pieces if any(map(str.isalnum, page.text[piece[0] : piece[1]]))]
    before = [piece for piece in pieces if piece[1] <= stretch.start]
    after = [piece for piece in pieces if piece[0] >= stretch.end]
    for start, end, neighbour in [*after[:MOST_NEIGHBOURS], *before[-MOST_NEIGHBOURS:]]:
        text = page.text[start:end]
        yield end - len(text.lstrip()), start + len(text.rstrip()), neighbour


def _has_other_digits(page: Page, element: Element, stretch: Stretch) -> bool:
    before = page.text[max(element.start, stretch.start - LONGEST_VALUE) : stretch.start]
    after = page.text[stretch.end : min(element.end, stretch.end + LONGEST_VALUE)]
    return any(map(str.isdecimal, before + after))
