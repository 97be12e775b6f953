"""A crawler's training set: a sample of rows and pages, the examples marked on it, and the choices about fields.

An example is the same thing for every kind of source. It is marked on a row where the source comes in rows, and on a
snapshot where it is a web page: the list itself, a record's own page, or a site's sample story. This module is the
home of that difference: others ask it what can be marked, where that is in the sample, and what an example is about.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any, Self

from crawlers.attribute_values.elements import page_elements
from crawlers.attribute_values.feeds import with_attribute_values
from crawlers.attributes.pages import page_as_row
from crawlers.built_links.templates import LinkTemplate
from crawlers.formats import Document, Page, Row
from crawlers.formats.html.reader import read_page
from crawlers.pages.next_link import NextLink
from crawlers.pages.unseen import text_with_looks
from crawlers.patterns.learn import check_examples
from crawlers.patterns.marks import PAGE, Example, Mark, in_reading_order, text_part_of, texts_by_field
from crawlers.rules.kinds import Rule, with_renamed_field, without_rules_about
from crawlers.visible.descriptions import with_looks
from crawlers.visible.text import visible_text_of

SAMPLE_ROWS = 200
# The type of a field that takes it from its values.
AUTOMATIC = "automatic"

# The start and end of a stretch of a page's text.
Place = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A web page as it was when it was marked. Marks on it are offsets into its text, and have the part PAGE."""

    url: str
    fetched_at: datetime
    source: str = field(repr=False)
    # The page of one record or story, as against the list.
    is_detail: bool = False

    @classmethod
    def of(cls, document: Document, is_detail: bool = False) -> Self:
        assert document.page
        # No database stores a NUL, and the parser drops it anyway.
        return cls(document.url, document.fetched_at, document.page.source.replace("\0", ""), is_detail)

    @property
    def document(self) -> Document:
        return _parse(self)

    @property
    def page(self) -> Page:
        assert self.document.page
        return self.document.page

    @property
    def parts(self) -> dict[str, str]:
        """The text that can be marked, in the form in which a row has it."""
        return {PAGE: self.page.text}

    def says_the_same_as(self, other: object) -> bool:
        """Tell whether the two read alike. The descriptions of pictures count, since a row can consist of one.

        So do the places of links, since one can be an icon.
        """
        if not isinstance(other, Snapshot) or self.is_detail != other.is_detail or self.url != other.url:
            return False
        own, others = (text_with_looks(snapshot.page, snapshot.page.root) for snapshot in (self, other))
        return own == others and self._pictures() == other._pictures()

    def _pictures(self) -> list[tuple[int, str | None]]:
        return [(one.start, one.get("alt")) for one in self.page.root.descendants() if one.tag in ("a", "img")]

    def numbers_elements_as(self, other: "Snapshot") -> bool:
        """Tell whether a mark on an attribute value of the one names the same element of the other."""
        own, others = ([(one.tag, one.start) for one in page_elements(snapshot.page)] for snapshot in (self, other))
        return own == others


@lru_cache(maxsize=16)
def _parse(snapshot: Snapshot) -> Document:
    return read_page(snapshot.source, snapshot.url, snapshot.fetched_at)


# What marks count in.
Markable = Row | Snapshot


def markable_in(document: Document, is_detail: bool = False) -> Sequence[Markable]:
    """Give what a person marks in a document: a page as a whole, or else its rows."""
    if document.page:
        return [Snapshot.of(document, is_detail)]
    return [with_attribute_values(row) for row in document.rows]


