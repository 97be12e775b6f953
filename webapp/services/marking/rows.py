"""The rows on the marking screen, and how they are found: a feed has them already, and on a page they are learned.

This is the only place where the screen tells the two apart. `screen.py` does the rest for both.
"""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from crawlers import Extractor, Result, Row
from crawlers.attribute_values.elements import Values
from crawlers.attribute_values.feeds import with_attribute_values
from crawlers.data_fields import ValueKind, in_shown_order, main_kinds, readable_moments, value_kinds
from crawlers.data_marks.learning import is_own_value
from crawlers.formats import AdvertisedFeed, EmbeddedList, LeftOut, Page, advertised_feeds, embedded_lists
from crawlers.formats.document import WHOLE
from crawlers.own_page_cells import extract_own_page
from crawlers.pages import next_link
from crawlers.pages.likeliest import likeliest_list
from crawlers.patterns import advice
from crawlers.patterns.marks import PAGE, Mark
from crawlers.serialization import to_data
from crawlers.training import SAMPLE_ROWS, TrainingExample, TrainingSet
from crawlers.training.excerpts import Excerpt, shortened
from crawlers.training.training_set import Place, sample_key
from crawlers.visible.text import visible_text
from webapp.models import Draft
from webapp.services.marking import assets, attributes, drafts

MOST_OUTLINED = 500
# In characters. No screen shows more of a page at once.
MOST_IN_VIEW = 6000

_STRETCH = re.compile(r"(?P<start>[0-9]{1,9})(?:-(?P<end>[0-9]{1,9}))?")


@dataclass(slots=True)
class ShownRow:
    # One of: open (nothing is learned yet), marked, dismissed, read, held.
    state: str = "open"
    marks: list[Mark] = field(default_factory=list)
    # The fields whose marks Fieldmark has placed and not the person, and whether that is all of them.
    suggested: list[str] = field(default_factory=list)
    is_suggested: bool = False
    guesses: list[Mark] = field(default_factory=list)
    # Marks that one click would add.
    offers: list[Mark] = field(default_factory=list)
    # The fields that were added after it was marked, and that were not found in it.
    unknown: list[str] = field(default_factory=list)
    text: dict[str, str] | None = None
    values: dict[str, str] | None = None
    # The "text" and "values" of each record, if it gives one for each item of a list.
    records: list[dict[str, dict[str, str]]] | None = None
    # The best guess at the fields of a row that is held.
    held_text: dict[str, str] = field(default_factory=dict)
    cause: str = ""
    reason: str = ""
    # The sentence of the rule that leaves it out.
    skipped: str = ""
    link: str | None = None
    place: Place | None = None

    def to_data(self) -> dict[str, Any]:
        """Give what `serialization.to_data` would, in a fraction of its time. A page has thousands of rows."""
        data = {name: getattr(self, name) for name in self.__slots__}
        for name in ("marks", "guesses", "offers"):
            data[name] = [
                {"field": one.field, "part": one.part, "start": one.start, "end": one.end} for one in data[name]
            ]
        return data


class FeedRows:
    """The rows of the sample, which are the same whatever is marked."""

    is_detail = False
    is_partial = False

    def __init__(self, training_set: TrainingSet) -> None:
        self.training_set = training_set
        self.learned_from = training_set
        self.document = training_set.sample
        self.rows = [ShownRow(link=row.link) for row in self.document.rows]
        self._extractor: Extractor | None = None

    def sample(self, draft: Draft) -> dict[str, Any]:
        """Give what never changes while marking."""
        groups = advice.group_alike(dict(enumerate(self.signatures())))
        return {
            "rows": [list(row.parts.items()) for row in self.document.rows],
            "attributes": [attributes.offered(with_attribute_values(row).attributes) for row in self.document.rows],
            "groups": [group for group in groups if len(group) > 1],
            "others": sorted(group[0] for group in groups if len(group) == 1),
            "is_full": len(self.document.rows) >= SAMPLE_ROWS,
        }

    def read(self, extractor: Extractor) -> Result:
        self._extractor = extractor
        result = extractor.extract(self.document)
        _show_result(self.rows, result)
        return result

    def rows_of(self, example: TrainingExample) -> list[ShownRow]:
        """Give the rows that an example is about: its own, and any that repeats it."""
        return self._rows_by_key.get(sample_key(example.marked_on), [])

    @cached_property
    def _rows_by_key(self) -> dict[object, list[ShownRow]]:
        by_key: dict[object, list[ShownRow]] = {}
        for row, shown in zip(self.document.rows, self.rows, strict=True):
            by_key.setdefault(sample_key(row), []).append(shown)
        return by_key

    def finish(self) -> dict[str, Any]:
        """Give what the state has besides the rows."""
        return {}

    def advertised_feeds(self) -> list[AdvertisedFeed]:
        return []

    def embedded_lists(self) -> list[EmbeddedList]:
        return []

    def texts(self) -> list[Row]:
        return self.document.rows

    def signatures(self) -> list[advice.Signature]:
        return advice.row_signatures(self.document.rows)

    def propose_marks(self, number: int, language: str | None) -> list[Mark]:
        row = self.document.rows[number]
        proposed = advice.propose_marks(row, self._labels, language)
        if self.rows[number].marks and self._extractor:
            # A field that was marked on a later row may be in this one too.
            learned = self._extractor.cutter.guess(row)
            if not learned.doubt:
                return [*learned.marks, *proposed]
        return proposed

    @cached_property
    def _labels(self) -> set[str]:
        return advice.recurring_labels(self.document.rows)


