"""Reads the events, job postings or products that a page describes in schema.org terms."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from crawlers.formats import limits
from crawlers.formats.document import Row, UnreadableDocument
from crawlers.formats.links import resolve_url
from crawlers.formats.page import Page
from crawlers.formats.parts import in_field_order, listed, moment_parts
from crawlers.formats.schema_org.json_ld import SHOWN, Graph, Node, blocks_of, read_moment, short_name
from crawlers.formats.schema_org.prices import price_of, write_amounts
from crawlers.formats.schema_org.things import Kind, Thing, has_events_below, things_in
from crawlers.formats.timestamps import offsets_of

if TYPE_CHECKING:
    from crawlers.formats.schema_org.schedules import Schedules, Sitting

UNREAD_SCHEDULE = "The page has this event, but the way it repeats cannot be read. Check it on the site."

_IDENTIFYING_PARTS = ("title", "date", "time", "location", "company", "product code")
_TIMING_PARTS = ("date", "time", "end date", "end time")
_SIGNS_OF_ONE_THING = (
    ("title", "date", "time"),
    ("link", "title", "date"),
    ("title", "date"),
    ("link", "date"),
    ("guid",),
    ("product code",),
    ("link", "title"),
    ("title",),
    ("link",),
)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_ADDRESS_KEYS = ("streetAddress", "postalCode", "addressLocality", "addressRegion", "addressCountry")


class DescribedRows(NamedTuple):
    rows: list[Row]
    # From this moment a schedule may give further rows.
    valid_until: datetime | None = None


def schema_rows(page: Page, fetched_at: datetime, read_items: Callable[[Page], list[Node]]) -> DescribedRows:
    """Read the records of the kind that the page has most of. `read_items` gives its microdata and RDFa.

    JSON-LD goes first. The page's elements add only things of the same kind that it lacks.
    """
    in_blocks = _read(lambda: blocks_of(page), page.base, fetched_at.date())
    in_elements = _read(lambda: [*read_items(page)], page.base, fetched_at.date())
    kind = in_blocks.main_kind() or in_elements.main_kind() or Kind.PRODUCT
    rows = in_blocks.rows_of(kind)
    further = _not_among(in_elements.rows_of(kind), rows)
    # Many sites call themselves a product on every page, to have stars shown beside them in a search.
    if len(further) == 1 and kind is Kind.PRODUCT and "price" not in further[0].parts:
        further = []
    valid_until = None
    if kind is Kind.EVENT and (in_blocks.has_later_occurrences or in_elements.has_later_occurrences):
        valid_until = datetime.combine(fetched_at.date() + timedelta(days=1), time(), fetched_at.tzinfo)
    return DescribedRows(rows + further, valid_until)


def has_records_in_blocks(page: Page, fetched_at: datetime) -> bool:
    """Tell whether the page's JSON-LD has events, jobs or products."""
    return _read(lambda: blocks_of(page), page.base, fetched_at.date()).main_kind() is not None


def _read(read_blocks: Callable[[], list[object]], base: str, today: date) -> "_GraphRows":
    try:
        return _GraphRows(Graph(read_blocks()), base, today)
    except UnreadableDocument:
        return _GraphRows(Graph([]), base, today)  # The page can still be marked.


