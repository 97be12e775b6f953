"""Finds the list that a definition's examples are about, and the part that each of their marks means.

Data repeats itself: one title stands in two lists, and a start equals an end. So places are compared over all examples,
by their `part` hints, by whether they are a whole value, and by how well a key's name suits the field's.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import Any, NamedTuple

from crawlers.field_names import TITLES, words_of
from crawlers.formats import Document, Page, Row, UnreadableDocument
from crawlers.formats.data.lists import data_lists, in_list
from crawlers.formats.data.records import family_of, read_text
from crawlers.formats.data.roles import (
    HOUSEKEEPING_WORDS,
    JUDGED_ROWS,
    DataPart,
    Role,
    ranked_parts,
    telling_keys,
    telling_words,
)
from crawlers.formats.data.trees import HAVING, KEYED, STEPS
from crawlers.formats.document import REPEATED
from crawlers.formats.limits import spread
from crawlers.patterns.marks import Example, Mark, MarkError
from crawlers.patterns.quote_search import Quote, squeeze
from crawlers.patterns.quotes import (
    candidate_rows,
    naming_example,
    parse_marks,
    place_quotes,
    resolve_examples,
    resolve_page_examples,
    unknown_fields,
)

# Of the rows that hold an example's texts, so many are compared.
MOST_ROWS_COMPARED = 300

_INDEX = re.compile(r"\[[\d*]*\]|\.(?:\d+|\*)(?=\.|$)|^\$\.|@")
_SCALAR = re.compile(r"-?\d+\.\d+|[Tt]rue|[Ff]alse")
# What a part costs that has nothing to do with the hint.
_OTHER_PART = 2
_FIELD_ROLES = {"link": Role.LINK, "url": Role.LINK, "image": Role.PICTURE, "title": Role.TITLE, "name": Role.TITLE}


class Placed(NamedTuple):
    """Examples, and the document in the list that has them."""

    document: Document
    examples: list[Example]


class _Fit(NamedTuple):
    """How badly a quote suits a part. Less is better."""

    # 0 for the part that its hint names, 1 for one that ends alike, 2 for any other.
    hint: int
    lacks_context: bool
    is_piece: bool


@dataclass(frozen=True, slots=True)
class _RowFit:
    row: Row
    # For each quote: the parts that hold it.
    places: list[dict[str, _Fit]]

    @property
    def cost(self) -> tuple[int, int]:
        best = [min(places.values()) for places in self.places if places]
        return sum(fit.hint for fit in best), sum(fit.lacks_context + fit.is_piece for fit in best)


def names_parts(examples: Sequence[Any]) -> bool:
    """Tell whether a mark has a `part`, which on a page means that it is about the data in the page's scripts."""
    with suppress(MarkError):
        return any(wanted.part for example in examples for wanted in parse_marks(example))
    return False


def place_in_data(document: Document, examples: Sequence[Any], many: Collection[str]) -> Placed | None:
    """Place the examples in a document's data. None if it has none, or is a page whose own text they are about."""
    if document.page is None:
        return None if document.tree is None else _place_in_best_list(document, examples, many)
    if not examples or (not names_parts(examples) and _stand_on(document.page, examples)):
        return None
    with suppress(MarkError):
        return _place_in_best_list(document, examples, many)
    return None


def _stand_on(page: Page, examples: Sequence[Any]) -> bool:
    """Tell whether the page's text has each quoted text. Placing them takes far longer."""
    text = squeeze(page.text)
    with suppress(MarkError):
        quotes = [wanted for example in examples for wanted in parse_marks(example) if not wanted.attribute]
        if not all(squeeze(wanted.text) in text for wanted in quotes):
            resolve_page_examples(page, examples)
        return True
    return False


def place_on_rows(document: Document, examples: Sequence[Any]) -> list[Example]:
    """Place the examples on the rows of a feed, or of a list that is chosen already."""
    if document.list_path:
        return place_in_list(document, examples)
    return resolve_examples(document, examples)


