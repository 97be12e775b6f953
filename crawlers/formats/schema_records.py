"""The events, job postings or products that a page describes in schema.org terms."""

from collections.abc import Callable, Iterator

from crawlers.formats.document import Row
from crawlers.formats.errors import UnreadableDocument
from crawlers.formats.json_ld import Graph, Node, blocks_of
from crawlers.formats.links import resolve_url
from crawlers.formats.page import Page
from crawlers.formats.records import in_field_order
from crawlers.formats.schema_parts import (
    event_offsets,
    event_parts,
    job_parts,
    previous_date,
    product_parts,
    short_name,
)

PartReader = Callable[[Graph, Node], dict[str, str]]

# The subtypes of Event that are not named "...Event".
_OTHER_EVENTS = ("Festival", "Hackathon", "CourseInstance", "EventSeries")
_PRODUCTS = ("Product", "ProductGroup", "ProductModel", "IndividualProduct", "SomeProducts", "Vehicle", "Car")
# The keys under which a page lists things. What it only mentions or reviews is not one of its records.
_LISTING_KEYS = frozenset(
    {"@graph", "mainEntity", "itemListElement", "item", "hasPart", "hasOfferCatalog", "makesOffer", "itemOffered"}
    | {"event", "events", "subEvent", "subEvents", "publication", "hasCourseInstance"}
)
# A broadcast, or one date of a series, often leaves these to what it belongs to.
_INHERITING_KEYS = ("subEvent", "subEvents", "publication", "hasCourseInstance")
_INHERITED = ("name", "location", "url", "image")


def schema_rows(page: Page) -> list[Row]:
    """The records of the kind that the page has most of."""
    blocks = blocks_of(page)
    try:
        return max(_rows_by_kind(Graph(blocks), page.base), key=len, default=[]) if blocks else []
    except UnreadableDocument:
        return []  # The page can still be marked.


def _rows_by_kind(graph: Graph, base: str) -> list[list[Row]]:
    kinds: dict[PartReader, dict[object, Row]] = {}
    for node in _listed_nodes(graph):
        if (read_parts := _part_reader(graph, node)) and (row := _row(graph, node, read_parts, base)):
            rows = kinds.setdefault(read_parts, {})
            key = (row.link, *map(row.parts.get, ("title", "date", "time", "location", "company", "product code")))
            # Two plug-ins may describe one record, each in its own detail.
            if key not in rows or len(row.parts) > len(rows[key].parts):
                rows[key] = row
    return [list(rows.values()) for rows in kinds.values()]


def _listed_nodes(graph: Graph) -> Iterator[Node]:
    seen: set[int] = set()
    waiting: list[tuple[Node, Node]] = [(graph.top, {})]
    while waiting:
        node, inherited = waiting.pop()
        if id(node) not in seen:
            seen.add(id(node))
            whole = inherited | node
            yield whole
            keys = [key for key in node if key in _LISTING_KEYS]
            waiting += reversed([(inner, _handed_down(whole, key)) for key in keys for inner in graph.nodes(node, key)])


def _handed_down(node: Node, key: str) -> Node:
    names = _INHERITED if key in _INHERITING_KEYS else ("url",) if key == "item" else ()
    return {name: node[name] for name in names if name in node}


def _part_reader(graph: Graph, node: Node) -> PartReader | None:
    for name in map(short_name, graph.strings(node, "@type")):
        if name.endswith("Event") or name in _OTHER_EVENTS:
            # Without a date of its own, it is only the heading of the events under it.
            return event_parts if node.get("startDate") or not node.keys() & _INHERITING_KEYS else None
        if name == "JobPosting":
            return job_parts
        if name in _PRODUCTS:
            return product_parts
    return None


def _row(graph: Graph, node: Node, read_parts: PartReader, base: str) -> Row | None:
    names = ("title", "name") if read_parts is job_parts else ("name", "title")
    title = next(filter(None, (graph.text(node, name) for name in names)), "")
    if not title:
        return None
    return Row(
        in_field_order({"title": title, "description": graph.text(node, "description"), **read_parts(graph, node)}),
        link=_first_address(graph, node, base, ("url",), ("offers", "url")),
        guid=_guid(graph, node),
        image=_first_address(graph, node, base, ("image",), ("image", "url"), ("image", "contentUrl")),
        previous_date=previous_date(graph, node),
        offsets=event_offsets(graph, node),
    )


def _guid(graph: Graph, node: Node) -> str | None:
    # A blank node's id, such as "_:b0", holds only within one copy of the page.
    own = "" if graph.text(node, "@id").startswith("_:") else graph.text(node, "@id")
    return own or graph.text(node, "identifier") or graph.text(node, "identifier", "value") or None


def _first_address(graph: Graph, node: Node, base: str, *paths: tuple[str, ...]) -> str | None:
    return next(filter(None, (resolve_url(text, base) for path in paths for text in graph.strings(node, *path))), None)
