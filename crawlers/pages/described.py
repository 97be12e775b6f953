"""Joins the records that a page describes in schema.org terms with the rows in which it shows them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from crawlers.documents import Document, Element, Page, Row
from crawlers.identity import content_key
from crawlers.pages.layout import CELL, SPARSE, WHOLE, Found, Layout, as_rows
from crawlers.pages.own_links import MOST_ANCHORS, link_of
from crawlers.pages.runs import row_of_text
from crawlers.patterns.model import Patterns, fingerprint
from crawlers.patterns.shapes import is_word, tokens
from crawlers.values import find_values

LIST_IS_GONE = "The page still describes this record, but no longer has the list in which its other fields were marked."
# How far before a row, in characters, its title is looked for.
REACH = 600
MOST_DATED_TWINS = 400
STATUS = "status"
_USUAL_STATUS = "scheduled"
_TIMING_PARTS = ("date", "time", "end date", "end time")


def described_parts(row: Row) -> dict[str, str]:
    """The parts of a joined row that come from the page's schema.org data."""
    return {part: text for part, text in row.parts.items() if part != WHOLE and not part.startswith(CELL)}


def described_key(row: Row) -> str:
    """Equal for a described record and for the joined row that is made of it."""
    return content_key(replace(row, parts=described_parts(row)))


def is_dismissed(row: Row, patterns: Patterns) -> bool:
    """Whether either half of a joined row was marked as not a record."""
    if not patterns.dismissed:
        return False
    described = described_parts(row).keys()
    halves = (described, row.parts.keys() - described)
    return any(fingerprint(row, half) in patterns.dismissed for half in halves)


def joined_rows(document: Document, layout: Layout, has_title: bool) -> list[Row]:
    """Each described record, with the cells of the row that shows it. It keeps its own guid, link and parts.

    A row that shows no described record is a record itself only if the marks give it a title.
    """
    page = document.page
    assert page
    if not has_title and not any(next(items.rows(page), None) for items in layout.lists):
        return [replace(row, doubt=LIST_IS_GONE) for row in document.rows]
    found = layout.without_exclusions().find(page)
    shown = as_rows(page, found)
    wanted = {row.place for row in shown}
    if layout.has_exclusions:
        wanted = {(row.element.start, row.element.end) for row in layout.find(page)}

    pairs = _pair(document, found)
    rows = []
    for number, described in enumerate(document.rows):
        if number not in pairs:
            rows.append(described)
            continue
        row = shown[pairs[number]]
        if row.place in wanted:
            # However few its cells, a row that the page describes is a record.
            doubt = "" if row.doubt == SPARSE else row.doubt
            parts = described.parts | row.parts
            rows.append(
                replace(described, parts=parts, place=row.place, doubt=described.doubt or doubt, headings=row.headings)
            )
    if has_title:
        paired = set(pairs.values())
        rows += [row for number, row in enumerate(shown) if number not in paired and row.place in wanted]
        # In the page's order, since the list is then the page's own.
        rows.sort(key=lambda row: row.place or (len(page.text), 0))
    return rows


def rows_with_status_and_offsets(document: Document, layout: Layout) -> list[Row]:
    """The rows that the marks find, with what the page's data adds and its text seldom shows."""
    page = document.page
    assert page
    found = layout.find(page)
    rows = as_rows(page, found)
    if any(row.offsets or _unusual_status(row) for row in document.rows):
        for described, shown in _pair(document, found).items():
            rows[shown] = _with_status_and_offsets(rows[shown], document.rows[described])
    return rows


def _with_status_and_offsets(row: Row, described: Row) -> Row:
    # An offset holds only for the time that it came with.
    timing = {part: text for part, text in described.parts.items() if part in _TIMING_PARTS and described.offsets}
    return replace(row, parts=row.parts | timing | _unusual_status(described), offsets=described.offsets)


def _unusual_status(described: Row) -> dict[str, str]:
    status = described.parts.get(STATUS, _USUAL_STATUS)
    return {} if status == _USUAL_STATUS else {STATUS: status}


@dataclass(frozen=True, slots=True)
class _Name:
    """What described records go by. The dates of a series share one."""

    title: str
    link: str | None


