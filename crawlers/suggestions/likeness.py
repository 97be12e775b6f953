"""Tells whether a source is laid out like that of a crawler, or only happens to be readable with its patterns.

Clues rule out most crawlers without reading anything. The few that remain are judged on what they read in both sources.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import TypeVar
from urllib.parse import urlsplit

from crawlers.extractor import Extractor
from crawlers.formats import Document, Element, Row
from crawlers.formats.data.lists import data_lists
from crawlers.formats.data.records import family_of
from crawlers.formats.limits import spread
from crawlers.formats.page import elements_with_text
from crawlers.pages.likeliest import likeliest_list
from crawlers.pages.markup import ROW_TAG, TextShape, length_of, without_states
from crawlers.patterns.tokens import mask_numbers
from crawlers.results import Record, Result

Trait = TypeVar("Trait")

COMPARED_ROWS = 20
# A crawler is tried on a source that has this share of its clues.
LEAST_CLUES = 0.6
# Of the share of rows that it reads in its own source, it must read this much in the other.
LEAST_READ = 0.7
# The share of its usual fields that the other may lack, and how alike the rows' markup or keys must be.
MOST_LACKING = 1 / 3
LEAST_SHARED_TRAITS = 0.4
# Texts whose shapes are typically further apart are not the same field.
MOST_SHAPE_DISTANCE = 1.0

# What speaks for one layout, and how much of that rules out an accident.
ENOUGH_EVIDENCE = 3.0
OWN_CLASS = 1.0
FRAMEWORK_CLASS = 0.25
KEY = 0.5
HEADING = 1.0
LABEL = 1.5
USUAL_SEPARATOR = 1.0
OTHER_SEPARATOR = 2.0
TYPED_FIELD = 1.0
SAME_HOST = 0.5
SAME_LINKS = 0.5
SAME_SURROUNDINGS = 3.0

# The classes of style frameworks, and others that unrelated sites share.
_FRAMEWORK_CLASS = re.compile(
    r"(?:\S+:)?(?:[mp][tblrsexy]?|[dwhg]|col|row|card|btn|badge|text|font|bg|flex|grid|gap|border|rounded|shadow|items?"
    r"|justify|align|list|media|img|link|title|content|container|wrapper|inner|body|small|left|right|fa|icon|table|is)"
    r"(?:-.*)?"
)
_WORDS = re.compile(r"[^\W\d_]{2,}")
_USUAL_SEPARATORS = frozenset("-–—,:;|/.()")


def clues_in(document: Document) -> set[str]:
    """Name what a source has that patterns may depend on: its markup, its lists of data, or its rows' parts."""
    clues = {"/".join(found.path) for found in data_lists(document)}
    if document.page:
        for element in document.page.derive(elements_with_text):
            clues.update(_markup_of(element.tag, element.classes))
        return clues
    for row in spread(document.rows, COMPARED_ROWS):
        clues.update(map(family_of, row.parts))
        for text in row.parts.values():
            clues.update(_WORDS.findall(text))
            clues.update(text)
    return clues


def clues_needed_by(extractor: Extractor) -> frozenset[str]:
    """Name what a source must have for these patterns to read it. Nothing, if no field was marked."""
    if not extractor.has_marks:
        return frozenset()
    if extractor.list_path:
        return frozenset(["/".join(extractor.list_path)])
    if extractor.layout:
        steps = [inner.step for cells in extractor.layout.cells.values() for cell in cells for inner in cell.way]
        steps += [rule.path[-1] for rule in extractor.layout.lists if rule.path]
        clues = {clue for step in steps if step.tag != ROW_TAG for clue in _markup_of(step.tag, step.classes)}
        return frozenset(["<body>", *clues])
    patterns = extractor.patterns
    labels = " ".join(branch.name for branch in patterns.branches)
    signs = [node for node in patterns.graph.symbols_from(0) if isinstance(node, str) and node.isprintable()]
    return frozenset([*patterns.parts, *_WORDS.findall(labels), *signs])


def _markup_of(tag: str, classes: frozenset[str]) -> list[str]:
    return [f"<{tag}>", *(f".{name}" for name in without_states(classes))]