class _GraphRows:
    """The rows of all the things in a graph, each once."""

    def __init__(self, graph: Graph, base: str, today: date) -> None:
        self._graph = graph
        self._today = today
        self._size = limits.Allowance(limits.MAX_RECORD_TEXT, limits.too_much_event_text())
        self._rows: dict[Kind, dict[object, Row]] = defaultdict(dict)
        self._counted: dict[Kind, set[int]] = defaultdict(set)
        self.has_later_occurrences = False
        for thing in things_in(graph):
            row = _row(graph, thing, base)
            if row is not None:
                self._add(thing, row)

    def main_kind(self) -> Kind | None:
        """Give the kind that there is most of. A series or a group of variants counts as one."""
        return max(self._counted, key=lambda kind: len(self._counted[kind]), default=None)

    def rows_of(self, kind: Kind) -> list[Row]:
        return list(self._rows[kind].values())

    def _add(self, thing: Thing, row: Row) -> None:
        rows = self._rows[thing.kind]
        if thing.counts_as is not None and _key(thing, row) not in rows:
            self._counted[thing.kind].add(thing.counts_as)
        for each in self._occurrences(thing, row):
            key = _key(thing, each)
            # Two plug-ins may describe one record, each in its own detail.
            if key not in rows or len(each.parts) > len(rows[key].parts):
                rows[key] = each
        limits.check_row_count(len(rows))

    def _occurrences(self, thing: Thing, row: Row) -> list[Row]:
        is_scheduled = thing.kind is Kind.EVENT and bool(self._graph.nodes(thing.node, "eventSchedule"))
        if not is_scheduled or has_events_below(thing.node):
            return [row]
        sittings = self._schedules.sittings_of(thing.node)
        self.has_later_occurrences = self._schedules.has_later_occurrences
        if sittings is None and "date" in row.parts:
            return [row]
        if sittings is None:
            return [replace(row, doubt=UNREAD_SCHEDULE)]
        self._size.spend(len(sittings) * sum(map(len, row.parts.values())))
        rows = [_occurrence(row, sitting) for sitting in sittings]
        return sorted(rows, key=lambda each: (each.parts["date"], each.parts.get("time", "")))

    @cached_property
    def _schedules(self) -> "Schedules":
        from crawlers.formats.schema_org.schedules import Schedules  # Its libraries are slow to load.

        return Schedules(self._graph, self._today)


def _key(thing: Thing, row: Row) -> tuple[str | None, ...]:
    key = (row.link, *map(row.parts.get, _IDENTIFYING_PARTS))
    if thing.is_told_by_price:
        return (*key, row.parts.get("price"))
    return key


def _occurrence(event: Row, sitting: "Sitting") -> Row:
    timing = moment_parts(sitting.start)
    if sitting.end:
        timing |= moment_parts(sitting.end, "end ")
    parts = {name: text for name, text in event.parts.items() if name not in _TIMING_PARTS} | timing
    guid = event.guid
    # The event's own date keeps the guid that it has without a schedule.
    is_own_date = timing["date"] == event.parts.get("date") and event.parts.get("time") in (None, timing.get("time"))
    if guid and not is_own_date:
        guid = f"{guid}/{timing['date']}T{timing.get('time', '')}"
    offsets = offsets_of(sitting.start, sitting.end)
    series = (event.parts["title"], event.link)
    return replace(event, parts=in_field_order(parts), guid=guid, offsets=offsets, previous_date=None, one_of=series)


def _not_among(rows: list[Row], known: list[Row]) -> list[Row]:
    """Give the rows that describe none of the known ones. Two syntaxes seldom describe a thing in the same words."""
    if not known:
        return rows
    unpaired_rows = dict(enumerate(rows))
    unpaired_known = dict(enumerate(known))
    # From the surest sign to the least sure. Each known row accounts for one other.
    for names in _SIGNS_OF_ONE_THING:
        by_sign: dict[tuple[str | None, ...], list[int]] = defaultdict(list)
        for number, row in reversed(unpaired_known.items()):
            by_sign[_sign(row, names)].append(number)
        for number, row in list(unpaired_rows.items()):
            sign = _sign(row, names)
            if all(sign) and by_sign[sign] and not _are_days_apart(row, known[by_sign[sign][-1]]):
                del unpaired_known[by_sign[sign].pop()]
                del unpaired_rows[number]
    return list(unpaired_rows.values())


def _sign(row: Row, names: tuple[str, ...]) -> tuple[str | None, ...]:
    words = "".join(filter(str.isalnum, row.parts["title"].casefold()))
    found = row.parts | {"title": words or row.parts["title"], "link": row.link or "", "guid": row.guid or ""}
    return tuple(map(found.get, names))


def _are_days_apart(one: Row, other: Row) -> bool:
    """A time in UTC may fall on the day before or after."""
    first = read_moment(one.parts.get("date", ""))
    second = read_moment(other.parts.get("date", ""))
    if first is None or second is None:
        return False
    if any(row.parts.get("time", "").endswith("Z") for row in (one, other)):
        return abs(first - second).days > 1
    return first != second