class DataRows(FeedRows):
    """Rows of data, which have many values and are all alike."""

    def sample(self, draft: Draft) -> dict[str, Any]:
        rows = self.document.rows
        timezone = drafts.zone_name(draft)
        return {
            "rows": [list(row.parts.items()) for row in rows],
            "attributes": [attributes.offered(_values_within_texts(row)) for row in rows],
            "is_full": len(rows) >= SAMPLE_ROWS,
            "groups": [],
            "others": list(range(len(rows))),
            "kinds": to_data(in_shown_order(self._kinds, rows)),
            "moments": [readable_moments(row, self._kinds, timezone) for row in rows],
        }

    def signatures(self) -> list[advice.Signature]:
        useful = [kind.name for kind in self._kinds if kind.is_useful]
        return [tuple(name for name in useful if name in row.parts) for row in self.document.rows]

    def propose_marks(self, number: int, language: str | None) -> list[Mark]:
        """Propose the values that nearly every crawler wants, unless a field has them in another row."""
        parts = self.document.rows[number].parts
        marked = {mark.part for example in self.training_set.examples for mark in example.marks}
        fields = self.training_set.marked_fields | self.training_set.built_links.keys()
        kinds = [kind for kind in main_kinds(self._kinds) if kind.name not in marked and kind.field not in fields]
        return [Mark(kind.field, kind.name, 0, len(parts[kind.name])) for kind in kinds if kind.name in parts]

    @cached_property
    def _kinds(self) -> list[ValueKind]:
        return value_kinds(self.document.rows, self.training_set.language or self.document.language)