@dataclass(frozen=True, slots=True)
class TrainingExample:
    """One record as a person marked it. Without marks it says that a row is not a record."""

    marked_on: Markable
    # In reading order, once it is in a training set.
    marks: tuple[Mark, ...] = ()
    # The fields that were added after it was marked. It does not say whether it has them.
    unknown: frozenset[str] = frozenset()
    # For a page's row that is not a record: a stretch of that row.
    place: Place | None = None
    # The fields in which it says what Fieldmark suggested, and not what a person marked.
    suggested: frozenset[str] = frozenset()

    @classmethod
    def of_row(cls, row: Row, read_document: Callable[[], Document]) -> Self:
        """Point at a row that a crawler has read. Its document is asked for only if the row was cut out of it."""
        if row.place is None:
            return cls(row)
        return cls(Snapshot.of(read_document()), place=row.place)

    @property
    def row(self) -> Row:
        """The text that the marks count in. A page is one row with one part."""
        if isinstance(self.marked_on, Snapshot):
            return page_as_row(self.marked_on.page, self.marks)
        if any(mark.is_on_attribute for mark in self.marks):
            attributes = with_attribute_values(self.marked_on).attributes
            return Row(self.marked_on.parts, attributes=attributes, is_data=self.marked_on.is_data)
        return Row(self.marked_on.parts, is_data=self.marked_on.is_data)

    @property
    def is_detail(self) -> bool:
        return isinstance(self.marked_on, Snapshot) and self.marked_on.is_detail

    @property
    def fields(self) -> set[str]:
        return {mark.field for mark in self.marks}

    @property
    def is_suggested(self) -> bool:
        """Whether all its marks are Fieldmark's."""
        return bool(self.marks) and self.fields <= self.suggested

    @property
    def stretches(self) -> tuple[Mark, ...]:
        """The text at the marks, or else the text that is not a record, as a mark without a field."""
        if self.marks:
            row = self.row
            return tuple(replace(mark, part=text_part_of(row, mark)) for mark in self.marks)
        if self.place:
            return (Mark("", PAGE, *self.place),)
        part, text = next(iter(self.marked_on.parts.items()), ("", ""))
        return (Mark("", part, 0, len(text)),)

    @property
    def texts(self) -> dict[str, str]:
        """The text of each field. A row that is not a record has its text under a blank name."""
        if not self.marked_on.parts:
            return {"": ""}
        if isinstance(self.marked_on, Row):
            return texts_by_field(self.row, self.marks or self.stretches)
        row = self.row
        pieces: dict[str, list[str]] = {}
        for mark in self.marks or self.stretches:
            text = mark.text(row) if mark.is_on_attribute else visible_text_of(self.marked_on.page, mark)
            pieces.setdefault(mark.field, []).append(text)
        return {name: " ".join(texts) for name, texts in pieces.items()}

    @property
    def key(self) -> Hashable:
        """What it says and where, in a form that is the same in every training set that has it."""
        return sample_key(self.marked_on), self.marks, self.place

    def is_about(self, marked_on: Markable, place: Place | None = None) -> bool:
        """Tell whether it is about a row: any with the same text, or the one at a place on a page."""
        if isinstance(marked_on, Row):
            return self.marked_on.parts == marked_on.parts
        if self.marked_on != marked_on or place is None:
            return False
        # By the last mark, since the earlier ones may be headings that a record shares.
        return self.stretches[-1].overlaps(Mark("", PAGE, *place))

    def overlaps(self, other: "TrainingExample") -> bool:
        """Tell whether the two are about the same text, so that one must give way to the other."""
        if self.marked_on.parts != other.marked_on.parts:
            return False
        shares_text = any(own.overlaps(stretch) for own in self.stretches for stretch in other.stretches)
        return shares_text or self.is_about(other.marked_on)