def _place_in_best_list(document: Document, examples: Sequence[Any], many: Collection[str]) -> Placed:
    """Place the examples in the list that suits them best. If none has them, the likeliest explains why."""
    best: Placed | None = None
    least_cost: tuple[int, ...] = ()
    failure = MarkError("The source has no list of records at the moment, so the examples cannot be found.")
    for number, found in enumerate(data_lists(document)):
        if best and not any(least_cost) and found.count <= len(best.document.rows):
            continue
        try:
            listed = in_list(document, found.path)
            placed = Placed(listed, place_in_list(listed, examples, many))
        except (MarkError, UnreadableDocument) as error:
            if number == 0:
                failure = MarkError(str(error))
            continue
        cost = _list_cost(listed, examples, placed.examples, many)
        if best is None or cost < least_cost or (cost == least_cost and _is_selection_from(best, placed)):
            best = placed
            least_cost = cost
        if not examples:
            break
    if best is None:
        raise failure
    return best


def _is_selection_from(few: Placed, many: Placed) -> bool:
    """Tell whether a list, such as that of highlights, only repeats some records of another."""
    is_joined = KEYED in many.document.list_path[-2:] or HAVING in [step[:1] for step in few.document.list_path]
    is_inside = many.document.list_path[: len(few.document.list_path)] == few.document.list_path
    if is_joined or is_inside or len(few.document.rows) >= len(many.document.rows) or not few.examples[0].marks:
        return False
    own, others = (_marked_values(placed) for placed in (few, many))
    return own < others


def _marked_values(placed: Placed) -> set[tuple[str | None, ...]]:
    parts = [mark.part for mark in sorted(placed.examples[0].marks, key=lambda mark: mark.field)]
    return {tuple(map(row.parts.get, parts)) for row in placed.document.rows}


def _list_cost(
    document: Document, examples: Sequence[Any], placed: list[Example], many: Collection[str]
) -> tuple[int, ...]:
    """Count what speaks against a list, the weightiest first."""
    unmet_hints = 0
    for given, example in zip(examples, placed, strict=True):
        for wanted in parse_marks(given):
            parts = [mark.part for mark in example.marks if mark.field == wanted.field and not mark.is_on_attribute]
            unmet_hints += min((_hint_cost(wanted.part, part) for part in parts), default=0)
    sharing_a_row = len(placed) - len({tuple(example.row.parts.items()) for example in placed})

    lists = {part.name for part in ranked_parts([row.parts for row in document.rows]) if part.is_list}
    marks = [mark for example in placed for mark in example.marks]
    items_outside_lists = sum(mark.field in many and family_of(mark.part) not in lists for mark in marks)

    # A record's single values are its own, and neither those of its group nor those of one item of a list in it.
    steps = pairwise(("group", *document.list_path[:-1]))
    groups = tuple(f"{key}." for key, step in steps if step in STEPS)
    not_own = 0
    for mark in marks:
        if mark.field not in many and (mark.part.startswith(groups) or family_of(mark.part) in lists):
            not_own += 1 + (mark.field.lower() in TITLES) + (REPEATED in mark.part)
    pieces = sum(not mark.is_whole(example.row) for example in placed for mark in example.marks)
    return unmet_hints, sharing_a_row, items_outside_lists, not_own, pieces


def place_in_list(document: Document, examples: Sequence[Any], many: Collection[str] = ()) -> list[Example]:
    """Find the row that each example means in a list of data, and its marks in that row."""
    texts: list[str] = []
    quotes = []
    fits: list[_RowFit] = []
    for number, example in enumerate(examples, 1):
        with naming_example(number):
            rows = candidate_rows(document, example.get("row"))
            quotes.append([_as_written(wanted, rows, document.url) for wanted in parse_marks(example)])
            if len(rows) > 1:
                texts = texts or [squeeze("\0".join(row.parts.values())) for row in rows]
                needles = [squeeze(wanted.text) for wanted in quotes[-1] if not wanted.attribute]
                holding = (row for row, text in zip(rows, texts, strict=True) if all(map(text.__contains__, needles)))
                rows = list(islice(holding, MOST_ROWS_COMPARED)) or _rows_to_explain(rows, texts, needles)
            fits.append(_best_row(rows, quotes[-1], example.get("row"), [fit.row for fit in fits]))

    families = _choose_families(document, quotes, fits, many)
    placed = []
    for number, (example, own, fit) in enumerate(zip(examples, quotes, fits, strict=True), 1):
        with naming_example(number):
            placed.append(replace(_with_marks(fit, own, families), unknown=unknown_fields(example)))
    return placed