class _Names:
    """Finds the described record that a stretch of the page names or links to."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.numbers: dict[_Name, list[int]] = defaultdict(list)
        for number, row in enumerate(rows):
            self.numbers[_Name(_folded(row.parts["title"]), row.link)].append(number)
        self._by_link: dict[str | None, list[_Name]] = defaultdict(list)
        self._by_title: dict[str, list[int]] = defaultdict(list)
        for name, numbers in self.numbers.items():
            self._by_link[name.link].append(name)
            self._by_title[name.title] += numbers
        counts = Counter(word for title in self._by_title for word in set(title.split()))
        self._by_rarest_word: dict[str, list[str]] = defaultdict(list)
        for title in self._by_title:
            self._by_rarest_word[min(title.split(), key=counts.__getitem__, default="")].append(title)

    def candidates(self, page: Page, stretch: Element, is_own_row: bool) -> tuple[int, ...]:
        """The numbers of the records that it may show. They all have one title."""
        text = _folded(page.text_of(stretch))
        titles = [t for word in set(text.split()) for t in self._by_rarest_word.get(word, ()) if t in text]
        linked = [self._by_link[link] for link in _links(page, stretch) if link in self._by_link]
        # A link that records with different titles share, as to a box office, says nothing.
        names = [sharing[0] for sharing in linked if len(sharing) == 1]
        names = [name for name in names if name.title in titles] or names
        if names:
            return tuple(self.numbers[names[0] if is_own_row else names[-1]])
        # "Quiz" also stands in the row of "Big Quiz".
        titles = [title for title in titles if not any(title != other and title in other for other in titles)]
        if not titles:
            return ()
        title = min(titles, key=text.find) if is_own_row else max(titles, key=text.rfind)
        return tuple(sorted(self._by_title[title]))


def _pair(document: Document, found: Sequence[Found]) -> dict[int, int]:
    """For each described record that the page shows, the number of its row."""
    page = document.page
    assert page
    if len(document.rows) == len(found) == 1:
        return {0: 0}
    names = _Names(document.rows)
    claims: dict[tuple[int, ...], list[tuple[int, Element]]] = defaultdict(list)
    for number, row in enumerate(found):
        for stretch in _stretches_around(found, number):
            if candidates := names.candidates(page, stretch, is_own_row=stretch is row.element):
                claims[candidates].append((number, stretch))
                break
    pairs: dict[int, int] = {}
    for candidates, claimants in claims.items():
        for described, number in _pair_twins(document, candidates, claimants).items():
            pairs.setdefault(described, number)
    return pairs


def _stretches_around(found: Sequence[Found], number: int) -> Iterator[Element]:
    """The row, the elements that hold no other row, and then the text that leads up to it."""
    row = found[number].element
    earliest = found[number - 1].element.end if number else 0
    latest = found[number + 1].element.start if number + 1 < len(found) else row.end + REACH
    earliest = max(earliest, row.start - REACH)
    yield row
    for element in islice(row.ancestors(), 1, None):
        if element.start < earliest or element.end > latest:
            yield row_of_text(element, max(earliest, element.start), row.end)
            return
        yield row_of_text(element, element.start, row.end)
        yield element


def _pair_twins(
    document: Document, candidates: Sequence[int], claimants: Sequence[tuple[int, Element]]
) -> dict[int, int]:
    """Records with one title are told apart by their day and time, and failing that by their order."""
    assert document.page
    if len(candidates) == len(claimants) == 1:
        return {candidates[0]: claimants[0][0]}
    pairs: dict[int, int] = {}
    for number, stretch in claimants if len(candidates) <= MOST_DATED_TWINS else ():
        best = _on_the_same_day(document, candidates, document.page.text_of(stretch)[:REACH])
        if len(best) == 1:
            pairs.setdefault(best[0], number)
    paired = set(pairs.values())
    records_left = [candidate for candidate in candidates if candidate not in pairs]
    rows_left = [number for number, _ in claimants if number not in paired]
    if len(records_left) == len(rows_left) or len(candidates) == 1:
        pairs.update(zip(records_left, rows_left, strict=False))
    return pairs


def _on_the_same_day(document: Document, candidates: Sequence[int], text: str) -> list[int]:
    dates = [text[value.start : value.end] for value in find_values(text, document.language) if value.type == "date"]
    numbers = {token.lstrip("0") for date in dates for token in tokens(date)}
    on_day = [n for n in candidates if document.rows[n].parts.get("date", "")[8:10].lstrip("0") in numbers]
    at_time = [n for n in on_day if document.rows[n].parts.get("time", "\0")[:5] in text]
    return at_time or on_day


def _links(page: Page, stretch: Element) -> list[str]:
    around = islice(stretch.ancestors(), 1, 4)
    anchors = (element for element in [*around, *stretch.descendants()] if element.tag == "a")
    return [link for anchor in islice(anchors, MOST_ANCHORS) if (link := link_of(anchor, page))]


def _folded(text: str) -> str:
    """Its words in lower case, each between spaces, so that only whole words are found in another such text."""
    words = [token for token in tokens(text.casefold()) if token.isalnum() or is_word(token)]
    return f" {' '.join(words)} "
