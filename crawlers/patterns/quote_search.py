"""Finds each place of one quote in a row: in its text, in that text as it is seen, or in its attribute values."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from urllib.parse import unquote

from crawlers.attribute_values.elements import LAZY_SOURCES
from crawlers.formats import Page, Row
from crawlers.formats.attributes import OWN_LINK, PICTURE, WORDS, AttributeValue
from crawlers.formats.links import resolve_url
from crawlers.patterns.link_places import LinkPlaces
from crawlers.patterns.marks import PAGE, Mark
from crawlers.patterns.tokens import splits_token
from crawlers.visible.descriptions import DESCRIPTIONS, visible_parts
from crawlers.visible.text import VisibleText, complete_text, searchable_text

# One character that agrees with a hint outweighs both ends of a quote lying inside a word.
_HINT_WEIGHT = 3
# Marks in two parts of a row are further apart than any two in one part.
_PART_DISTANCE = 10**9
# Where raised cents or minutes begin, a quote may have any of these.
_FRACTION_MARK = re.compile(r"(?<=\d)[.,:](?=\d\d(?!\d))")


@dataclass(frozen=True, slots=True)
class Quote:
    field: str
    text: str
    before: str = ""
    after: str = ""
    part: str | None = None
    attribute: str = ""
    # What a relative address in it counts from.
    base: str = ""
    # Set if it is looked for on a page, whose text may also be quoted as it is seen.
    page: Page | None = None


@dataclass(frozen=True, slots=True)
class QuoteMatch:
    mark: Mark
    # Lower is better: agreement with the hints, then standing as whole words.
    rank: int
    # Counted through all parts of the row.
    position: int


def find_occurrences(row: Row, wanted: Quote) -> list[QuoteMatch]:
    """Find each place of a quote in a row, the best ranked first."""
    if not wanted.attribute:
        return _find_in_text(row, wanted)
    found = find_in_attributes(row, wanted)
    if wanted.attribute == WORDS:
        in_text = _find_in_text(row, wanted)
        # Words in no link may be an address that is written out.
        found = [*_on_links(row, in_text), *found] or in_text or _find_by_address(row, wanted)
    elif wanted.attribute == "onclick":
        found = found or _find_by_address(row, wanted)
    elif not found and PAGE not in row.parts:
        found = _find_in_feed_elements(row, wanted)
    return sorted(found, key=lambda occurrence: occurrence.rank)


def attributes_meant(wanted: Quote) -> list[str]:
    """Name the values that a quote may be, the likeliest first."""
    name = wanted.attribute.lower()
    # The first pictures of a page are often the only ones that are not loaded late.
    if name in LAZY_SOURCES:
        return [PICTURE, name]
    if name in ("src", "srcset", "style"):
        return [name, PICTURE]
    stand_ins = {"": [], "href": [name, OWN_LINK], "url": [name, "href"], "onclick": [name, WORDS]}
    return stand_ins.get(name, [name])


def find_in_attributes(row: Row, wanted: Quote) -> list[QuoteMatch]:
    texts = _spellings(wanted)
    for name in attributes_meant(wanted):
        found = []
        for part, value in row.attributes.items():
            if value.attribute == name and (_comparable(value.text) in texts or _is_icon_named(value, wanted)):
                found.append(_occurrence_of(row, wanted, part))
        if found:
            return found
    return []


def _find_by_address(row: Row, wanted: Quote) -> list[QuoteMatch]:
    """Find the links whose address is quoted in place of their words."""
    texts = _spellings(wanted)
    links = [part for part, value in row.attributes.items() if value.attribute in (WORDS, OWN_LINK)]
    return [_occurrence_of(row, wanted, part) for part in links if _comparable(row.attributes[part].address) in texts]


def _find_in_feed_elements(row: Row, wanted: Quote) -> list[QuoteMatch]:
    """The attributes of a feed's own elements are parts of its row, named like `media:content/duration`."""
    name = wanted.attribute.lower()
    parts = [part for part in row.parts if part.lower().endswith(f"/{name}")]
    if not parts:
        parts = [part for part in row.parts if part not in ("title", *DESCRIPTIONS)]
    return [found for part in parts for found in _find_in_parts(row, replace(wanted, part=part)) if found.rank <= 0]


def _spellings(wanted: Quote) -> set[str]:
    """Give a quote as it is, and as an absolute address."""
    return {_comparable(wanted.text), _comparable(resolve_url(wanted.text, wanted.base) or wanted.text)}


def _comparable(text: str) -> str:
    return squeeze(unquote(text))


def _is_icon_named(value: AttributeValue, wanted: Quote) -> bool:
    """The words of a link that has only an icon are those that describe it."""
    return value.attribute == WORDS and value.text == value.address and f" {wanted.text} " in f" {value.hints} "


