"""How the examples of a definition, which quote their text, become marks at exact places."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from heapq import nsmallest
from itertools import pairwise
from typing import Any, NamedTuple

from crawlers.attribute_values.elements import page_values, parts_with
from crawlers.attribute_values.feeds import with_attribute_values
from crawlers.attribute_values.pieces import name_piece
from crawlers.formats import Document, Page, Row
from crawlers.formats.attributes import WORDS, split_part
from crawlers.patterns.marks import PAGE, Example, Mark, MarkError, check_mark_count, quote, text_part_of
from crawlers.patterns.quote_search import Quote, QuoteMatch, attributes_meant, find_in_attributes, find_occurrences
from crawlers.visible.descriptions import with_looks
from crawlers.visible.text import is_unseen

# A short quote can stand thousands of times on a page. These two bound the combinations that are tried.
_MOST_ANCHORS = 30
_MOST_NEIGHBOURS = 12
# Two rows together take about twice the text of one.
_FARTHER_IF_SEEN = 1.8
# An element with more characters than this around an example's marks is more likely the list than one row of it.
_LONGEST_CARD = 500


class _QuotePlacement(NamedTuple):
    """One way to lay all of an example's quotes on a row."""

    rank: int
    width: int
    marks: tuple[Mark, ...]


def resolve_examples(document: Document, examples: Sequence[Mapping[str, Any]]) -> list[Example]:
    """Find the row that each example means, and its marks in that row."""
    resolved: list[Example] = []
    for number, example in enumerate(examples, 1):
        with naming_example(number):
            resolved.append(_resolve_in_rows(document, example, taken=[earlier.row for earlier in resolved]))
    return resolved


def resolve_page_examples(page: Page, examples: Sequence[Mapping[str, Any]]) -> tuple[list[Example], list[Mark]]:
    """Find the marks of each record on the page, and a mark in each row that is not a record."""
    row = Row({PAGE: page.text})
    records = []
    dismissed: list[Mark] = []
    for number, example in enumerate(examples, 1):
        with naming_example(number):
            quotes = [replace(wanted, base=page.base) for wanted in parse_marks(example)]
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
def naming_example(number: int) -> Iterator[None]:
    try:
        yield
    except MarkError as error:
        raise MarkError(f"Example {number}: {error}") from None


def _resolve_in_rows(document: Document, example: Mapping[str, Any], taken: list[Row]) -> Example:
    quotes = [replace(wanted, base=document.url) for wanted in parse_marks(example)]
    number = example.get("row")
    placed = place_quotes(candidate_rows(document, number), quotes, number, taken)
    if not quotes:
        return placed
    return replace(placed, unknown=unknown_fields(example))


def place_quotes(rows: list[Row], quotes: list[Quote], number: int | None, taken: list[Row]) -> Example:
    """Among rows that fit equally well, one that no earlier example took goes first."""
    rows = [with_looks(row) for row in rows]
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
    return Example(row, placement.marks)


def _count_within_links(row: Row, placement: _QuotePlacement) -> int:
    """Count the marks on only some of the words of a link that is marked too, in a feed's row."""
    links = [mark for mark in placement.marks if mark.is_on_attribute and row.attributes[mark.part].address]
    count = 0
    for link in links:
        words = replace(link, part=text_part_of(row, link))
        inner = [mark for mark in placement.marks if mark.overlaps(words)]
        count += sum(mark.end - mark.start < link.end - link.start for mark in inner)
    return count


def _with_values_meant(page: Page, quotes: list[Quote]) -> Row:
    names = {name for wanted in quotes for name in attributes_meant(wanted)}
    return Row({PAGE: page.text}, attributes=page_values(page, PAGE, parts_with(page, sorted(names))))


