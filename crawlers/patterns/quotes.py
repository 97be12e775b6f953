"""How the examples of a definition, which quote their text, become marks at exact places."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from heapq import nsmallest
from itertools import pairwise
from typing import Any, NamedTuple
from urllib.parse import unquote

from crawlers.attribute_values.elements import LAZY_SOURCES, page_values, parts_with
from crawlers.attribute_values.feeds import with_attribute_values
from crawlers.attribute_values.pieces import name_piece
from crawlers.formats import Document, Page, Row
from crawlers.formats.attributes import OWN_LINK, PICTURE, WORDS, AttributeValue, split_part
from crawlers.formats.links import resolve_url
from crawlers.patterns.link_places import LinkPlaces
from crawlers.patterns.marks import PAGE, Example, Mark, MarkError, check_mark_count, quote, text_part_of
from crawlers.patterns.tokens import splits_token
from crawlers.visible.descriptions import DESCRIPTIONS, visible_parts, with_looks
from crawlers.visible.text import VisibleText, complete_text, is_unseen, searchable_text

# A short quote can stand thousands of times on a page. These two bound the combinations that are tried.
_MOST_ANCHORS = 30
_MOST_NEIGHBOURS = 12
# One character that agrees with a hint outweighs both ends of a quote lying inside a word.
_HINT_WEIGHT = 3
# Marks in two parts of a row are further apart than any two in one part.
_PART_DISTANCE = 10**9
# Two rows together take about twice the text of one.
_FARTHER_IF_SEEN = 1.8
# An element with more characters than this around an example's marks is more likely the list than one row of it.
_LONGEST_CARD = 500
# Where raised cents or minutes begin, a quote may have any of these.
_FRACTION_MARK = re.compile(r"(?<=\d)[.,:](?=\d\d(?!\d))")


@dataclass(frozen=True, slots=True)
class _Quote:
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
class _Occurrence:
    mark: Mark
    # Lower is better: agreement with the hints, then standing as whole words.
    rank: int
    # Counted through all parts of the row.
    position: int


class _QuotePlacement(NamedTuple):
    """One way to lay all of an example's quotes on a row."""

    rank: int
    width: int
    marks: tuple[Mark, ...]


def resolve_examples(document: Document, examples: Sequence[Mapping[str, Any]]) -> list[Example]:
    """Find the row that each example means, and its marks in that row."""
    resolved: list[Example] = []
    for number, example in enumerate(examples, 1):
        with _naming_example(number):
            resolved.append(_resolve_in_rows(document, example, taken=[earlier.row for earlier in resolved]))
    return resolved


def resolve_page_examples(page: Page, examples: Sequence[Mapping[str, Any]]) -> tuple[list[Example], list[Mark]]:
    """Find the marks of each record on the page, and a mark in each row that is not a record."""
    row = Row({PAGE: page.text})
    records = []
    dismissed: list[Mark] = []
    for number, example in enumerate(examples, 1):
        with _naming_example(number):
            quotes = [replace(wanted, base=page.base) for wanted in _parse_marks(example)]
            if quotes:
                quotes = [_as_piece(page, wanted) for wanted in quotes]
                whole = _with_values_meant(page, quotes)
                records.append(Example(whole, _place_on_page(page, whole, quotes), unknown_fields(example)))
            else:
                dismissed += _place_on_page(page, row, _parse_dismissed_text(example))
    return records, dismissed


