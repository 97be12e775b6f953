"""Reads the events, job postings or products that a page describes in schema.org terms."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, tzinfo
from decimal import Decimal

from crawlers.formats.document import Row, UnreadableDocument
from crawlers.formats.links import resolve_url
from crawlers.formats.page import Page
from crawlers.formats.parts import in_field_order, listed, moment_parts
from crawlers.formats.schema_org.json_ld import Graph, Node, blocks_of
from crawlers.formats.timestamps import offset_zone, offsets_of

PartReader = Callable[[Graph, Node], dict[str, str]]

# The subtypes of Event that are not named "...Event".
_OTHER_EVENTS = ("Festival", "Hackathon", "CourseInstance", "EventSeries")
_PRODUCTS = ("Product", "ProductGroup", "ProductModel", "IndividualProduct", "SomeProducts", "Vehicle", "Car")
_IDENTIFYING_PARTS = ("title", "date", "time", "location", "company", "product code")
# The keys under which a page lists things. What it only mentions or reviews is not one of its records.
_LISTING_KEYS = frozenset(
    {"@graph", "mainEntity", "itemListElement", "item", "hasPart", "hasOfferCatalog", "makesOffer", "itemOffered"}
    | {"event", "events", "subEvent", "subEvents", "publication", "hasCourseInstance"}
)
# A broadcast, or one date of a series, often leaves these to what it belongs to.
_INHERITING_KEYS = ("subEvent", "subEvents", "publication", "hasCourseInstance")
_INHERITED = ("name", "location", "url", "image")

_ISO_MOMENT = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d))?[\d.]*+ ?(Z|[+-][\d:]++|UTC)?)?")
_DECIMAL = re.compile(r"[0-9]{1,15}(?:\.[0-9]{1,20})?")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_ADDRESS_KEYS = ("streetAddress", "postalCode", "addressLocality", "addressRegion", "addressCountry")


def schema_rows(page: Page) -> list[Row]:
    """Read the records of the kind that the page has most of."""
    try:
        return max(_rows_by_kind(Graph(blocks_of(page)), page.base), key=len, default=[])
    except UnreadableDocument:
        return []  # The page can still be marked.


def _rows_by_kind(graph: Graph, base: str) -> list[list[Row]]:
    kinds: dict[PartReader, dict[object, Row]] = {}
    for node in _listed_nodes(graph):
        read_parts = _part_reader(graph, node)
        if read_parts is None:
            continue
        row = _row(graph, node, read_parts, base)
        if row is None:
            continue
        rows = kinds.setdefault(read_parts, {})
        key = (row.link, *map(row.parts.get, _IDENTIFYING_PARTS))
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
    """Give what the nodes under this key take from their parent, unless they have their own."""
    if key in _INHERITING_KEYS:
        return {name: node[name] for name in _INHERITED if name in node}
    if key == "item" and "url" in node:
        return {"url": node["url"]}
    return {}


def _part_reader(graph: Graph, node: Node) -> PartReader | None:
    for name in map(_short_name, graph.strings(node, "@type")):
        if name.endswith("Event") or name in _OTHER_EVENTS:
            # Without a date of its own, it is only the heading of the events under it.
            if not node.get("startDate") and node.keys() & _INHERITING_KEYS:
                return None
            return _event_parts
        if name == "JobPosting":
            return _job_parts
        if name in _PRODUCTS:
            return _product_parts
    return None


def _row(graph: Graph, node: Node, read_parts: PartReader, base: str) -> Row | None:
    if read_parts is _job_parts:
        title = graph.text(node, "title") or graph.text(node, "name")
    else:
        title = graph.text(node, "name") or graph.text(node, "title")
    if not title:
        return None
    return Row(
        in_field_order({"title": title, "description": graph.text(node, "description"), **read_parts(graph, node)}),
        link=_first_address(graph, node, base, ("url",), ("offers", "url")),
        guid=_guid(graph, node),
        image=_first_address(graph, node, base, ("image",), ("image", "url"), ("image", "contentUrl")),
        previous_date=_previous_date(graph, node),
        offsets=_event_offsets(graph, node),
    )


def _guid(graph: Graph, node: Node) -> str | None:
    own = graph.text(node, "@id")
    # A blank node's id, such as "_:b0", holds only within one copy of the page.
    if own and not own.startswith("_:"):
        return own
    return graph.text(node, "identifier") or graph.text(node, "identifier", "value") or None


def _first_address(graph: Graph, node: Node, base: str, *paths: tuple[str, ...]) -> str | None:
    for path in paths:
        for text in graph.strings(node, *path):
            address = resolve_url(text, base)
            if address:
                return address
    return None


def _texts(graph: Graph, nodes: list[Node], *keys: str) -> list[str]:
    texts = [graph.text(node, key) for node in nodes for key in keys]
    return [text for text in texts if text]


def _event_parts(graph: Graph, event: Node) -> dict[str, str]:
    start = graph.text(event, "startDate")
    end = graph.text(event, "endDate")
    dates = _when(start)
    if end != start:
        dates |= _when(end, "end ")
    address = _address(graph, event, "location")
    return {
        **dates,
        "location": graph.names(event, "location") or address,
        "address": address,
        "price": _price(graph, event),
        "performer": graph.names(event, "performer") or graph.names(event, "performers"),
        "organizer": graph.names(event, "organizer"),
        "status": _terms(graph, event, "eventStatus").removeprefix("event "),
        "availability": _terms(graph, event, "offers", "availability"),
    }


def _event_offsets(graph: Graph, event: Node) -> dict[str, str]:
    return offsets_of(_moment(graph.text(event, "startDate")), _moment(graph.text(event, "endDate")))


def _previous_date(graph: Graph, event: Node) -> str | None:
    """Give the day that a rescheduled event was on. Of several, the last that is listed."""
    for written in reversed(graph.strings(event, "previousStartDate")):
        moment = _moment(written)
        if moment:
            return moment_parts(moment)["date"]
    return None


def _job_parts(graph: Graph, job: Node) -> dict[str, str]:
    salary = next(iter(graph.nodes(job, "baseSalary")), {"value": job.get("baseSalary")})
    figures = [salary, *graph.nodes(salary, "value")]
    amounts = _texts(graph, figures, "value", "minValue", "maxValue")
    towns = graph.names(job, "jobLocation", "address", "addressLocality")
    address = _address(graph, job, "jobLocation")
    return {
        "date": _when(graph.text(job, "datePosted")).get("date", ""),
        "end date": _when(graph.text(job, "validThrough")).get("date", ""),
        "location": towns or graph.names(job, "jobLocation") or address or _terms(graph, job, "jobLocationType"),
        "address": address,
        "company": graph.names(job, "hiringOrganization"),
        "salary": _amounts(amounts, graph.text(salary, "currency") or graph.text(job, "salaryCurrency")),
        "salary period": _terms(graph, salary, "value", "unitText") or _terms(graph, salary, "unitText"),
        "employment type": _terms(graph, job, "employmentType"),
    }


def _product_parts(graph: Graph, product: Node) -> dict[str, str]:
    return {
        "brand": graph.names(product, "brand"),
        "price": _price(graph, product),
        "availability": _terms(graph, product, "offers", "availability"),
        "product code": graph.text(product, "sku"),
        "rating": _amounts([graph.text(product, "aggregateRating", "ratingValue")], ""),
        "categories": graph.names(product, "category"),
    }


def _short_name(term: str) -> str:
    """Give `Event` for `schema:Event` or `https://schema.org/Event`."""
    return term.rpartition("/")[2].rpartition(":")[2]


def _terms(graph: Graph, node: Node, *path: str) -> str:
    """Give `sold out` for `https://schema.org/SoldOut`."""
    terms = graph.names(node, *path) or graph.names(node, *path, "@id")
    return listed([_WORD_START.sub(" ", _short_name(term)).lower() for term in terms.split(", ")])


def _when(written: str, prefix: str = "") -> dict[str, str]:
    """Give a date's parts. One in another form than ISO 8601 stays as written, for the date grammar to read."""
    moment = _moment(written)
    if moment is None:
        return {f"{prefix}date": written}
    return moment_parts(moment, prefix)