def _as_piece(page: Page, wanted: Quote) -> Quote:
    """Take a quote that is the whole of no such attribute for a piece of one."""
    if not wanted.attribute or wanted.attribute.endswith(")"):
        return wanted
    row = _with_values_meant(page, [wanted])
    if find_in_attributes(row, wanted):
        return wanted
    attribute = wanted.attribute.lower()
    piece = " ".join(wanted.text.split())
    wholes = [value.text for value in row.attributes.values() if value.attribute == attribute and piece in value.text]
    names = (name_piece(attribute, whole, piece) for whole in wholes)
    return replace(wanted, attribute=next(filter(None, names), wanted.attribute))


def _place_on_page(page: Page, row: Row, quotes: list[Quote]) -> tuple[Mark, ...]:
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


def _explain_failure(rows: list[Row], quotes: list[Quote], number: int | None) -> str:
    for wanted in quotes:
        if any(find_occurrences(row, wanted) for row in rows):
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
        if all(find_occurrences(row, wanted) for wanted in quotes):
            return f"The marks {texts} overlap. Each stretch of text can belong to one field only."
    return f"No single row holds all of {texts}. An example is one record."


# Reading an example


def parse_marks(example: Any) -> list[Quote]:
    if not isinstance(example, Mapping) or not isinstance(example.get("marks"), Mapping):
        raise MarkError('It needs "marks", such as {"marks": {"title": "The Lanterns"}}.')
    quotes = []
    for field, given in example["marks"].items():
        quotes += _parse_pieces(field, given)
    # Before they are placed, which takes far longer.
    check_mark_count(len(quotes))
    return quotes


def _parse_dismissed_text(example: Mapping[str, Any]) -> list[Quote]:
    if "text" not in example:
        raise MarkError('It has no marks, so it needs "text" from the row that is not a record.')
    quotes = parse_marks({"marks": {"text": example["text"]}})
    if not quotes:
        raise MarkError('Its "text" is empty.')
    return quotes


def _parse_pieces(field: str, given: Any) -> list[Quote]:
    if isinstance(given, list):
        return [_parse_quote(field, piece) for piece in given]
    return [_parse_quote(field, given)]


def _parse_quote(field: str, given: Any) -> Quote:
    if isinstance(given, str):
        given = {"text": given}
    if not isinstance(given, Mapping) or not isinstance(given.get("text"), str) or not given["text"].strip():
        raise MarkError(f"The mark for {quote(field)} must be the marked text, in quotes.")
    hints = {key: given[key] for key in ("before", "after", "part", "attribute") if given.get(key) is not None}
    if not all(isinstance(hint, str) for hint in hints.values()):
        raise MarkError(f'"before", "after", "part" and "attribute" of the mark for {quote(field)} must be text.')
    if "attribute" in hints:
        hints["attribute"] = hints["attribute"].strip().removeprefix("@")
    return Quote(field, given["text"], **hints)


def candidate_rows(document: Document, number: Any) -> list[Row]:
    if number is None:
        return document.rows
    if type(number) is not int:
        raise MarkError(f'"row" is {number!r}, but must be a whole number, without quotes.')
    if not 0 <= number < len(document.rows):
        raise MarkError(f"There is no row {number!r}: the source has {len(document.rows)} rows, counted from 0.")
    return [document.rows[number]]


# Placing its quotes


def _find_placements(row: Row, quotes: list[Quote]) -> list[_QuotePlacement]:
    """Around each place of the rarest quote, try the nearest places of the others."""
    choices = []
    for wanted in quotes:
        occurrences = find_occurrences(row, wanted)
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


def _best_ranked(occurrences: list[QuoteMatch]) -> list[QuoteMatch]:
    return [found for found in occurrences if found.rank == occurrences[0].rank]


def _nearest(occurrences: list[QuoteMatch], anchor: QuoteMatch) -> list[QuoteMatch]:
    return nsmallest(_MOST_NEIGHBOURS, occurrences, key=lambda one: (one.rank, abs(one.position - anchor.position)))


def _place_from(edge: int, choices: list[list[QuoteMatch]]) -> _QuotePlacement | None:
    """Give each quote its best free occurrence, the nearest after `edge` among equals. The rarest chooses first."""
    chosen: dict[int, QuoteMatch] = {}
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
