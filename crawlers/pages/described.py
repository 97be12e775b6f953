"""Joins the records that a page describes in schema.org terms with the rows in which it shows them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from crawlers.digests import content_key
from crawlers.formats import Document, Element, Page, Row
from crawlers.formats.document import WHOLE
from crawlers.notices.finding import status_of_notice
from crawlers.pages.layout import Layout
from crawlers.pages.links import links_of_row
from crawlers.pages.lists import row_of_text
from crawlers.pages.rows import CELL, SPARSE, FoundRow, as_rows
from crawlers.pages.series import pair_series
from crawlers.patterns.model import Patterns, fingerprint
from crawlers.patterns.tokens import is_word, tokenise

LIST_IS_GONE = "The page still describes this record, but no longer has the list in which its other fields were marked."
# How far before a row, in characters, its title is looked for.
REACH = 600
# How much of a row's text, in characters, is searched for its day.
MOST_SEARCHED = 2000
STATUS = "status"
_STATUS_PARTS = (STATUS, "availability")
_USUAL_STATUS = "scheduled"
_TIMING_PARTS = ("date", "time", "end date", "end time")


def described_parts(row: Row) -> dict[str, str]:
    """Give the parts of a joined row that come from the page's schema.org data."""
    return {part: text for part, text in row.parts.items() if part != WHOLE and not part.startswith(CELL)}


def described_key(row: Row) -> str:
    """Give a key that is equal for a described record and for the joined row that is made of it."""
    return content_key(replace(row, parts=described_parts(row)))


def is_dismissed(row: Row, patterns: Patterns) -> bool:
    """Tell whether either half of a joined row was marked as not a record."""
    if not patterns.dismissed:
        return False
    described = described_parts(row).keys()
    halves = (described, row.parts.keys() - described)
    return any(fingerprint(row, half) in patterns.dismissed for half in halves)


def joined_rows(document: Document, layout: Layout, kept: list[FoundRow], has_title: bool) -> list[Row]:
    """Give each described record the cells of the row that shows it. It keeps its own guid, link and parts.

    A row that shows no described record is a record itself only if the marks give it a title. `kept` has the rows
    that the layout does not leave out.
    """
    page = document.page
    assert page
    if not has_title and not any(next(rule.rows(page), None) for rule in layout.lists):
        return [replace(row, doubt=LIST_IS_GONE) for row in document.rows]
    found = kept
    if layout.has_exclusions:
        found = layout.without_exclusions().find(page)
    shown = as_rows(page, found)
    wanted = {row.place for row in kept}

    pairs = _pair(document, found)
    rows = []
    for number, described in enumerate(document.rows):
        if number not in pairs:
            rows.append(described)
        elif shown[pairs[number]].place in wanted:
            rows.append(_join(described, shown[pairs[number]]))
    if has_title:
        paired = set(pairs.values())
        rows += [row for number, row in enumerate(shown) if number not in paired and row.place in wanted]
        # In the page's order, since the list is then the page's own.
        rows.sort(key=lambda row: row.place or (len(page.text), 0))
    return rows


def _join(described: Row, shown: Row) -> Row:
    doubt = described.doubt
    # However few its cells, a row that the page describes is a record.
    if not doubt and shown.doubt != SPARSE:
        doubt = shown.doubt
    parts = described.parts | shown.parts
    return replace(
        described, parts=parts, place=shown.place, doubt=doubt, moments=shown.moments, headings=shown.headings
    )


def rows_with_status_and_offsets(document: Document, found: list[FoundRow]) -> list[Row]:
    """Give the rows that the marks find, with what the page's data adds and its text seldom shows."""
    page = document.page
    assert page
    rows = as_rows(page, found)
    if any(row.offsets or _unusual_status(row) for row in document.rows):
        for described, shown in _pair(document, found).items():
            rows[shown] = _with_status_and_offsets(rows[shown], document.rows[described])
    return rows