@dataclass(frozen=True)
class TrainingSet:
    # The rows that were on screen, marked or not. While a draft is open, rows and snapshots are only added at the end.
    sample: Document
    snapshots: tuple[Snapshot, ...] = ()
    # In the order in which they were made. Each is marked on one of the sample's rows or on one of the snapshots.
    examples: tuple[TrainingExample, ...] = ()
    next_link: NextLink | None = None

    # The fields in the order in which they were made.
    types: dict[str, str] = field(default_factory=dict)
    # Whether records have them in that order, and not in the order in which they stand in a row.
    keeps_field_order: bool = False
    # Those of them that are lists. Each mark of such a field is an item, and not a piece of one value.
    many: tuple[str, ...] = ()
    # The one of them for whose items there are records. It has no effect while it is no list.
    record_for_each: str = ""
    # The link fields that are built from others. One has no effect while the list lacks a field that it needs.
    built_links: dict[str, LinkTemplate] = field(default_factory=dict)
    # The link field that leads to a record's own page. Blank for the row's own link.
    own_page: str = ""
    language: str = ""
    # By field: a person's answer to a question such as "3 April or 4 March?".
    answers: dict[str, dict[str, str]] = field(default_factory=dict)
    # In the order in which they are applied.
    rules: tuple[Rule, ...] = ()

    # Whether the fields that rows bring themselves stay beside the marked ones. None leaves that to the marks.
    keeps_own_fields: bool | None = None
    # Those of them that a person has removed.
    removed_fields: tuple[str, ...] = ()

    @classmethod
    def start(cls, document: Document, examples: Sequence[Example] = (), **settings: Any) -> Self:
        """Begin a training set with the document as its sample."""
        sample = replace(document, rows=[with_looks(row) for row in document.rows[:SAMPLE_ROWS]], page=None, tree=None)
        training_set = cls(replace(sample, left_out=document.left_out[:SAMPLE_ROWS]), **settings)
        if document.page:
            training_set = training_set.including(Snapshot.of(document))
        return training_set.with_checked_rows(examples)

    @property
    def list_path(self) -> tuple[str, ...]:
        """For data: the path to the list that the sample is from."""
        return self.sample.list_path

    @property
    def list_snapshot(self) -> Snapshot | None:
        """The newest snapshot of the list, if the source is a page."""
        return next((snapshot for snapshot in reversed(self.snapshots) if not snapshot.is_detail), None)

    @property
    def document(self) -> Document:
        """The list, as it was last seen."""
        if self.list_snapshot:
            return self.list_snapshot.document
        return self.sample

    @property
    def marked_fields(self) -> set[str]:
        return {mark.field for example in self.examples for mark in example.marks}

    @property
    def has_list_marks(self) -> bool:
        return any(example.marks for example in self.examples_of(is_detail=False))

    def examples_of(self, is_detail: bool) -> list[TrainingExample]:
        """Give the examples on records' own pages, or those on the list."""
        return [example for example in self.examples if example.is_detail == is_detail]

    def reference_to(self, marked_on: Markable) -> dict[str, int]:
        """Name a row as {"row": 3} or a snapshot as {"copy": 0}, as stored marks, definitions and the screen do.

        Raises LookupError if the sample has nothing like it.
        """
        reference = self._references.get(sample_key(marked_on))
        if reference:
            return dict(reference)
        for number, snapshot in enumerate(self.snapshots):
            if snapshot.says_the_same_as(marked_on):
                return {"copy": number}
        raise LookupError

    def at(self, reference: Mapping[str, Any]) -> Markable:
        """Give what a reference names. Raises LookupError or ValueError if there is no such thing."""
        if "copy" in reference:
            return self.snapshot_at(reference["copy"])
        return self.sample.rows[range(len(self.sample.rows)).index(reference["row"])]

    def snapshot_at(self, number: int) -> Snapshot:
        return self.snapshots[range(len(self.snapshots)).index(number)]

    def number_of(self, marked_on: Markable) -> int:
        [number] = self.reference_to(marked_on).values()
        return number

    @cached_property
    def _references(self) -> dict[Hashable, dict[str, int]]:
        references: dict[Hashable, dict[str, int]] = {}
        for number, row in enumerate(self.sample.rows):
            references.setdefault(sample_key(row), {"row": number})
        for number, snapshot in enumerate(self.snapshots):
            references.setdefault(snapshot, {"copy": number})
        return references

    def including(self, marked_on: Markable) -> Self:
        """Add a row or a snapshot, unless one that reads alike is there."""
        if isinstance(marked_on, Row):
            return self.with_rows([marked_on])
        if marked_on in self._references or any(map(marked_on.says_the_same_as, self.snapshots)):
            return self
        return replace(self, snapshots=(*self.snapshots, marked_on))

    def with_rows(self, rows: Iterable[Row]) -> Self:
        """Add the rows that the sample lacks. One from a later fetch must carry its own `fetched_at`."""
        added: dict[Hashable, Row] = {}
        for row in map(with_looks, rows):
            key = sample_key(row)
            if key not in self._references:
                added.setdefault(key, row)
        if not added:
            return self
        return replace(self, sample=replace(self.sample, rows=[*self.sample.rows, *added.values()]))

    def with_markup_of(self, fetched: Iterable[Row]) -> Self:
        """Give the sample's rows that were stored without their links those of the same rows as they were fetched."""
        markups = {sample_key(row): row.markup for row in fetched if row.markup}
        # Further links would change the numbers of those that are marked.
        for example in self.examples:
            if any(mark.is_on_attribute for mark in example.marks):
                markups.pop(sample_key(example.marked_on), None)
        rows = [replace(row, markup=markups.get(sample_key(row), row.markup)) for row in self.sample.rows]
        return replace(self, sample=replace(self.sample, rows=rows))

    def with_sample_fields(self, fields: dict[str, str]) -> Self:
        """Add to the fields that the sample's rows bring themselves."""
        return replace(self, sample=replace(self.sample, fields=self.sample.fields | fields))

    def with_example(self, example: TrainingExample, replacing: TrainingExample | None = None) -> Self:
        """Add an example, and to the sample what it is marked on. It takes the position of the one that it replaces.

        A row is one record, so the example of a row also replaces that of any row with the same text.
        """
        widened = self.including(example.marked_on)
        if any(mark.is_on_attribute for mark in example.marks):
            widened = widened._including_markup_of(example.marked_on)
        marked_on = widened.at(widened.reference_to(example.marked_on))
        replaced = [other for other in self.examples if other == replacing or other.is_about(marked_on)]
        examples = [other for other in self.examples if other not in replaced]
        position = self.examples.index(replaced[0]) if replaced else len(examples)
        examples.insert(position, _tidied(replace(example, marked_on=marked_on)))
        return replace(widened, examples=tuple(examples))

    def _including_markup_of(self, marked_on: Markable) -> Self:
        """What reads alike may have other elements, and then marks on attribute values do not carry over to it."""
        number = self.number_of(marked_on)
        if isinstance(marked_on, Row):
            rows = list(self.sample.rows)
            rows[number] = replace(rows[number], attributes=marked_on.attributes, markup=marked_on.markup)
            return replace(self, sample=replace(self.sample, rows=rows))
        if self.snapshots[number] == marked_on or self.snapshots[number].numbers_elements_as(marked_on):
            return self
        return replace(self, snapshots=(*self.snapshots, marked_on))

    def with_checked_rows(self, examples: Sequence[Example]) -> Self:
        """Add many marked rows at once, unless they contradict each other."""
        check_examples(examples)
        widened = self.with_rows(example.row for example in examples)
        for example in examples:
            if example.row.attributes:
                widened = widened._including_markup_of(example.row)
        by_number = {widened.number_of(example.row): example for example in examples}
        added = [
            _tidied(TrainingExample(widened.sample.rows[number], example.marks, example.unknown))
            for number, example in by_number.items()
        ]
        return replace(widened, examples=(*added, *self.examples))

    def without_examples(self, examples: Iterable[TrainingExample]) -> Self:
        gone = {example.key for example in examples}
        return replace(self, examples=tuple(example for example in self.examples if example.key not in gone))

    def with_each_example(self, change: Callable[[TrainingExample], TrainingExample]) -> Self:
        """Change every marked record. One that loses its last mark is dropped: it has not become "not a record"."""
        examples = []
        for example in self.examples:
            if not example.marks:
                examples.append(example)
                continue
            changed = change(example)
            if changed.marks:
                examples.append(replace(changed, unknown=changed.unknown - changed.fields))
        return replace(self, examples=tuple(examples))

    def without_fields(self, names: set[str]) -> Self:
        def remove(example: TrainingExample) -> TrainingExample:
            marks = tuple(mark for mark in example.marks if mark.field not in names)
            return replace(example, marks=marks, suggested=example.suggested - names)

        names = names | {name for name, link in self.built_links.items() if not names.isdisjoint(link.fields)}
        types = {name: type for name, type in self.types.items() if name not in names}
        many = tuple(name for name in self.many if name not in names)
        own_page = "" if self.own_page in names else self.own_page
        return replace(
            self.with_each_example(remove),
            types=types,
            many=many,
            record_for_each="" if self.record_for_each in names else self.record_for_each,
            rules=without_rules_about(self.rules, names),
            built_links={name: link for name, link in self.built_links.items() if name not in names},
            own_page=own_page,
        )

    def renamed(self, old: str, new: str) -> Self:
        """Give a field another name. A type that was left under the new name is dropped."""
        if old == new:
            return self

        def new_name(name: str) -> str:
            return new if name == old else name

        def rename(example: TrainingExample) -> TrainingExample:
            marks = tuple(replace(mark, field=new_name(mark.field)) for mark in example.marks)
            unknown = frozenset(map(new_name, example.unknown))
            return replace(example, marks=marks, unknown=unknown, suggested=frozenset(map(new_name, example.suggested)))

        return replace(
            self.with_each_example(rename),
            types={new_name(name): type for name, type in self.types.items() if name != new},
            many=tuple(new_name(name) for name in self.many if name != new),
            record_for_each=new_name(self.record_for_each),
            built_links={new_name(name): link.renamed(old, new) for name, link in self.built_links.items()},
            own_page=new_name(self.own_page),
            rules=with_renamed_field(self.rules, old, new),
            answers={new_name(name): answer for name, answer in self.answers.items()},
        )

    def trimmed(self, most_unmarked: int) -> Self:
        """Drop the oldest unmarked rows and the unmarked snapshots, so that the sample does not grow with each edit.

        The newest snapshot of the list stays, and so does a site's first sample story.
        """
        in_use = {sample_key(example.marked_on) for example in self.examples}
        marked = {self.number_of(row) for row in self.sample.rows if sample_key(row) in in_use}
        unmarked = [number for number in range(len(self.sample.rows)) if number not in marked]
        rows = [self.sample.rows[number] for number in sorted([*marked, *unmarked[-most_unmarked:]])]
        shown = self.list_snapshot or next(iter(self.snapshots), None)
        snapshots = tuple(snapshot for snapshot in self.snapshots if snapshot == shown or snapshot in in_use)
        return replace(self, sample=replace(self.sample, rows=rows), snapshots=snapshots)


def sample_key(marked_on: Markable) -> Hashable:
    """Give what makes two rows, or two snapshots, the same one of a sample."""
    if isinstance(marked_on, Snapshot):
        return marked_on
    return frozenset(marked_on.parts.items()), marked_on.link


def _tidied(example: TrainingExample) -> TrainingExample:
    """Put the marks in reading order, and keep as unknown only the fields that a marked record lacks."""
    if not example.marks:
        return replace(example, unknown=frozenset())
    marks = tuple(in_reading_order(example.row, example.marks))
    return replace(example, marks=marks, unknown=example.unknown - example.fields)