def unknown_fields(example: Mapping[str, Any]) -> frozenset[str]:
    """Give the fields that an example says nothing about. Any other that it leaves out is absent from its row."""
    names = example.get("unknown", [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise MarkError('"unknown" must be a list of field names, such as ["city"].')
    return frozenset(names)


@contextmanager
def _naming_example(number: int) -> Iterator[None]:
    try:
        yield
    except MarkError as error:
        raise MarkError(f"Example {number}: {error}") from None


def _resolve_in_rows(document: Document, example: Mapping[str, Any], taken: list[Row]) -> Example:
    """Among rows that fit equally well, one that no earlier example took goes first."""
    quotes = [replace(wanted, base=document.url) for wanted in _parse_marks(example)]
    number = example.get("row")
    rows = [with_looks(row) for row in _candidate_rows(document, number)]
    if any(wanted.attribute for wanted in quotes):
        rows = [with_attribute_values(row) for row in rows]
    if not quotes:
        if number is None:
            raise MarkError('It has no marks, so it needs "row" to say which row is not a record.')
        return Example(rows[0], ())

    def preference(candidate: tuple[Row, _QuotePlacement]) -> tuple[int, int, bool, int]:
        row, placement = candidate
        return placement.rank, _count_within_links(row, placement), row in taken, placement.width

    candidates = []
    for row in rows:
        placements = _find_placements(row, quotes)
        if placements:
            candidates.append(min([(row, placement) for placement in placements], key=preference))
    if not candidates:
        raise MarkError(_explain_failure(rows, quotes, number))
    row, placement = min(candidates, key=preference)
    return Example(row, placement.marks, unknown_fields(example))


def _count_within_links(row: Row, placement: _QuotePlacement) -> int:
    """Count the marks on only some of the words of a link that is marked too, in a feed's row."""
    links = [mark for mark in placement.marks if mark.is_on_attribute and row.attributes[mark.part].address]
    count = 0
    for link in links:
        words = replace(link, part=text_part_of(row, link))
        inner = [mark for mark in placement.marks if mark.overlaps(words)]
        count += sum(mark.end - mark.start < link.end - link.start for mark in inner)
    return count


def _with_values_meant(page: Page, quotes: list[_Quote]) -> Row:
    names = {name for wanted in quotes for name in _attributes_meant(wanted)}
    return Row({PAGE: page.text}, attributes=page_values(page, PAGE, parts_with(page, sorted(names))))


def _as_piece(page: Page, wanted: _Quote) -> _Quote:
    """Take a quote that is the whole of no such attribute for a piece of one."""
    if not wanted.attribute or wanted.attribute.endswith(")"):
        return wanted
    row = _with_values_meant(page, [wanted])
    if _find_in_attributes(row, wanted):
        return wanted
    attribute = wanted.attribute.lower()
    piece = " ".join(wanted.text.split())
    wholes = [value.text for value in row.attributes.values() if value.attribute == attribute and piece in value.text]
    names = (name_piece(attribute, whole, piece) for whole in wholes)
    return replace(wanted, attribute=next(filter(None, names), wanted.attribute))


def _place_on_page(page: Page, row: Row, quotes: list[_Quote]) -> tuple[Mark, ...]:
    """Marks in one element are closer than marks in two: the end of the row above may well be nearer in the text."""

    def preference(placement: _QuotePlacement) -> tuple[int, int, int, int, bool]:
        marks = placement.marks
        # An attribute may be that of a box around several records.
        text_size = _size_around(page, [mark for mark in marks if not mark.is_on_attribute])
        is_out_of_order = any(first.start > second.start for first, second in pairwise(marks))
        return placement.rank, _size_around(page, marks), text_size, placement.width, is_out_of_order

    quotes = [replace(wanted, part=None, page=page) for wanted in quotes]
    placements = _find_placements(row, quotes)
    if not placements:
        raise MarkError(_explain_failure([row], quotes, None))
    best = min(placements, key=preference)
    # The title is the heading "Finance", and not that word in the link "Agenda for Finance" below it.
    cut_out = _cut_out_of_links(page, row, best)
    if cut_out:
        apart = [one for one in placements if one.rank == best.rank and _has_as_elements(page, one, cut_out)]
        placements = [one for one in apart if _size_around(page, one.marks) <= _LONGEST_CARD] or placements
        best = min(placements, key=preference)
    # What is hidden or struck is meant only if the same is not seen about as near.
    _, size, *_ = preference(best)
    near = [one for one in placements if one.rank == best.rank and preference(one)[1] <= _FARTHER_IF_SEEN * size]
    return min(
        near, key=lambda one: (sum(is_unseen(page, mark.start, mark.end) for mark in one.marks), preference(one))
    ).marks


def _cut_out_of_links(page: Page, row: Row, placement: _QuotePlacement) -> set[str]:
    """Name the fields whose marks are some of the words of a link that is marked too."""
    links = [mark for mark in placement.marks if mark.is_on_attribute and row.attributes[mark.part].address]
    cut = [mark for mark in placement.marks if not mark.is_on_attribute and not _is_element(page, mark)]
    return {mark.field for mark in cut for link in links if link.start <= mark.start and mark.end <= link.end}


def _has_as_elements(page: Page, placement: _QuotePlacement, fields: set[str]) -> bool:
    return any(_is_element(page, mark) for mark in placement.marks if mark.field in fields)


def _is_element(page: Page, mark: Mark) -> bool:
    return page.text_of(page.around(mark.start, mark.end)).strip() == page.text[mark.start : mark.end]


def _size_around(page: Page, marks: Sequence[Mark]) -> int:
    if len(marks) < 2:
        return 0
    element = page.around(min(mark.start for mark in marks), max(mark.end for mark in marks))
    return element.end - element.start


def _explain_failure(rows: list[Row], quotes: list[_Quote], number: int | None) -> str:
    for wanted in quotes:
        if any(_find_occurrences(row, wanted) for row in rows):
            continue
        place = "the source" if number is None else f"row {number}"
        if wanted.part:
            place = f"the {wanted.part} of {place}"
        if wanted.attribute not in ("", WORDS):
            missing = f"No element in {place} has {quote(wanted.text, 200)} as its {wanted.attribute}"
            return f"{missing}, which is marked as {wanted.field}."
        return f"The text {quote(wanted.text, 200)}, marked as {wanted.field}, is not in {place}."
    texts = ", ".join(quote(wanted.text) for wanted in quotes)
    for row in rows:
        if all(_find_occurrences(row, wanted) for wanted in quotes):
            return f"The marks {texts} overlap. Each stretch of text can belong to one field only."
    return f"No single row holds all of {texts}. An example is one record."


# Reading an example


def _parse_marks(example: Any) -> list[_Quote]:
    if not isinstance(example, Mapping) or not isinstance(example.get("marks"), Mapping):
        raise MarkError('It needs "marks", such as {"marks": {"title": "The Lanterns"}}.')
    quotes = []
    for field, given in example["marks"].items():
        quotes += _parse_pieces(field, given)
    # Before they are placed, which takes far longer.
    check_mark_count(len(quotes))
    return quotes


def _parse_dismissed_text(example: Mapping[str, Any]) -> list[_Quote]:
    if "text" not in example:
        raise MarkError('It has no marks, so it needs "text" from the row that is not a record.')
    quotes = _parse_marks({"marks": {"text": example["text"]}})
    if not quotes:
        raise MarkError('Its "text" is empty.')
    return quotes


def _parse_pieces(field: str, given: Any) -> list[_Quote]:
    if isinstance(given, list):
        return [_parse_quote(field, piece) for piece in given]
    return [_parse_quote(field, given)]


def _parse_quote(field: str, given: Any) -> _Quote:
    if isinstance(given, str):
        given = {"text": given}
    if not isinstance(given, Mapping) or not isinstance(given.get("text"), str) or not given["text"].strip():
        raise MarkError(f"The mark for {quote(field)} must be the marked text, in quotes.")
    hints = {key: given[key] for key in ("before", "after", "part", "attribute") if given.get(key) is not None}
    if not all(isinstance(hint, str) for hint in hints.values()):
        raise MarkError(f'"before", "after", "part" and "attribute" of the mark for {quote(field)} must be text.')
    if "attribute" in hints:
        hints["attribute"] = hints["attribute"].strip().removeprefix("@")
    return _Quote(field, given["text"], **hints)


def _candidate_rows(document: Document, number: Any) -> list[Row]:
    if number is None:
        return document.rows
    if type(number) is not int:
        raise MarkError(f'"row" is {number!r}, but must be a whole number, without quotes.')
    if not 0 <= number < len(document.rows):
        raise MarkError(f"There is no row {number!r}: the source has {len(document.rows)} rows, counted from 0.")
    return [document.rows[number]]


# Placing its quotes


def _find_placements(row: Row, quotes: list[_Quote]) -> list[_QuotePlacement]:
    """Around each place of the rarest quote, try the nearest places of the others."""
    choices = []
    for wanted in quotes:
        occurrences = _find_occurrences(row, wanted)
        if not occurrences:
            return []
        choices.append(occurrences)
    placements = []
    rarest = min(map(_best_ranked, choices), key=len)
    for anchor in rarest[:_MOST_ANCHORS]:
        near = [_nearest(occurrences, anchor) for occurrences in choices]
        edges = sorted({found.position for occurrences in near for found in _best_ranked(occurrences)})
        if all(len(occurrences) == 1 for occurrences in near):
            del edges[1:]
        for edge in edges:
            placement = _place_from(edge, near)
            if placement:
                placements.append(placement)
    return placements


def _best_ranked(occurrences: list[_Occurrence]) -> list[_Occurrence]:
    return [found for found in occurrences if found.rank == occurrences[0].rank]


def _nearest(occurrences: list[_Occurrence], anchor: _Occurrence) -> list[_Occurrence]:
    return nsmallest(_MOST_NEIGHBOURS, occurrences, key=lambda one: (one.rank, abs(one.position - anchor.position)))


def _place_from(edge: int, choices: list[list[_Occurrence]]) -> _QuotePlacement | None:
    """Give each quote its best free occurrence, the nearest after `edge` among equals. The rarest chooses first."""
    chosen: dict[int, _Occurrence] = {}
    for index in sorted(range(len(choices)), key=lambda index: len(choices[index])):
        taken = [found.mark for found in chosen.values()]
        free = [found for found in choices[index] if not any(map(found.mark.overlaps, taken))]
        if not free:
            return None
        # Two fields that quote the same words, such as "PDF", mean two links.
        used = {mark.part for mark in taken if mark.is_on_attribute and split_part(mark.part)[1] == WORDS}
        free = [found for found in _best_ranked(free) if found.mark.part not in used] or free
        chosen[index] = min(free, key=lambda found: (found.rank, found.position < edge, abs(found.position - edge)))
    placed = [chosen[index] for index in range(len(choices))]
    start = min(found.position for found in placed)
    end = max(found.position + found.mark.end - found.mark.start for found in placed)
    return _QuotePlacement(sum(found.rank for found in placed), end - start, tuple(found.mark for found in placed))


def _find_occurrences(row: Row, wanted: _Quote) -> list[_Occurrence]:
    """Find each place of a quote in a row, the best ranked first."""
    if not wanted.attribute:
        return _find_in_text(row, wanted)
    found = _find_in_attributes(row, wanted)
    if wanted.attribute == WORDS:
        in_text = _find_in_text(row, wanted)
        # Words in no link may be an address that is written out.
        found = [*_on_links(row, in_text), *found] or in_text or _find_by_address(row, wanted)
    elif wanted.attribute == "onclick":
        found = found or _find_by_address(row, wanted)
    elif not found and PAGE not in row.parts:
        found = _find_in_feed_elements(row, wanted)
    return sorted(found, key=lambda occurrence: occurrence.rank)


def _attributes_meant(wanted: _Quote) -> list[str]:
    """Name the values that a quote may be, the likeliest first."""
    name = wanted.attribute.lower()
    # The first pictures of a page are often the only ones that are not loaded late.
    if name in LAZY_SOURCES:
        return [PICTURE, name]
    if name in ("src", "srcset", "style"):
        return [name, PICTURE]
    stand_ins = {"": [], "href": [name, OWN_LINK], "url": [name, "href"], "onclick": [name, WORDS]}
    return stand_ins.get(name, [name])


def _find_in_attributes(row: Row, wanted: _Quote) -> list[_Occurrence]:
    texts = _spellings(wanted)
    for name in _attributes_meant(wanted):
        found = []
        for part, value in row.attributes.items():
            if value.attribute == name and (_comparable(value.text) in texts or _is_icon_named(value, wanted)):
                found.append(_occurrence_of(row, wanted, part))
        if found:
            return found
    return []


def _find_by_address(row: Row, wanted: _Quote) -> list[_Occurrence]:
    """Find the links whose address is quoted in place of their words."""
    texts = _spellings(wanted)
    links = [part for part, value in row.attributes.items() if value.attribute in (WORDS, OWN_LINK)]
    return [_occurrence_of(row, wanted, part) for part in links if _comparable(row.attributes[part].address) in texts]


def _find_in_feed_elements(row: Row, wanted: _Quote) -> list[_Occurrence]:
    """The attributes of a feed's own elements are parts of its row, named like `media:content/duration`."""
    name = wanted.attribute.lower()
    parts = [part for part in row.parts if part.lower().endswith(f"/{name}")]
    if not parts:
        parts = [part for part in row.parts if part not in ("title", *DESCRIPTIONS)]
    return [found for part in parts for found in _find_in_parts(row, replace(wanted, part=part)) if found.rank <= 0]


def _spellings(wanted: _Quote) -> set[str]:
    """Give a quote as it is, and as an absolute address."""
    return {_comparable(wanted.text), _comparable(resolve_url(wanted.text, wanted.base) or wanted.text)}


def _comparable(text: str) -> str:
    return _squeeze(unquote(text))


def _is_icon_named(value: AttributeValue, wanted: _Quote) -> bool:
    """The words of a link that has only an icon are those that describe it."""
    return value.attribute == WORDS and value.text == value.address and f" {wanted.text} " in f" {value.hints} "


def _occurrence_of(row: Row, wanted: _Quote, part: str) -> _Occurrence:
    text_part, start, end = row.attributes[part].place or (next(iter(row.parts)), 0, 0)
    text = row.parts[text_part]
    preceding = _squeeze(text[max(0, start - 2 * len(wanted.before) - 1) : start])
    following = _squeeze(text[end : end + 2 * len(wanted.after) + 1])
    agreement = _count_agreeing(_squeeze(wanted.before)[::-1], preceding[::-1])
    agreement += _count_agreeing(_squeeze(wanted.after), following)
    position = list(row.parts).index(text_part) * _PART_DISTANCE + start
    return _Occurrence(Mark(wanted.field, part, start, end), -_HINT_WEIGHT * agreement, position)


def _on_links(row: Row, in_text: list[_Occurrence]) -> list[_Occurrence]:
    """Move occurrences to the links that they touch. A link that says more than was quoted ranks lower."""
    links = LinkPlaces(row)
    moved = []
    for found in in_text:
        mark = links.move_to_link(found.mark)
        if mark != found.mark:
            is_longer = mark.end - mark.start > found.mark.end - found.mark.start
            moved.append(replace(found, mark=mark, rank=found.rank + is_longer))
    return moved


def _find_in_text(row: Row, wanted: _Quote) -> list[_Occurrence]:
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
    best: dict[Mark, _Occurrence] = {}
    for occurrence in sorted(found, key=lambda occurrence: (occurrence.rank, occurrence.position)):
        best.setdefault(occurrence.mark, occurrence)
    return list(best.values())


def _find_as_seen(row: Row, readings: list[dict[str, VisibleText]], wanted: _Quote) -> Iterator[_Occurrence]:
    for parts in readings:
        as_seen = Row(row.parts | {part: visible.text for part, visible in parts.items()})
        for occurrence in _find_in_parts(as_seen, wanted):
            mark = occurrence.mark
            if mark.part in parts:
                start, end = parts[mark.part].to_page(mark.start, mark.end)
                position = occurrence.position - mark.start + start
                yield _Occurrence(replace(mark, start=start, end=end), occurrence.rank, position)


def _find_in_parts(row: Row, wanted: _Quote) -> list[_Occurrence]:
    needle = _squeeze(wanted.text)
    before = _squeeze(wanted.before)
    after = _squeeze(wanted.after)
    found = []
    for number, (part, text) in enumerate(row.parts.items()):
        if wanted.part not in (None, part):
            continue
        squeezed = _squeeze(text)
        index = squeezed.find(needle)
        while index >= 0:
            past = index + len(needle)
            preceding = squeezed[max(0, index - len(before)) : index]
            following = squeezed[past : past + len(after)]
            agreement = _count_agreeing(before[::-1], preceding[::-1]) + _count_agreeing(after, following)
            start = _offsets(text)[index]
            end = _offsets(text)[past - 1] + 1
            rank = _count_split_words(text, start, end, wanted.page) - _HINT_WEIGHT * agreement
            found.append(_Occurrence(Mark(wanted.field, part, start, end), rank, number * _PART_DISTANCE + start))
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


def _squeeze(text: str) -> str:
    """Drop all white space, and put accents in one form whichever way an editor saved them."""
    return unicodedata.normalize("NFD", "".join(text.split()))


@lru_cache(maxsize=8)
def _offsets(text: str) -> list[int]:
    """List where in the text each character of its squeezed form comes from."""
    return [offset for offset, character in enumerate(text) for _ in _squeeze(character)]
