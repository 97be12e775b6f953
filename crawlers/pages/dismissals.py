"""Decides which other rows go with one that a person says is not a record.

A trait is a class or an id of a row or of an element around it. Most traits that set a dismissed row apart from the
marked ones are chance: its stripe, its place in the list, its category. So a trait leaves rows out only on evidence.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from crawlers.formats import Element, Page
from crawlers.pages.markup import PathStep, language_of, names_state, path_to, words_in
from crawlers.pages.rows import FoundRow, text_of_row
from crawlers.patterns.tokens import distinct_words
from crawlers.values import find_values

# How many dismissals it takes to leave out a whole list, or all rows in some markup.
REPEATED_DISMISSALS = 2
# The share of their words that two stray rows have in common if one is the other, slightly edited.
SAME_STRAY_SHARE = 0.75
LONGEST_CAPTION = 100
# A trait is a stripe if it comes and goes between this share of the neighbouring rows.
STRIPE_SHARE = 0.7

# What adverts are called, and lists beside the main one.
_OTHER_THING = re.compile(
    r"ads?|advert\w*|sponsor\w*|promo|banner|newsletter|anzeige|werbung|publici\w+|re[ck]lam\w*"
    r"|past|archiv\w*|expired|vergangen\w*|related|similar|popular|recommend\w*"
)

RowsByPage = Mapping[Page, Sequence[FoundRow]]


def telling_traits(listed: RowsByPage, dismissed: Collection[Element], marked: Collection[Element]) -> tuple[str, ...]:
    """Find the traits that make a row no record. `listed` has all rows of the pages, with the dismissed ones."""
    dismissals = Counter(trait for row in dismissed for trait in traits_of(row))
    for row in marked:
        for trait in traits_of(row):
            del dismissals[trait]
    rows = [found for of_page in listed.values() for found in of_page]
    traits = [traits_of(found.element) for found in rows]
    marked_lists = {row.parent for row in marked}

    def is_telling(trait: str) -> bool:
        if any(map(_OTHER_THING.fullmatch, words_in(trait))):
            return True
        has_trait = [trait in own for own in traits]
        if names_state(trait) or _is_stripe(has_trait):
            return False
        bearers = [found for found, has in zip(rows, has_trait, strict=True) if has]
        if all(found.is_sparse for found in bearers):
            return True
        among_marked = sum(found.element.parent in marked_lists for found in bearers)
        is_usual = 2 * among_marked > sum(found.element.parent in marked_lists for found in rows)
        return dismissals[trait] >= REPEATED_DISMISSALS and not is_usual

    return tuple(sorted(filter(is_telling, dismissals)))


def traits_of(row: Element) -> set[str]:
    """Name each class and id on the way down to a row, with its depth. To have no class is a trait too."""
    traits: set[str] = set()
    for depth, step in enumerate(way_to(row)):
        traits.update(f"{depth}.{name}" for name in step.classes or [""])
        if step.id:
            traits.add(f"{depth}#{step.id}")
    return traits


def _is_stripe(has_trait: Sequence[bool]) -> bool:
    changes = sum(one != other for one, other in pairwise(has_trait))
    return sum(has_trait) > 1 and changes >= STRIPE_SHARE * (len(has_trait) - 1)


def repeated_stray_ways(
    listed: RowsByPage, strays: Collection[tuple[Page, Element]]
) -> tuple[tuple[PathStep, ...], ...]:
    """Give the ways to boxes in which several texts were dismissed. After one, the box may hold a record next week."""
    distinct = dict.fromkeys((way_to(row), text_of_row(page, row)) for page, row in strays)
    dismissals = Counter(way for way, _ in distinct)
    repeated = [way for way, count in dismissals.items() if count >= REPEATED_DISMISSALS]
    if not repeated:
        return ()
    ways_to_records = {way_to(found.element) for rows in listed.values() for found in rows}
    return tuple(way for way in repeated if way not in ways_to_records)


def dismissed_captions(
    listed: RowsByPage, dismissed: Collection[tuple[Page, Element]], marked: Collection[tuple[Page, Element]]
) -> tuple[str, ...]:
    """Give the captions of the lists in which several rows were dismissed and none marked."""
    captions = {page: captions_of(page, rows) for page, rows in listed.items()}
    dismissals: Counter[str] = Counter()
    for page, row in dismissed:
        caption = captions[page].get(row.parent, "")
        if caption and not _names_day(page, caption):
            dismissals[caption] += 1
    for page, row in marked:
        del dismissals[captions[page].get(row.parent, "")]
    return tuple(caption for caption, count in dismissals.items() if count >= REPEATED_DISMISSALS)


def _names_day(page: Page, caption: str) -> bool:
    return any(value.type == "date" for value in find_values(caption, language_of(page)))


def captions_of(page: Page, rows: Sequence[FoundRow]) -> dict[Element | None, str]:
    """Give for each list's container the line before its first row. The end of another row is no caption."""
    captions: dict[Element | None, str] = {}
    previous_end = 0
    for found in rows:
        row = found.element
        if row.parent not in captions:
            before = page.text[max(previous_end, row.start - LONGEST_CAPTION) : row.start]
            captions[row.parent] = before.rstrip().rpartition("\n")[2]
        previous_end = row.end
    return captions


def way_to(row: Element) -> tuple[PathStep, ...]:
    """Give the path to a row's container, and the markup of the row's first element."""
    assert row.parent
    return (*path_to(row.parent), *(PathStep(first.tag, first.classes) for first in row.children[:1]))


def words_of(page: Page, row: Element) -> frozenset[str]:
    return frozenset(distinct_words([text_of_row(page, row)]))


def is_same_stray(words: frozenset[str], dismissed: Collection[frozenset[str]]) -> bool:
    """Go by its words, so that a new figure in it does not bring it back."""
    return any(len(words & other) > SAME_STRAY_SHARE * len(words | other) for other in dismissed)