class PageRows:
    """The rows that the marks find on a snapshot. Every place is one in the page's text."""

    is_partial = False

    def __init__(self, training_set: TrainingSet, number: int) -> None:
        self.training_set = training_set
        self.learned_from = training_set
        self.number = number
        self.snapshot = training_set.snapshots[number]
        self.is_detail = self.snapshot.is_detail
        self.document = self.snapshot.document
        self.page = self.snapshot.page
        self.rows: list[ShownRow] = []
        # The records that the page describes in schema.org terms: those that no row shows, or all if none is marked.
        self._unplaced: list[ShownRow] = []
        self._described: list[ShownRow] | None = None
        self._texts: dict[Place | None, str] = {}

    def sample(self, draft: Draft) -> dict[str, Any]:
        """Give what never changes while marking."""
        view = assets.page_view(self.page, self.snapshot.url, draft)
        return {
            "copy": self.number,
            "is_detail": self.is_detail,
            "part": PAGE,
            "text": self.page.text,
            "view": view,
            "attributes": [attributes.offered_on_page(self.page)],
        }

    def read(self, extractor: Extractor) -> Result | None:
        if extractor.layout is None:
            return self._read_described(extractor)
        result = self._extract(extractor)
        for row in self._rows_in(result, extractor):
            if row.place:
                self.rows.append(row)
            else:
                self._unplaced.append(row)
        set_apart = [row for row in result.left_out if row.cause == "dismissed" and row.row is None]
        if set_apart:
            self._add_dismissed(set_apart, replace(extractor, layout=extractor.layout.without_exclusions()))
        return result

    def _extract(self, extractor: Extractor) -> Result:
        if self.is_detail:
            return extract_own_page(self.document, extractor)
        return extractor.extract(self.document)

    def _rows_in(self, result: Result, extractor: Extractor) -> list[ShownRow]:
        rows = [ShownRow(state="dismissed", place=row.place, link=row.link) for row in result.rows]
        _show_result(rows, result)
        assert extractor.layout
        found = extractor.layout.find(self.page)
        numbers = {one.place: number for number, one in enumerate(found)}
        placed = {numbers[row.place]: row for row in rows if row.place}
        guesses = extractor.marks_on_page(self.page, found, {number: row.guesses for number, row in placed.items()})
        for number, row in placed.items():
            row.guesses = guesses[number]
        return rows

    def _add_dismissed(self, set_apart: list[LeftOut], without_dismissals: Extractor) -> None:
        """Show the rows that dismissals leave out, with what would be read in them, so that a click can mark them."""
        as_read = self._rows_in(without_dismissals.extract(self.document), without_dismissals)
        guesses = {row.place: row.guesses for row in as_read}
        for row in set_apart:
            self.rows.append(
                ShownRow("dismissed", guesses=guesses.get(row.place, []), reason=row.reason, place=row.place)
            )
        self.rows.sort(key=lambda row: row.place or ())

    def _read_described(self, extractor: Extractor) -> Result | None:
        """Read the records that need no marks."""
        if not self.document.rows:
            return None
        result = extractor.extract(self.document)
        rows = [ShownRow() for _ in result.rows]
        _show_result(rows, result)
        self._described = [row for row in rows if row.text]
        return result

    def rows_of(self, example: TrainingExample) -> list[ShownRow]:
        """Give the row that an example is about. If none was found there, one is added."""
        if example.marked_on != self.snapshot:
            return []
        for row in self.rows:
            if example.is_about(self.snapshot, row.place):
                return [row]
        last = example.stretches[-1]
        self.rows.append(ShownRow(place=(last.start, last.end)))
        return self.rows[-1:]

    def finish(self) -> dict[str, Any]:
        """Add a row to begin with if there is none, and give what the state has besides the rows."""
        outline = []
        if not self.rows and self.is_detail:
            self.rows = [ShownRow(place=(0, len(self.page.text)))]
        elif not self.rows:
            outline = [(row.start, row.end) for row in self.page.derive(likeliest_list)[:MOST_OUTLINED]]
            self.rows = [ShownRow(place=place) for place in outline[:1]]
        return {"outline": outline, "paging": self._paging(), "unplaced": self._unplaced, "described": self._described}

    def advertised_feeds(self) -> list[AdvertisedFeed]:
        """Give the feeds that may serve better than the page."""
        if self.is_detail:
            return []
        return advertised_feeds(self.page)

    def embedded_lists(self) -> list[EmbeddedList]:
        return [] if self.is_detail else embedded_lists(self.page)

    def _paging(self) -> dict[str, Any] | None:
        if self.is_detail:
            return None
        followed = self.training_set.next_link
        if followed:
            return {"is_on": True, "text": followed.text, "pages": followed.most_pages}
        if proposed_paging not in self.page.derived:
            self.page.derived[proposed_paging] = proposed_paging(self.page, self.snapshot.url)
        return dict(self.page.derived[proposed_paging])

    def texts(self) -> list[Row]:
        return [Row({WHOLE: self._text_of(row)}) for row in self.rows]

    def signatures(self) -> list[advice.Signature]:
        """Rows look alike if they have as many lines, and the same fields were guessed in them."""
        return [
            (str(self._text_of(row).count("\n")), *sorted(guess.field for guess in row.guesses)) for row in self.rows
        ]

    def propose_marks(self, number: int, language: str | None) -> list[Mark]:
        if is_of_site(self.training_set):
            return self._story_marks()
        seen = visible_text(self.page, *(self.rows[number].place or (0, 0)))
        row = Row({"summary": seen.text})
        marks = advice.propose_marks(row, advice.recurring_labels([row]), language)
        return [Mark(mark.field, PAGE, *seen.to_page(mark.start, mark.end)) for mark in marks]

    def _story_marks(self) -> list[Mark]:
        # The reading of stories is slow to load.
        from crawlers.suggestions.sample_stories import propose_story_marks

        if propose_story_marks not in self.page.derived:
            self.page.derived[propose_story_marks] = propose_story_marks(self.document)
        return list(self.page.derived[propose_story_marks])

    def _text_of(self, row: ShownRow) -> str:
        if row.place not in self._texts:
            self._texts[row.place] = visible_text(self.page, *(row.place or (0, 0))).text
        return self._texts[row.place]


