from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from typing import Any, Self

from crawlers.formats import Document, Page, Row
from crawlers.formats.html.reader import read_page
from crawlers.pages.next_link import NextLink
from crawlers.patterns.learn import check_examples
from crawlers.patterns.marks import Example, Mark, in_reading_order

SAMPLE_ROWS = 200
AUTOMATIC = "automatic"

Marks = tuple[Mark, ...]
Unknown = dict[int, frozenset[str]]


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A web page as it was when it was marked."""

    url: str
    fetched_at: datetime
    source: str = field(repr=False)
    # The page that one record links to, as against the list.
    is_detail: bool = False

    @classmethod
    def of(cls, document: Document, is_detail: bool = False) -> Self:
        assert document.page
        # No database stores a NUL, and the parser drops it anyway.
        return cls(document.url, document.fetched_at, document.page.source.replace("\0", ""), is_detail)

    @property
    def document(self) -> Document:
        return _parsed(self)

    @property
    def page(self) -> Page:
        assert self.document.page
        return self.document.page

    def says_the_same_as(self, other: "Snapshot") -> bool:
        """The descriptions of pictures count, since a row can consist of one."""
        if (self.is_detail, self.url, self.page.text) != (other.is_detail, other.url, other.page.text):
            return False
        own, others = ([(img.start, img.get("alt")) for img in copy.page.elements("img")] for copy in (self, other))
        return own == others


@lru_cache(maxsize=16)
def _parsed(copy: Snapshot) -> Document:
    return read_page(copy.source, copy.url, copy.fetched_at)


@dataclass(frozen=True, slots=True)
class TrainingSet:
    # The rows that were on screen, marked or not.
    sample: Document
    # By row of the sample. No marks means "not a record".
    marks: dict[int, Marks] = field(default_factory=dict)

    snapshots: tuple[Snapshot, ...] = ()
    # The records that are marked on those copies. A mark's part is the number of its copy.
    page_marks: dict[int, Marks] = field(default_factory=dict)
    # By the keys of `marks` and of `page_marks`: the fields that were added after that record was marked.
    unknown: Unknown = field(default_factory=dict)
    page_unknown: Unknown = field(default_factory=dict)
    # A stretch of each row on them that is not a record.
    dismissed: Marks = ()
    next_link: NextLink | None = None

    # The fields in the order in which they were made. One with the type AUTOMATIC takes it from its values.
    types: dict[str, str] = field(default_factory=dict)
    language: str = ""
    # By field: a person's answer to a question such as "3 April or 4 March?".
    answers: dict[str, dict[str, str]] = field(default_factory=dict)

    # Whether the fields that rows bring themselves stay beside the marked ones. None leaves that to the marks.
    keeps_own_fields: bool | None = None
    # Those of them that a person has removed.
    removed_fields: tuple[str, ...] = ()

    @classmethod
    def start(cls, document: Document, examples: Sequence[Example] = (), **settings: Any) -> Self:
        sample = replace(document, rows=document.rows[:SAMPLE_ROWS], page=None)
        training_set = cls(sample, snapshots=(Snapshot.of(document),) if document.page else (), **settings)
        return training_set.with_examples(examples)

    def with_examples(self, examples: Sequence[Example]) -> Self:
        """With these in place of the marked rows that it had."""
        check_examples(examples)
        training_set = self.with_rows(example.row for example in examples)
        numbered = {training_set.find(example.row): example for example in examples}
        return replace(
            training_set,
            marks={number: example.marks for number, example in numbered.items()},
            unknown={number: example.unknown for number, example in numbered.items() if example.unknown},
        )

    @property
    def examples(self) -> list[Example]:
        rows = self.sample.rows
        return [Example(rows[n], marks, self.unknown.get(n, frozenset())) for n, marks in self.marks.items()]

    @property
    def all_examples(self) -> list[Example]:
        pages = self.pages
        return [*self.examples, *(Example(pages, marks) for marks in self.page_marks.values())]

    @property
    def list_copy(self) -> int | None:
        """The number of the newest copy of the list, if the source is a page."""
        return max((number for number, copy in enumerate(self.snapshots) if not copy.is_detail), default=None)

    @property
    def document(self) -> Document:
        return self.sample if self.list_copy is None else self.snapshots[self.list_copy].document

    @property
    def pages(self) -> Row:
        """The copies as the parts of one row, which is what the marks on them refer to."""
        return Row({str(number): copy.page.text for number, copy in enumerate(self.snapshots)})

    @property
    def marked_fields(self) -> set[str]:
        return {mark.field for marks in [*self.marks.values(), *self.page_marks.values()] for mark in marks}

    @property
    def has_list_marks(self) -> bool:
        return any(self.marks.values()) or any(
            not self.copy_of(marks[0]).is_detail for marks in self.page_marks.values()
        )

    def copy_of(self, mark: Mark) -> Snapshot:
        return self.snapshots[int(mark.part)]

    def find(self, row: Row) -> int:
        return next(number for number, other in enumerate(self.sample.rows) if _is_same(row, other))

    def with_rows(self, rows: Iterable[Row]) -> Self:
        """Adds the rows that the sample lacks. One from a later fetch must carry its own `fetched_at`."""
        sample = list(self.sample.rows)
        for row in rows:
            if not any(_is_same(row, other) for other in sample):
                sample.append(row)
        return replace(self, sample=replace(self.sample, rows=sample))

    def with_copy(self, copy: Snapshot) -> tuple[Self, int]:
        """Adds a copy unless one with the same text is there, and gives its number."""
        for number, other in enumerate(self.snapshots):
            if other.says_the_same_as(copy):
                return self, number
        return replace(self, snapshots=(*self.snapshots, copy)), len(self.snapshots)

    def with_marks(self, number: int, marks: Iterable[Mark] | None) -> Self:
        """Sets all marks of a row; None makes it an unmarked row again. Rows with the same text go along."""
        row = self.sample.rows[number]
        others = {n: found for n, found in self.marks.items() if self.sample.rows[n].parts != row.parts or n == number}
        if marks is None:
            records = {n: found for n, found in others.items() if n != number}
        else:
            records = {**others, number: tuple(in_reading_order(row, marks))}
        return replace(self, marks=records, unknown=_still_unknown(self.unknown, records))

    def with_marked_row(self, row: Row, marks: Iterable[Mark]) -> Self:
        """For a row that the sample may lack."""
        training_set = self.with_rows([row])
        return training_set.with_marks(training_set.find(row), marks)

    def with_page_marks(self, number: int, marks: Iterable[Mark]) -> Self:
        records = {**self.page_marks, number: tuple(sorted(marks, key=lambda mark: mark.start))}
        records = {n: found for n, found in records.items() if found}
        unknown = _still_unknown(_still_unknown(self.page_unknown, self.page_marks), records)
        return replace(self, page_marks=records, page_unknown=unknown)

    def with_record(self, marks: Iterable[Mark]) -> Self:
        return self.with_page_marks(max(self.page_marks, default=-1) + 1, marks)

    def with_each_mark(self, change: Callable[[Mark], Mark | None]) -> Self:
        """A row that loses its last mark is unmarked again; it has not become "not a record"."""

        def changed(records: dict[int, Marks]) -> dict[int, Marks]:
            left = {number: tuple(filter(None, map(change, marks))) for number, marks in records.items()}
            return {number: marks for number, marks in left.items() if marks or not records[number]}

        marks, page_marks = changed(self.marks), changed(self.page_marks)
        return replace(
            self,
            marks=marks,
            page_marks=page_marks,
            unknown=_still_unknown(self.unknown, marks),
            page_unknown=_still_unknown(self.page_unknown, page_marks),
        )

    def renamed(self, old: str, new: str) -> Self:
        def name(field: str) -> str:
            return new if field == old else field

        def names(unknown: Unknown) -> Unknown:
            return {number: frozenset(map(name, fields)) for number, fields in unknown.items()}

        training_set = replace(self, unknown=names(self.unknown), page_unknown=names(self.page_unknown))
        return replace(
            training_set.with_each_mark(lambda mark: replace(mark, field=name(mark.field))),
            types={name(field): type for field, type in self.types.items() if field != new or old == new},
            answers={name(field): answer for field, answer in self.answers.items()},
        )

    def trimmed(self, most_unmarked: int) -> Self:
        """Without the oldest unmarked rows and copies, so that the sample does not grow with every edit."""
        unmarked = [number for number in range(len(self.sample.rows)) if number not in self.marks]
        rows = sorted({*self.marks, *unmarked[-most_unmarked:]})
        on_pages = [*self.dismissed, *(mark for marks in self.page_marks.values() for mark in marks)]
        copies = sorted({int(mark.part) for mark in on_pages} | {self.list_copy or 0} if self.snapshots else ())

        def moved(marks: Marks) -> Marks:
            return tuple(replace(mark, part=str(copies.index(int(mark.part)))) for mark in marks)

        return replace(
            self,
            sample=replace(self.sample, rows=[self.sample.rows[number] for number in rows]),
            marks={rows.index(number): marks for number, marks in self.marks.items()},
            unknown={rows.index(number): fields for number, fields in self.unknown.items()},
            snapshots=tuple(self.snapshots[number] for number in copies),
            page_marks={number: moved(marks) for number, marks in self.page_marks.items()},
            dismissed=moved(self.dismissed),
        )


def _still_unknown(unknown: Unknown, records: dict[int, Marks]) -> Unknown:
    """Without the records that have gone, and the fields that a record now has."""
    left = {n: fields - {mark.field for mark in records[n]} for n, fields in unknown.items() if records.get(n)}
    return {number: fields for number, fields in left.items() if fields}


def _is_same(one: Row, other: Row) -> bool:
    return one.parts == other.parts and one.link == other.link