def with_described_status(document: Document, found: list[FoundRow], rows: list[Row]) -> list[Row]:
    """Add to the rows that the marks find what the page's data says of being cancelled, postponed or sold out."""
    stated = []
    for row in document.rows:
        stated.append({part: row.parts[part] for part in _STATUS_PARTS if status_of_notice(row.parts.get(part, ""))})
    if not any(stated):
        return rows
    rows = list(rows)
    for described, shown in _pair(document, found).items():
        rows[shown] = replace(rows[shown], parts=rows[shown].parts | stated[described])
    return rows


def _with_status_and_offsets(row: Row, described: Row) -> Row:
    # An offset holds only for the time that it came with.
    timing = {part: text for part, text in described.parts.items() if part in _TIMING_PARTS and described.offsets}
    return replace(row, parts=row.parts | timing | _unusual_status(described), offsets=described.offsets)


def _unusual_status(described: Row) -> dict[str, str]:
    status = described.parts.get(STATUS, _USUAL_STATUS)
    if status == _USUAL_STATUS:
        return {}
    return {STATUS: status}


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
        """Give the numbers of the records that a stretch may show. They all have one title.

        Of several, a row shows the first, and the text that leads up to a row is about the last.
        """
        text = _folded(page.text_of(stretch))
        titles = self._titles_in(text)
        names = self._linked_from(page, stretch)
        names = [name for name in names if name.title in titles] or names
        if names:
            name = names[0] if is_own_row else names[-1]
            return tuple(self.numbers[name])
        # "Quiz" also stands in the row of "Big Quiz".
        titles = [title for title in titles if not any(title != other and title in other for other in titles)]
        if not titles:
            return ()
        title = min(titles, key=text.find) if is_own_row else max(titles, key=text.rfind)
        return tuple(sorted(self._by_title[title]))

    def _titles_in(self, text: str) -> list[str]:
        titles = []
        for word in set(text.split()):
            titles += [title for title in self._by_rarest_word.get(word, ()) if title in text]
        return titles

    def _linked_from(self, page: Page, stretch: Element) -> list[_Name]:
        names = []
        for link in links_of_row(page, stretch):
            sharing = self._by_link.get(link.address, [])
            # A link that records with different titles share, as to a box office, says nothing.
            if len(sharing) == 1:
                names += sharing
        return names


def _pair(document: Document, found: Sequence[FoundRow]) -> dict[int, int]:
    """Give for each described record that the page shows the number of its row."""
    page = document.page
    assert page
    if len(document.rows) == len(found) == 1:
        return {0: 0}
    names = _Names(document.rows)
    claims: dict[tuple[int, ...], dict[int, str]] = defaultdict(dict)
    for number, row in enumerate(found):
        for stretch in _stretches_around(found, number):
            candidates = names.candidates(page, stretch, is_own_row=stretch is row.element)
            if candidates:
                claims[candidates][number] = page.text_of(stretch)[:MOST_SEARCHED]
                break
    return pair_series(document, claims)


def _stretches_around(found: Sequence[FoundRow], number: int) -> Iterator[Element]:
    """Give the row, the elements around it that hold no other row, and then the text that leads up to it."""
    row = found[number].element
    earliest = max(0, row.start - REACH)
    if number > 0:
        earliest = max(earliest, found[number - 1].element.end)
    latest = row.end + REACH
    if number + 1 < len(found):
        latest = found[number + 1].element.start
    yield row
    for element in islice(row.ancestors(), 1, None):
        if element.start < earliest or element.end > latest:
            yield row_of_text(element, max(earliest, element.start), row.end)
            return
        yield row_of_text(element, element.start, row.end)
        yield element


def _folded(text: str) -> str:
    """Give its words in lower case, each between spaces, so that only whole words are found in another such text."""
    words = [token for token in tokenise(text.casefold()) if token.isalnum() or is_word(token)]
    return f" {' '.join(words)} "