def _occurrence_of(row: Row, wanted: Quote, part: str) -> QuoteMatch:
    text_part, start, end = row.attributes[part].place or (next(iter(row.parts)), 0, 0)
    text = row.parts[text_part]
    preceding = squeeze(text[max(0, start - 2 * len(wanted.before) - 1) : start])
    following = squeeze(text[end : end + 2 * len(wanted.after) + 1])
    agreement = _count_agreeing(squeeze(wanted.before)[::-1], preceding[::-1])
    agreement += _count_agreeing(squeeze(wanted.after), following)
    position = list(row.parts).index(text_part) * _PART_DISTANCE + start
    return QuoteMatch(Mark(wanted.field, part, start, end), -_HINT_WEIGHT * agreement, position)


def _on_links(row: Row, in_text: list[QuoteMatch]) -> list[QuoteMatch]:
    """Move occurrences to the links that they touch. A link that says more than was quoted ranks lower."""
    links = LinkPlaces(row)
    moved = []
    for found in in_text:
        mark = links.move_to_link(found.mark)
        if mark != found.mark:
            is_longer = mark.end - mark.start > found.mark.end - found.mark.start
            moved.append(replace(found, mark=mark, rank=found.rank + is_longer))
    return moved


def _find_in_text(row: Row, wanted: Quote) -> list[QuoteMatch]:
    """Find a quote of the flattened text, or of the text as it is seen."""
    found = _find_in_parts(row, wanted)
    readings = [visible_parts(row)]
    if wanted.page:
        readings = [{PAGE: searchable_text(wanted.page)}, {PAGE: complete_text(wanted.page)}]
    readings = [parts for parts in readings if any(visible.changes for visible in parts.values())]
    if not readings:
        return found
    found += _find_as_seen(row, readings, wanted)
    if not found:
        for sign in ".,:":
            found += _find_as_seen(row, readings, replace(wanted, text=_FRACTION_MARK.sub(sign, wanted.text)))
    best: dict[Mark, QuoteMatch] = {}
    for occurrence in sorted(found, key=lambda occurrence: (occurrence.rank, occurrence.position)):
        best.setdefault(occurrence.mark, occurrence)
    return list(best.values())


def _find_as_seen(row: Row, readings: list[dict[str, VisibleText]], wanted: Quote) -> Iterator[QuoteMatch]:
    for parts in readings:
        as_seen = Row(row.parts | {part: visible.text for part, visible in parts.items()})
        for occurrence in _find_in_parts(as_seen, wanted):
            mark = occurrence.mark
            if mark.part in parts:
                start, end = parts[mark.part].to_page(mark.start, mark.end)
                position = occurrence.position - mark.start + start
                yield QuoteMatch(replace(mark, start=start, end=end), occurrence.rank, position)


def _find_in_parts(row: Row, wanted: Quote) -> list[QuoteMatch]:
    needle = squeeze(wanted.text)
    before = squeeze(wanted.before)
    after = squeeze(wanted.after)
    found = []
    for number, (part, text) in enumerate(row.parts.items()):
        if wanted.part not in (None, part):
            continue
        squeezed = squeeze(text)
        index = squeezed.find(needle)
        while index >= 0:
            past = index + len(needle)
            preceding = squeezed[max(0, index - len(before)) : index]
            following = squeezed[past : past + len(after)]
            agreement = _count_agreeing(before[::-1], preceding[::-1]) + _count_agreeing(after, following)
            start = _offsets(text)[index]
            end = _offsets(text)[past - 1] + 1
            rank = _count_split_words(text, start, end, wanted.page) - _HINT_WEIGHT * agreement
            found.append(QuoteMatch(Mark(wanted.field, part, start, end), rank, number * _PART_DISTANCE + start))
            index = squeezed.find(needle, index + 1)
    return sorted(found, key=lambda occurrence: occurrence.rank)


def _count_split_words(text: str, start: int, end: int, page: Page | None) -> int:
    """Count the ends of a stretch that lie inside a word. Tags may follow each other without a space between them."""
    ends = [position for position in (start, end) if splits_token(text, position)]
    if not ends or page is None:
        return len(ends)
    element = page.around(start, end)
    if element.end - element.start > end - start:
        return len(ends)
    return 0


def _count_agreeing(hint: str, text: str) -> int:
    """Count the characters that two texts begin with alike."""
    count = 0
    for wanted, found in zip(hint, text, strict=False):
        if wanted != found:
            break
        count += 1
    return count


def squeeze(text: str) -> str:
    """Drop all white space, and put accents in one form whichever way an editor saved them."""
    return unicodedata.normalize("NFD", "".join(text.split()))


@lru_cache(maxsize=8)
def _offsets(text: str) -> list[int]:
    """List where in the text each character of its squeezed form comes from."""
    return [offset for offset, character in enumerate(text) for _ in squeeze(character)]
