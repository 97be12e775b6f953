"""The rows that wait for a person, in groups that one answer is likely to settle."""

from dataclasses import dataclass
from typing import Any

from django.db.models import BigIntegerField, Case, Q, QuerySet, Sum, Value, When

from crawlers import Extractor, Row
from crawlers.data_fields import readable_moments, telling_parts, value_kinds
from crawlers.formats.document import WHOLE
from crawlers.identity.known import ABOUT_AN_EVENT, DETAIL, MOVED, UNTRUSTED
from crawlers.patterns import advice
from crawlers.patterns.marks import Mark
from crawlers.values import Question
from crawlers.values.context import cell_starts
from crawlers.viewing.cutouts import cutout
from webapp.models import Crawler, SourceRow
from webapp.services.captures import captures
from webapp.services.crawlers import overview
from webapp.services.marking import assets
from webapp.services.marking.fields import field_colours
from webapp.services.review import events, pairs, stories
from webapp.services.review.guesses import Guess, best_guess
from webapp.services.runs import store

NEWEST_ROWS = 300
SHOWN_ALIKE = 5
# Of a long text, this much is shown on either side of a mark.
CONTEXT = 160
# The second is of a calendar's event that could not be read.
ALWAYS_SHOWN = ("summary", "as written")

# A stretch of text, and its field if it has one.
Piece = tuple[str, str]


@dataclass(frozen=True, slots=True)
class HeldGroup:
    crawler: Crawler
    # The one to answer.
    stored: SourceRow
    alike: list[SourceRow]
    # The row's texts with the best guess marked in them.
    lines: list[list[Piece]]
    has_guess: bool
    colours: dict[str, int]
    question: tuple[str, Question] | None
    guess: Guess
    # The row whose record this one may be, on another date.
    earlier: SourceRow | None

    @property
    def template(self) -> str:
        if stories.is_doubted_story(self.crawler, self.stored):
            return "review/story.html"
        return "review/group.html"

    @property
    def some_alike(self) -> list[SourceRow]:
        return self.alike[:SHOWN_ALIKE]


def crawlers_in_need() -> QuerySet[Crawler]:
    waiting = Crawler.objects.filter(Q(held_count__gt=0) | Q(is_suspended=True))
    return waiting.defer("history", "order").order_by("-is_suspended", "name")


def count_waiting() -> int:
    """Count the rows and pairs that wait for a person. An alarm counts once, since its rows wait for one answer."""
    waiting = Case(When(is_suspended=True, then=Value(1)), default="held_count", output_field=BigIntegerField())
    return int(Crawler.objects.aggregate(count=Sum(waiting, default=0))["count"]) + pairs.count_waiting()


def count_other_troubles() -> int:
    """Count the crawlers that need a person but have nothing to answer here, as when a source is down."""
    return overview.matching(overview.CrawlerFilter(state="needs")).filter(held_count=0, is_suspended=False).count()


def groups_of(crawler: Crawler, most: int | None = None) -> tuple[list[HeldGroup], int]:
    """Return the largest groups, and how many more there are. Rows that are listed during an alarm wait for its end."""
    waiting = crawler.rows.exclude(cause="").select_related("record").order_by("-pk")
    if crawler.is_suspended:
        waiting = waiting.exclude(cause=UNTRUSTED, listed=True)
    rows = list(waiting[:NEWEST_ROWS])[::-1]
    signatures = advice.row_signatures([stored.row for stored in rows])
    keys: dict[int, object] = {}
    for number, stored in enumerate(rows):
        keys[number] = stored.cause, signatures[number]
        if stored.cause in ABOUT_AN_EVENT:
            # No answer about one event settles another.
            keys[number] = stored.pk
        elif stories.is_doubted_story(crawler, stored):
            keys[number] = stored.reason
    found = advice.group_alike(keys)
    extractor = store.current_extractor(crawler)
    groups = []
    for numbers in found[:most]:
        groups.append(_group(crawler, extractor, [rows[number] for number in numbers]))
    return groups, len(found) - len(groups)


def cutout_of(stored: SourceRow) -> dict[str, Any]:
    """Describe a row's stretch of its page for static/cutouts.js. It has no nodes if the page is no longer kept."""
    place = stored.row.place
    document = stored.capture and captures.document_of(stored.capture).document
    if not (place and document and document.page):
        return {"nodes": []}
    view = assets.page_view(document.page, document.url, stored.crawler)
    return view | {"nodes": cutout(view["nodes"], *place)}


def _group(crawler: Crawler, extractor: Extractor, rows: list[SourceRow]) -> HeldGroup:
    # A row that is still listed can be checked against the source.
    stored = next((row for row in rows if row.listed), rows[0])
    guess = best_guess(crawler, extractor, stored)
    question = None
    if stored.cause in ("value", DETAIL):
        question = next(iter(guess.questions.items()), None)
    alike = [row for row in rows if row is not stored]
    has_guess = bool(guess.marks) and stored.cause != DETAIL
    lines = _lines(stored.row, guess.marks, extractor)
    earlier = None
    if stored.cause == MOVED:
        earlier = events.earlier_row(stored)
    return HeldGroup(crawler, stored, alike, lines, has_guess, field_colours(crawler.version), question, guess, earlier)


def _lines(row: Row, marks: tuple[Mark, ...], extractor: Extractor) -> list[list[Piece]]:
    values = [
        [(_abridged(row.attributes[mark.part].address or mark.text(row)), mark.field)]
        for mark in marks
        if mark.is_on_attribute
    ]
    if row.place:
        return [_pieces(row.parts[WHOLE], _in_whole_text(row, marks)), *values]
    shown = {*ALWAYS_SHOWN, *(mark.part for mark in marks)}
    moments = {}
    if row.is_data:
        moments = readable_moments(row, value_kinds([row]), extractor.timezone or "UTC")
        # The value in which a field was not found is the one that the person has to see.
        shown.update(extractor.patterns.parts)
    lines: list[list[Piece]] = []
    for part in dict.fromkeys([*telling_parts(row)[:1], *row.parts]):
        is_first = not lines
        if is_first or part in shown:
            pieces = _pieces(row.parts[part], [mark for mark in marks if mark.part == part])
            if part in moments:
                pieces.append((f" {moments[part]}", ""))
            lines.append(pieces)
    return [*lines, *values]


def _in_whole_text(row: Row, marks: tuple[Mark, ...]) -> list[Mark]:
    """Move marks from a row's cells to its whole text."""
    moved = []
    for part, start in cell_starts(row).items():
        moved += [Mark(mark.field, WHOLE, start + mark.start, start + mark.end) for mark in marks if mark.part == part]
    return moved


def _pieces(text: str, marks: list[Mark]) -> list[Piece]:
    pieces = []
    position = 0
    for mark in sorted(marks, key=lambda mark: mark.start):
        if mark.start < position:
            # One moment of data gives both a date and a time.
            continue
        pieces.append((_abridged(text[position : mark.start]), ""))
        pieces.append((_abridged(text[mark.start : mark.end]), mark.field))
        position = mark.end
    return [*pieces, (_abridged(text[position:]), "")]


def _abridged(text: str) -> str:
    if len(text) <= 3 * CONTEXT:
        return text
    return f"{text[:CONTEXT]} … {text[-CONTEXT:]}"