def _moment(written: str) -> date | None:
    match = _ISO_MOMENT.fullmatch(written)
    if match is None:
        return None
    year, month, day, hour, minute, second = (int(number or 0) for number in match.groups()[:6])
    try:
        if match[4] is None:
            return date(year, month, day)
        return datetime(year, month, day, hour, minute, second, tzinfo=_zone(match[7] or ""))
    except ValueError:
        return None


def _zone(written: str) -> tzinfo | None:
    return UTC if written in ("Z", "UTC") else offset_zone(written)


def _address(graph: Graph, node: Node, key: str) -> str:
    places = graph.nodes(node, key)
    # Some publishers give the address in place of the place.
    addresses = graph.nodes(node, key, "address") or [place for place in places if "address" not in place]
    lines = [listed([graph.names(address, name) for name in _ADDRESS_KEYS]) for address in addresses]
    return "; ".join(filter(None, dict.fromkeys(lines))) or graph.names(node, key, "address")


def _price(graph: Graph, node: Node) -> str:
    """Write the range from the lowest to the highest offer, in the first currency that is named."""
    offers = graph.nodes(node, "offers") + graph.nodes(node, "offers", "offers")
    if not graph.strings(node, "offers", "price"):
        offers += graph.nodes(node, "offers", "priceSpecification")
    currency = next(iter(_texts(graph, offers, "priceCurrency")), "")
    alike = [offer for offer in offers if graph.text(offer, "priceCurrency") in (currency, "")]
    return _amounts(_texts(graph, alike, "price", "lowPrice", "highPrice", "minPrice", "maxPrice"), currency)


def _amounts(written: list[str], currency: str) -> str:
    if not written:
        return ""
    numbers = [Decimal(text) for text in written if _DECIMAL.fullmatch(text)]
    if numbers:
        ends = dict.fromkeys((min(numbers), max(numbers)))
        return " - ".join(f"{_unambiguous(number)} {currency.upper()}".strip() for number in ends)
    text = written[0]
    if text.replace(",", "").replace(".", "").isdigit():
        return f"{text} {currency.upper()}".strip()
    return text


def _unambiguous(number: Decimal) -> str:
    """Write a number, but never with three decimals, which could be taken for thousands."""
    whole, _, decimals = f"{number:f}".partition(".")
    if not decimals:
        return whole
    decimals = decimals[:2] + decimals[2:].rstrip("0")
    if len(decimals) == 3:
        decimals += "0"
    return f"{whole}.{decimals}"