def _row(graph: Graph, thing: Thing, base: str) -> Row | None:
    node = thing.node
    if thing.kind is Kind.JOB:
        title = graph.text(node, "title") or graph.text(node, "name")
    else:
        title = graph.text(node, "name") or graph.text(node, "title")
    if not title:
        return None
    read_parts = {Kind.EVENT: _event_parts, Kind.JOB: _job_parts, Kind.PRODUCT: _product_parts}[thing.kind]
    group = None
    if thing.group:
        group = (graph.text(thing.group, "name"), _link(graph, thing.group, base))
    return Row(
        in_field_order({"title": title, "description": graph.text(node, "description"), **read_parts(graph, node)}),
        link=_link(graph, node, base),
        guid=_guid(graph, node),
        image=_first_address(graph, node, base, ("image",), ("image", "url"), ("image", "contentUrl")),
        previous_date=_previous_date(graph, node),
        offsets=_event_offsets(graph, node),
        one_of=group,
    )


def _link(graph: Graph, node: Node, base: str) -> str | None:
    return _first_address(graph, node, base, ("url",), ("offers", "url"))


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
        "price": price_of(graph, event),
        "performer": graph.names(event, "performer") or graph.names(event, "performers"),
        "organizer": graph.names(event, "organizer"),
        "status": _terms(graph, event, "eventStatus").removeprefix("event "),
        "availability": _terms(graph, event, "offers", "availability"),
    }


def _event_offsets(graph: Graph, event: Node) -> dict[str, str]:
    return offsets_of(read_moment(graph.text(event, "startDate")), read_moment(graph.text(event, "endDate")))


def _previous_date(graph: Graph, event: Node) -> str | None:
    """Give the day that a rescheduled event was on. Of several, the last that is listed."""
    for written in reversed(graph.strings(event, "previousStartDate")):
        moment = read_moment(written)
        if moment:
            return moment_parts(moment)["date"]
    return None


def _job_parts(graph: Graph, job: Node) -> dict[str, str]:
    shown = ["value"] if "baseSalary" in graph.strings(job, SHOWN) else []
    salary = next(iter(graph.nodes(job, "baseSalary")), {"value": job.get("baseSalary"), SHOWN: shown})
    figures = [salary, *graph.nodes(salary, "value")]
    currency = graph.text(salary, "currency") or graph.text(job, "salaryCurrency")
    towns = graph.names(job, "jobLocation", "address", "addressLocality")
    address = _address(graph, job, "jobLocation")
    return {
        "date": _when(graph.text(job, "datePosted")).get("date", ""),
        "end date": _when(graph.text(job, "validThrough")).get("date", ""),
        "location": towns or graph.names(job, "jobLocation") or address or _terms(graph, job, "jobLocationType"),
        "address": address,
        "company": graph.names(job, "hiringOrganization"),
        "salary": write_amounts(graph, figures, ("value", "minValue", "maxValue"), currency),
        "salary period": _terms(graph, salary, "value", "unitText") or _terms(graph, salary, "unitText"),
        "employment type": _terms(graph, job, "employmentType"),
    }


def _product_parts(graph: Graph, product: Node) -> dict[str, str]:
    return {
        "brand": graph.names(product, "brand"),
        "price": price_of(graph, product),
        "availability": _terms(graph, product, "offers", "availability"),
        "product code": graph.text(product, "sku"),
        "rating": write_amounts(graph, graph.nodes(product, "aggregateRating")[:1], ("ratingValue",), ""),
        "categories": graph.names(product, "category"),
    }


def _terms(graph: Graph, node: Node, *path: str) -> str:
    """Give `sold out` for `https://schema.org/SoldOut`."""
    terms = graph.names(node, *path) or graph.names(node, *path, "@id")
    return listed([_WORD_START.sub(" ", short_name(term)).lower() for term in terms.split(", ")])


def _when(written: str, prefix: str = "") -> dict[str, str]:
    """Give a date's parts. One in another form than ISO 8601 stays as written, for the date grammar to read."""
    moment = read_moment(written)
    if moment is None:
        return {f"{prefix}date": written}
    return moment_parts(moment, prefix)


def _address(graph: Graph, node: Node, key: str) -> str:
    places = graph.nodes(node, key)
    # Some publishers give the address in place of the place.
    addresses = graph.nodes(node, key, "address") or [place for place in places if "address" not in place]
    lines = [listed([graph.names(address, name) for name in _ADDRESS_KEYS]) for address in addresses]
    return "; ".join(filter(None, dict.fromkeys(lines))) or graph.names(node, key, "address")