def _as_written(wanted: Quote, rows: list[Row], base: str) -> Quote:
    """Give a quote the text that its value has in the rows.

    It may have been copied from the source, with tags and references, or from a program that shows 12.50 as 12.5.
    """
    wanted = replace(wanted, base=base)
    text, _ = read_text(wanted.text)
    is_scalar = _SCALAR.fullmatch(text)
    if wanted.attribute or not text or (text == wanted.text and not is_scalar):
        return wanted
    values = [value for row in rows for part, value in row.parts.items() if _is_hinted(wanted.part, part)]
    if is_scalar and text not in values:
        alike = (value for value in values if _SCALAR.fullmatch(value) and _scalar(value) == _scalar(text))
        return replace(wanted, text=next(alike, text))
    if any(wanted.text in value for value in values):
        return wanted
    return replace(wanted, text=text)


def _is_hinted(hint: str | None, part: str) -> bool:
    return _hint_cost(hint, part) < _OTHER_PART


def _scalar(text: str) -> float | str:
    if text.isalpha():
        return text.lower()
    return float(text)


def _rows_to_explain(rows: list[Row], texts: list[str], needles: list[str]) -> list[Row]:
    """Give a row for each text that any has, which is enough to say what is wrong."""
    firsts = [next((number for number, text in enumerate(texts) if needle in text), 0) for needle in needles]
    return [rows[number] for number in firsts]


def _best_row(rows: list[Row], quotes: list[Quote], number: int | None, taken: list[Row]) -> _RowFit:
    if quotes and any(wanted.attribute for wanted in quotes) and number is None:
        rows = [row for row in rows if _holds(row, quotes)] or rows
    fits = [_RowFit(row, [_places_in(row, wanted) for wanted in quotes]) for row in rows]
    whole = [
        fit for fit in fits if all(places or one.attribute for places, one in zip(fit.places, quotes, strict=True))
    ]
    if not whole or not quotes:
        # This finds what is quoted as it is seen, or else says what is missing.
        row = place_quotes(rows, [replace(wanted, part=None) for wanted in quotes], number, taken).row
        return _RowFit(row, [{} for _ in quotes])
    return min(whole, key=lambda fit: (fit.cost, fit.row in taken))


def _holds(row: Row, quotes: list[Quote]) -> bool:
    with suppress(MarkError):
        return all(place_quotes([row], [replace(wanted, part=None)], None, []) for wanted in quotes if wanted.attribute)
    return False


def _places_in(row: Row, wanted: Quote) -> dict[str, _Fit]:
    needle = squeeze(wanted.text)
    in_context = squeeze(wanted.before + wanted.text + wanted.after)
    places = {}
    for part, text in row.parts.items():
        squeezed = squeeze(text)
        if needle in squeezed:
            has_context = in_context != needle and in_context in squeezed
            places[part] = _Fit(_hint_cost(wanted.part, part), not has_context, squeezed != needle)
    return places


def _hint_cost(hint: str | None, part: str) -> int:
    if not hint or hint == part:
        return 0
    name = family_of(part)
    meant = _INDEX.sub("", hint).replace("/", ".")
    if name in (hint, meant):
        return 0
    if name.endswith(f".{meant}") or meant.endswith(f".{name}"):
        return 1
    return _OTHER_PART


