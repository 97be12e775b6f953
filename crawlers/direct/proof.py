"""A direct request, and the proof that it gives what a rendering shows.

The proof is to do what a run would do: make the request without the page, fill the template, and read the result with
the crawler's own extractor. Every record must come out as it does from the rendering, and no other.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from html import unescape
from itertools import islice

from crawlers.direct.doubts import InDoubt
from crawlers.direct.entries import DataEntry, SeenStates, is_status_key
from crawlers.direct.explaining import Explainer
from crawlers.direct.induction import RowOutline, find_container, frames_around, make_template, outline_rows
from crawlers.direct.ordering import EntryOrder, as_shown, find_order, guess_hidden
from crawlers.direct.series import ListAnswer, RequestSeries, Send
from crawlers.direct.template import FixedHtml, PageTemplate, all_pieces
from crawlers.errors import FieldmarkError
from crawlers.extractor import Extractor
from crawlers.formats import Document, Element, Page
from crawlers.formats.html.reader import read_page
from crawlers.pages.lists import row_of
from crawlers.pages.rows import FoundRow
from crawlers.sources import FetchError

# A single row shows nothing of what is fixed and what comes from the data.
FEWEST_ROWS = 2
MOST_ROWS = 5000
# So many guesses at the entries that a page leaves out are looked at, and so many are put to the proof.
MOST_GUESSES = 20
MOST_SELECTIONS = 3
# Later pages are fetched for no more entries than this many for each row.
MOST_ENTRIES_A_ROW = 3
# So many elements around a row are tried as the one into which the page puts fetched markup.
MOST_WRAPPERS = 3
# For the names of months and days, if the page does not say its language or says the wrong one.
COMMON_LANGUAGES = ("de", "nl", "fr", "es", "it", "pt", "sv", "da", "nb", "pl", "cs", "fi")

NO_REQUEST = "Its list is in none of the data that the page loads."
OTHER_ROWS = "The page shows other rows than its data has, and the data does not tell which."
OTHER_VALUES = "The page shows something that could not be found in its data."
OTHER_REQUEST = "The page puts its records together from several places."
TOO_FEW = "The list is too short to tell how the page shows its data."
NO_ROWS_MARKED = "Its records are taken from data that the page has only once it is open."
NEXT_PAGES = "The list goes on on further pages."
DESCRIBED = "Some of its values come from what the page tells search engines."


@dataclass(frozen=True, slots=True)
class DirectRequest:
    series: RequestSeries
    # The rendering's address, against which links are resolved.
    page_url: str
    template: PageTemplate
    # For an answer that has entries.
    order: EntryOrder = field(default_factory=EntryOrder)
    seen: SeenStates | None = None
    # For one that is markup: what each row has in it.
    row_sign: str = ""

    def rebuild_page(self, send: Send, now: datetime) -> str:
        """Make the request, and give the page as it would be rendered. Or raise InDoubt or FieldmarkError."""
        return self.page_of(list(self.series.fetch(send, now, self.row_sign)))

    def page_of(self, answers: Sequence[ListAnswer]) -> str:
        if self.seen is None:
            markup = "".join(answer.markup for answer in answers)
            if self.row_sign not in markup:
                raise InDoubt("The page’s data has no rows.")
            return self.template.top + markup + self.template.bottom
        entries = self.seen.shown(entries_of(answers))
        if not entries:
            raise InDoubt("The page’s data has no records.")
        return self.template.fill(self.order.sorted(entries))


class Unproven(Exception):
    """The browser stays. The message says why."""


def prove(
    candidates: Sequence[RequestSeries],
    extractor: Extractor,
    document: Document,
    send: Send,
    now: datetime,
    known: DirectRequest | None,
) -> tuple[DirectRequest, str]:
    """Give the first candidate that reads as the rendering does, with the page that it gives. Or raise Unproven."""
    if extractor.layout is None:
        raise Unproven(NO_ROWS_MARKED)
    if extractor.next_link:
        raise Unproven(NEXT_PAGES)
    if document.rows and (extractor.has_finished_rows or extractor.takes_status_and_offsets):
        raise Unproven(DESCRIBED)
    rendering = _Rendering(extractor, document, known)
    reasons = []
    for series in candidates:
        try:
            return rendering.prove(series, send, now)
        except (Unproven, InDoubt) as objection:
            reasons.append(str(objection))
        except FieldmarkError as error:
            reasons.append(describe_failure(error))
    raise Unproven([*reasons, NO_REQUEST][0])


def entries_of(answers: Sequence[ListAnswer]) -> list[DataEntry]:
    return [entry for answer in answers for entry in answer.entries]


def describe_failure(error: FieldmarkError) -> str:
    """The error's own sentence tells how to mend a source's address, and may quote an answer."""
    if isinstance(error, FetchError) and error.kind == "robots":
        return "The site’s robots.txt asks crawlers not to fetch the page’s data."
    if isinstance(error, FetchError):
        return "The page’s data cannot be fetched without opening the page."
    return "The data that the page loads could not be read."


class _Rendering:
    def __init__(self, extractor: Extractor, document: Document, known: DirectRequest | None) -> None:
        assert extractor.layout
        assert document.page
        self._extractor = extractor
        self._document = document
        self._known = known
        self._page: Page = document.page
        self._rows, left_out = extractor.layout.survey(document.page)
        if not FEWEST_ROWS <= len(self._rows) <= MOST_ROWS:
            raise Unproven(TOO_FEW)
        # An entry may also be shown as a row that is not a record.
        others = [_row_at(self._page, row.place) for row in left_out if row.place]
        self._with_left_out = sorted([*self._rows, *others], key=lambda row: row.element.start)
        self._outcome = self._outcome_of(document)

    def prove(self, series: RequestSeries, send: Send, now: datetime) -> tuple[DirectRequest, str]:
        row_sign = _sign_of(self._rows) if series.place.markup_key else ""
        series, answers = self._fetch(series, send, now, row_sign)
        if series.place.markup_key:
            requests = self._for_markup(series, row_sign)
        else:
            requests = self._for_entries(series, entries_of(answers))
        for request in requests:
            with suppress(InDoubt):
                html = request.page_of(answers)
                rebuilt = read_page(html, self._document.url, self._document.fetched_at)
                if self._outcome_of(rebuilt) == self._outcome:
                    self._refuse_other_data(request, answers)
                    return request, html
        raise Unproven(OTHER_VALUES)

    def _refuse_other_data(self, request: DirectRequest, answers: Sequence[ListAnswer]) -> None:
        """What another request supplies, such as the names of halls, would stay as it is today."""
        if request.series.other_texts is None or request.seen is None:
            return
        pieces = all_pieces(request.template.pieces)
        fixed = unescape("\n".join(piece.html for piece in pieces if isinstance(piece, FixedHtml))).casefold()
        records = self._extractor.extract(self._document).records
        published = "\n".join(text for record in records for text in record.text.values()).casefold()
        if any(text in fixed and text in published for text in request.series.other_texts):
            raise Unproven(OTHER_REQUEST)
        has_status = any(is_status_key(key) for answer in answers for key in answer.beside if "*" in key)
        if self._extractor.reads_notices and not has_status:
            raise Unproven(OTHER_REQUEST)

    def _fetch(
        self, series: RequestSeries, send: Send, now: datetime, row_sign: str
    ) -> tuple[RequestSeries, list[ListAnswer]]:
        """Keep the page's cookies only if the request needs them, since they expire and tell visitors apart."""
        headers = {name: value for name, value in series.headers.items() if name.lower() != "cookie"}
        if headers != series.headers:
            with suppress(FieldmarkError, InDoubt, Unproven):
                return self._fetch(replace(series, headers=headers), send, now, row_sign)
        answers = []
        for answer in series.fetch(send, now, row_sign):
            answers.append(answer)
            count = len(entries_of(answers))
            is_far_beyond = len(answers) > 1 and count > MOST_ENTRIES_A_ROW * len(self._with_left_out)
            if is_far_beyond or count > MOST_ROWS or len(answers) > len(self._with_left_out):
                raise Unproven(OTHER_ROWS)
        if not row_sign and len(entries_of(answers)) < len(self._rows):
            raise Unproven(OTHER_ROWS)
        return series, answers

    def _for_markup(self, series: RequestSeries, row_sign: str) -> Iterator[DirectRequest]:
        for around in list(find_container(self._rows).ancestors())[:MOST_WRAPPERS]:
            for top, bottom in frames_around(self._page, around):
                yield DirectRequest(
                    series, self._document.url, PageTemplate(top, (), (), "", bottom), row_sign=row_sign
                )

    def _for_entries(self, series: RequestSeries, entries: list[DataEntry]) -> Iterator[DirectRequest]:
        selections = list(islice(self._selections(entries), MOST_SELECTIONS))
        if not selections:
            raise Unproven(OTHER_ROWS)
        for rows, shown, hidden in selections:
            for request in self._for_shown(series, rows, shown):
                assert request.seen
                seen = request.seen.hiding(hidden)
                if seen:
                    yield replace(request, seen=seen)

    def _selections(
        self, entries: list[DataEntry]
    ) -> Iterator[tuple[list[FoundRow], list[DataEntry], list[DataEntry]]]:
        """Give the rows, the entries that they may show, and the others, if their states tell them apart."""
        row_lists = {len(rows): rows for rows in (self._with_left_out, self._rows) if len(rows) <= len(entries)}
        for rows in row_lists.values():
            text = as_shown("\n".join(self._page.text_of(row.element) for row in rows))
            for guess in islice(guess_hidden(entries, text, len(entries) - len(rows)), MOST_GUESSES):
                shown = [entry for entry in entries if entry not in guess]
                hidden = [entry for entry in entries if entry in guess]
                if not hidden or SeenStates.of(shown, ()).hiding(hidden):
                    yield rows, shown, hidden

    def _for_shown(
        self, series: RequestSeries, rows: list[FoundRow], entries: list[DataEntry]
    ) -> Iterator[DirectRequest]:
        # The last template may know of badges that no row has today.
        known = self._known
        if known and known.seen and known.series.place == series.place:
            seen = known.template.seen_with(entries).joined(known.seen)
            yield replace(known, series=series, page_url=self._document.url, seen=seen)
        container = find_container(rows)
        outlines = outline_rows(container, rows)
        if outlines is None:
            return
        wordings = [outline.wording for outline in outlines]
        order = find_order(entries, wordings)
        entries = order.sorted(entries)
        for template in self._templates(container, outlines, entries, wordings):
            yield DirectRequest(series, self._document.url, template, order, template.seen_with(entries))

    def _templates(
        self, container: Element, outlines: list[RowOutline], entries: list[DataEntry], wordings: list[str]
    ) -> Iterator[PageTemplate]:
        stated = [self._extractor.language or "", self._document.language or "", "en", "en-GB"]
        for languages in (stated, COMMON_LANGUAGES):
            explainer = Explainer.of(entries, wordings, self._extractor.timezone or "UTC", languages)
            template = make_template(self._page, outlines, entries, explainer)
            for top, bottom in frames_around(self._page, container):
                yield replace(template, top=top, bottom=bottom)

    def _outcome_of(self, document: Document) -> object:
        """Give all that a run would publish, hold or skip."""
        result = self._extractor.extract(document)
        records = [(one.row, one.text, one.forms, one.link, one.image) for one in (*result.records, *result.skipped)]
        held = [(one.row, one.cause, one.text) for one in result.held]
        return records, held, [(row.link, row.badges) for row in result.rows]


def _row_at(page: Page, place: tuple[int, int]) -> FoundRow:
    element = page.around(*place)
    while element.parent and (element.parent.start, element.parent.end) == place:
        element = element.parent
    return FoundRow(row_of(element.parent or element, [element]))


def _sign_of(rows: Sequence[FoundRow]) -> str:
    """Give a class, or else a tag, that the markup of each row has."""
    firsts = [element for row in rows for element in row.element.children[:1]]
    if not firsts:
        raise Unproven(OTHER_VALUES)
    shared = (name for name in firsts[0].get("class").split() if all(name in one.get("class") for one in firsts))
    return next(shared, f"<{firsts[0].tag}")