@dataclass(frozen=True)
class SourceReading:
    """What an extractor reads in one source."""

    extractor: Extractor
    document: Document

    @cached_property
    def result(self) -> Result:
        return self.extractor.read(self.document)

    @cached_property
    def records(self) -> list[Record]:
        """Also those that only wait for an answer, as to whether 03/04 is in April."""
        questions = self.result.questions.keys()
        waiting = [held.record for held in self.result.held if held.record and held.doubted <= questions]
        return sorted([*self.result.records, *waiting], key=lambda record: record.row)

    @property
    def share_read(self) -> float:
        return len(self.records) / max(1, len(self.result.counted))

    @cached_property
    def sample(self) -> list[Record]:
        return list(spread(self.records, COMPARED_ROWS))

    @cached_property
    def usual_fields(self) -> set[str]:
        return _usual(record.text.keys() & self.extractor.marked_types for record in self.sample)

    @cached_property
    def elements(self) -> list[Element]:
        """The rows of a page."""
        if self.extractor.layout and self.document.page:
            return [found.element for found in self.extractor.layout.find(self.document.page)]
        return []

    @cached_property
    def traits(self) -> set[str]:
        """The tags and classes that most rows have, or their keys."""
        if self.extractor.list_path:
            return _usual(map(family_of, self.result.rows[record.row].parts) for record in self.sample)
        return _usual(_markup_within(self.elements[record.row]) for record in self.sample if self.elements)

    @cached_property
    def connectors(self) -> set[tuple[str, str]]:
        """The labels and separators before the fields of most rows, each with its field."""
        return _usual(_connectors(record, self.result.rows[record.row]) for record in self.sample)

    @cached_property
    def link_folders(self) -> set[str]:
        """What the paths of most rows' links begin with, as "events"."""
        return _usual(urlsplit(record.link or "").path.split("/")[1:-1][:1] for record in self.sample)

    @cached_property
    def headings(self) -> list[str]:
        """The first line of the table that the rows stand in, unless that is a record."""
        if not (self.elements and self.document.page):
            return []
        first = self.elements[self.records[0].row]
        table = next((element for element in first.ancestors() if element.tag == "table"), first)
        line = next((element for element in table.descendants() if element.tag == "tr"), first)
        if line.start >= first.start or len(line.children) < 2:
            return []
        return [mask_numbers(self.document.page.text_of(cell)).casefold() for cell in line.children]

    @cached_property
    def surroundings(self) -> set[str]:
        """The lines of a page before and after its rows."""
        if not (self.elements and self.document.page):
            return set()
        text = self.document.page.text
        return set(mask_numbers(text[: self.elements[0].start] + text[self.elements[-1].end :]).splitlines())

    @property
    def is_beside_main_list(self) -> bool:
        """Whether the page has another list with more to say, as when the rows are those of a side bar."""
        if not (self.elements and self.document.page):
            return False
        main = likeliest_list(self.document.page)
        if not main or (main[0].start < self.elements[-1].end and self.elements[0].start < main[-1].end):
            return False
        return sum(map(length_of, main)) > 2 * sum(map(length_of, self.elements))

    def shapes(self, name: str) -> list[TextShape]:
        return [TextShape.of(record.text[name]) for record in self.sample if name in record.text]


def is_alike(known: SourceReading, new: SourceReading) -> bool:
    """Tell whether the patterns read the same fields in the new source, and for a reason."""
    fields = known.usual_fields & new.usual_fields
    if not fields or new.share_read < LEAST_READ * known.share_read:
        return False
    if len(known.usual_fields - fields) > MOST_LACKING * len(known.usual_fields):
        return False
    if known.traits and _overlap(known.traits, new.traits) < LEAST_SHARED_TRAITS:
        return False
    if known.headings and new.headings and known.headings != new.headings:
        return False
    plain = [name for name in fields if known.extractor.types[name] == "text"]
    if any(_typical_distance(known.shapes(name), new.shapes(name)) > MOST_SHAPE_DISTANCE for name in plain):
        return False
    if sum(_evidence(known, new)) < ENOUGH_EVIDENCE:
        return False
    return known.is_beside_main_list or not new.is_beside_main_list


def is_same_host(one: Document, other: Document) -> bool:
    return urlsplit(one.url).netloc == urlsplit(other.url).netloc


def _evidence(known: SourceReading, new: SourceReading) -> Iterator[float]:
    for trait in known.traits & new.traits:
        if new.extractor.list_path:
            yield KEY
        elif trait.startswith("."):
            yield FRAMEWORK_CLASS if _FRAMEWORK_CLASS.fullmatch(trait[1:]) else OWN_CLASS
    for _, connector in known.connectors & new.connectors:
        if _WORDS.search(connector):
            yield LABEL
        else:
            yield USUAL_SEPARATOR if _USUAL_SEPARATORS.issuperset(connector) else OTHER_SEPARATOR
    # Every feed has a date of publication, and every list has links.
    typed = {name for name, type in new.extractor.types_in_text.items() if type not in ("text", "link")}
    typed -= {mark.field for mark in new.sample[0].marks if mark.part == "published"}
    yield TYPED_FIELD * len(typed & new.usual_fields)
    if known.headings == new.headings:
        yield HEADING * len(list(filter(None, new.headings)))
    if _overlap(known.surroundings, new.surroundings) > 1 / 2 and len(new.surroundings) > ENOUGH_EVIDENCE:
        yield SAME_SURROUNDINGS
    if is_same_host(known.document, new.document):
        yield SAME_HOST
    if known.link_folders & new.link_folders:
        yield SAME_LINKS


def _markup_within(row: Element) -> Iterator[str]:
    for child in row.children:
        for element in child.descendants():
            yield from _markup_of(element.tag, element.classes)


def _connectors(record: Record, row: Row) -> Iterator[tuple[str, str]]:
    """Yield each field with what stands between it and the field before, or the start of its line."""
    marks = sorted((mark for mark in record.marks if mark.part in row.parts), key=lambda mark: (mark.part, mark.start))
    for before, mark in pairwise([None, *marks]):
        assert mark
        start = before.end if before and before.part == mark.part else 0
        last_line = row.parts[mark.part][start : mark.start].rstrip().rpartition("\n")[2]
        if last_line.strip():
            yield mark.field, mask_numbers(last_line.strip())


def _usual(by_row: Iterable[Iterable[Trait]]) -> set[Trait]:
    """Keep what at least half the rows have."""
    rows = [set(own) for own in by_row]
    counts = Counter(found for own in rows for found in own)
    return {found for found, count in counts.items() if 2 * count >= len(rows)}


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(1, len(one | other))


def _typical_distance(known: list[TextShape], found: list[TextShape]) -> float:
    return median(min(map(shape.distance, known)) for shape in found)
