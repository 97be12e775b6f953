"""A crawler's patterns, made ready to show: the marked rows, the paths that its rows take, and the graph."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from lxml import etree

from crawlers import Document, Extractor, Record, Row
from crawlers.built_links.templates import LinkTemplate
from crawlers.data_fields import labels_of
from crawlers.patterns import draw
from crawlers.patterns.dafsa import Node
from crawlers.patterns.draw import Chip, Edge, FoldedEdge
from crawlers.patterns.marks import Example
from webapp.models import Crawler
from webapp.services.marking.fields import COUNTED_RECORDS, INKS, field_colours

# So many rows are offered for lighting up, besides one for each further way through the graph.
OFFERED_ROWS = 50
SVG = "{http://www.w3.org/2000/svg}"


@dataclass(frozen=True, slots=True)
class ReadRow:
    text: dict[str, str]
    node_lists: tuple[tuple[Node, ...], ...]


@dataclass(frozen=True, slots=True)
class OfferedRow:
    fields: list[tuple[str, str]]
    # The positions of the drawn edges that it takes.
    edges: list[int]

    @property
    def summary(self) -> str:
        return " · ".join(text for _, text in self.fields)


@dataclass(frozen=True)
class ShownPatterns:
    crawler: Crawler
    # Whether the drawing also has the paths that no row takes.
    is_whole: bool = False
    is_narrow: bool = False

    @cached_property
    def extractor(self) -> Extractor:
        return self.crawler.version.extractor

    @cached_property
    def colours(self) -> dict[str, int]:
        return field_colours(self.crawler.version)

    @cached_property
    def read_rows(self) -> list[ReadRow]:
        """The published rows that are on the source now. If there are none, those that it was marked with."""
        listed = self.crawler.rows.filter(listed=True, cause="", parent=None).order_by("pk")
        rows = [stored.row for stored in listed[:COUNTED_RECORDS]]
        read = self._read(rows or self._sample_rows)
        return [ReadRow(record.text, tuple(self.extractor.node_lists(row))) for row, record in read]

    @cached_property
    def marked(self) -> list[tuple[tuple[Chip, ...], int]]:
        """The examples as the patterns saw them, on a page in cells, each with how many are like it."""
        training_set = self.crawler.version.training_set
        if self.extractor.layout is None:
            examples = [Example(one.row, one.marks) for one in training_set.examples_of(is_detail=False)]
        else:
            read = self._read([row for row in self._sample_rows if self.extractor.is_marked(row)])
            examples = [Example(row, record.marks) for row, record in read]
        rows = [[node for nodes in draw.literal_node_lists(example) for node in nodes] for example in examples]
        return Counter(tuple(draw.chips(nodes, self._part_names)) for nodes in rows if nodes).most_common()

    @property
    def offered_rows(self) -> list[OfferedRow]:
        offered = []
        ways = set()
        for number, read in enumerate(self.read_rows):
            if number < OFFERED_ROWS or read.node_lists not in ways:
                taken = self._edges_of(read)
                edges = [position for position, edge in enumerate(self._drawn_edges) if edge.first in taken]
                offered.append(OfferedRow(list(read.text.items()), edges))
            ways.add(read.node_lists)
        return offered

    @property
    def built_links(self) -> list[tuple[str, LinkTemplate]]:
        return list(self.extractor.built_links.items())

    def to_dot(self) -> bytes:
        return draw.to_dot(self.extractor.patterns.graph, self._inks).encode()

    def to_svg(self) -> bytes:
        graph = self.extractor.patterns.graph
        widest = draw.WIDEST_ON_A_PHONE if self.is_narrow else draw.WIDEST_DRAWING
        return draw.to_svg(graph, self._drawn_edges, self._inks, self._counts, self._part_names, widest)

    def to_inline_svg(self) -> str:
        """Give the drawing as an element of a page. The style sheet colours it, so that it suits a dark page too."""
        svg = etree.fromstring(self.to_svg())
        etree.strip_elements(svg, f"{SVG}title", etree.Comment)
        for edge in svg.iterfind(f".//{SVG}g[@id]/{SVG}path"):
            group = edge.getparent()
            if group is not None and edge.get("stroke") in INKS:
                group.set("class", f"{group.get('class')} field-{INKS.index(edge.attrib['stroke'])}")
        return etree.tostring(svg, encoding="unicode")

    @cached_property
    def _sample_rows(self) -> Sequence[Row]:
        return self.extractor.in_rows(self.crawler.version.training_set.document).rows

    def _read(self, rows: Sequence[Row]) -> list[tuple[Row, Record]]:
        """A value may be in doubt among so few rows, but its row is cut the same."""
        sample = self.crawler.version.training_set.document
        document = Document(rows=list(rows), url=sample.url, fetched_at=sample.fetched_at, language=sample.language)
        result = self.extractor.read(document)
        records = [*result.records, *(held.record for held in result.held if held.record)]
        return [(result.rows[record.row], record) for record in sorted(records, key=lambda record: record.row)]

    @cached_property
    def _counts(self) -> Counter[Edge]:
        return Counter(edge for read in self.read_rows for edge in self._edges_of(read))

    @cached_property
    def _drawn_edges(self) -> list[FoldedEdge]:
        shows_all = self.is_whole or not self._counts
        return draw.folded_edges(self.extractor.patterns.graph, None if shows_all else self._counts)

    def _edges_of(self, read: ReadRow) -> set[Edge]:
        return {edge for nodes in read.node_lists for edge in draw.edges_of(self.extractor.patterns.graph, nodes)}

    @property
    def _inks(self) -> dict[str, str]:
        return {name: INKS[colour] for name, colour in self.colours.items()}

    @cached_property
    def _part_names(self) -> dict[str, str]:
        return labels_of(self.extractor.patterns.parts) if self.extractor.list_path else {}