class ExcerptRows(PageRows):
    """Those rows of a long page that an excerpt has. They come at once, but the whole page may read otherwise."""

    is_partial = True

    def __init__(self, whole: PageRows, learned_from: TrainingSet, excerpt: Excerpt) -> None:
        super().__init__(whole.training_set, whole.number)
        self.learned_from = learned_from
        self._excerpt = excerpt

    def read(self, extractor: Extractor) -> Result | None:
        excerpt = self._excerpt
        short = PageRows(self.learned_from, self.number)
        result = short.read(extractor)
        for row in short.rows:
            if row.place and not excerpt.is_beside_cut(*row.place):
                guesses = [excerpt.mark_in_whole(guess) for guess in row.guesses]
                self.rows.append(replace(row, place=excerpt.place_in_whole(*row.place), guesses=guesses))
        return result


def rows_at_once(shown: FeedRows | PageRows, in_view: str) -> FeedRows | PageRows:
    """Give what can be shown without a wait: of a long page with marks, the rows around those and the rows in view.

    `in_view` is an offset in the page's text, or a stretch such as "120-900". Without it, all rows are given.
    """
    asked = _STRETCH.fullmatch(in_view)
    if not (asked and isinstance(shown, PageRows) and shown.training_set.has_list_marks):
        return shown
    start = int(asked["start"])
    end = start + MOST_IN_VIEW
    if asked["end"]:
        end = min(end, int(asked["end"]))
    short, excerpts = shortened(shown.training_set, {shown.snapshot: (start, end)})
    if shown.snapshot not in excerpts:
        return shown
    return ExcerptRows(shown, short, excerpts[shown.snapshot])


def rows_to_show(training_set: TrainingSet, asked: str | None) -> FeedRows | PageRows:
    """Choose the snapshot whose number is asked for, or else the list. A site has no list, only sample stories."""
    snapshots = training_set.snapshots
    if asked and asked in [str(number) for number in range(len(snapshots))]:
        return PageRows(training_set, int(asked))
    if training_set.list_snapshot:
        return PageRows(training_set, training_set.number_of(training_set.list_snapshot))
    if is_of_site(training_set):
        return PageRows(training_set, len(snapshots) - 1)
    if training_set.list_path:
        return DataRows(training_set)
    return FeedRows(training_set)


def is_of_site(training_set: TrainingSet) -> bool:
    """Tell whether it has sample stories, and no list."""
    return bool(training_set.snapshots) and not (training_set.list_snapshot or training_set.sample.rows)


def proposed_paging(page: Page, url: str) -> dict[str, Any]:
    proposed = next_link.propose(page, url)
    if proposed:
        for anchor, address in next_link.links(page, url):
            if anchor is proposed:
                return {"is_on": False, "text": page.text_of(anchor), "address": address}
    return {"is_on": False, "text": "", "address": None}


def _values_within_texts(row: Row) -> Values:
    """An address that is a whole value of data is marked as any other value is."""
    values = with_attribute_values(row).attributes
    return {part: one for part, one in values.items() if one.place and not is_own_value(row, Mark("", *one.place))}


def _show_result(rows: list[ShownRow], result: Result) -> None:
    for left_out in result.left_out:
        if left_out.row is None:
            continue
        if left_out.cause == "rule":
            rows[left_out.row].skipped = left_out.reason
        else:
            rows[left_out.row].state = "dismissed"
            rows[left_out.row].reason = left_out.reason
    for record in [*result.records, *result.skipped]:
        row = rows[record.row]
        row.state = "read"
        row.guesses = list(record.marks)
        row.text = record.text
        row.values = record.forms
        row.link = record.link
        if record.item_row:
            row.records = []
    for record in result.records:
        row = rows[record.row]
        if row.records is not None:
            row.records.append({"text": record.text, "values": record.forms})
            # Rules leave a row out only with all of its records.
            row.skipped = ""
    for held in result.held:
        row = rows[held.row]
        row.state = "held"
        row.guesses = list(held.marks)
        row.held_text = held.text
        row.cause = held.cause
        row.reason = held.reason