def _choose_families(
    document: Document, quotes: list[list[Quote]], fits: list[_RowFit], many: Collection[str]
) -> dict[str, list[str]]:
    """Order for each field the parts that hold its marks, the likeliest first."""
    rows = [row.parts for row in spread(document.rows, JUDGED_ROWS)]
    described = {part.name: part for part in ranked_parts([fit.row.parts for fit in fits]) + ranked_parts(rows)}
    # By field and part: in how many examples it is among the best places.
    votes: dict[str, Counter[str]] = {}
    for own, fit in zip(quotes, fits, strict=True):
        for wanted, places in zip(own, fit.places, strict=True):
            votes.setdefault(wanted.field, Counter()).update(dict.fromkeys(map(family_of, _best_of(places)), 1))

    def turn(field: str) -> tuple[bool, int]:
        """A field with one place, or with a key of its own name, chooses first."""
        return len(votes[field]) > 1, min((_name_cost(field, described[name]) for name in votes[field]), default=0)

    taken: set[str] = set()
    families = {}
    for field in sorted(votes, key=turn):
        lacking = [
            fit.row for own, fit in zip(quotes, fits, strict=True) if own and all(one.field != field for one in own)
        ]
        costs = {}
        for name, count in votes[field].items():
            # An example without the field should lack the part too.
            unexplained = sum(name in row.parts for row in lacking)
            costs[name] = (-count, unexplained, name in taken, *_twin_cost(field, described[name], field in many))
        families[field] = sorted(costs, key=costs.__getitem__)
        taken.update(families[field][:1])
    return families


def _best_of(places: dict[str, _Fit]) -> list[str]:
    best = min(places.values(), default=None)
    return [part for part, fit in places.items() if fit == best]


def _twin_cost(field: str, part: DataPart, is_list: bool) -> tuple[float, ...]:
    """Judge one of several parts that the examples do not tell apart. Less is better."""
    other_words = set(telling_words(part.name)).difference(words_of(field))
    return (
        is_list and not part.is_list,
        not HOUSEKEEPING_WORDS.isdisjoint(other_words),
        _name_cost(field, part),
        part.is_clutter and part.role is not Role.COPY,
        part.is_list,
        -round(part.filled, 1),
        len(telling_keys(part.name)),
        len(other_words),
    )


def _name_cost(field: str, part: DataPart) -> int:
    wanted = set(words_of(field))
    words = set(telling_words(part.name))
    if wanted == words:
        return 0
    if wanted & words or _FIELD_ROLES.get(field.lower()) is part.role:
        return 1
    return 2


def _with_marks(fit: _RowFit, quotes: list[Quote], families: Mapping[str, list[str]]) -> Example:
    """Mark the whole values at once, and leave the pieces to the search for quotes."""
    row = fit.row
    marks: list[Mark] = []
    pieces = []
    for wanted, places in zip(quotes, fit.places, strict=True):
        if not places:
            pieces.append(replace(wanted, part=None))
            continue
        order = families[wanted.field]
        used = {mark.part for mark in marks if mark.field == wanted.field}
        used.update(
            piece.part for piece in pieces if piece.field == wanted.field and piece.text == wanted.text and piece.part
        )
        part = min(_best_of(places), key=lambda part: (part != wanted.part, order.index(family_of(part)), part in used))
        if wanted.attribute and not _is_address(row, part, wanted):
            pieces.append(replace(wanted, part=None))
        elif squeeze(row.parts[part]) == squeeze(wanted.text):
            marks.append(Mark(wanted.field, part, 0, len(row.parts[part])))
        else:
            pieces.append(replace(wanted, part=part))
    if not pieces:
        return Example(row, tuple(marks))
    placed = place_quotes([row], pieces, None, [])
    return Example(placed.row, (*marks, *placed.marks))


def _is_address(row: Row, part: str, wanted: Quote) -> bool:
    """A link field's mark is the value itself if that is no HTML, in which it would be a link's words."""
    return part not in row.html_parts and squeeze(row.parts[part]) == squeeze(wanted.text)
