"""Finds the things that a page lists, each with what it takes from the series, group or offer that it belongs to."""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from crawlers.formats.schema_org.json_ld import Graph, Node, short_name

# The subtypes of Event that are not named "...Event".
_OTHER_EVENTS = ("Festival", "Hackathon", "CourseInstance", "EventSeries")
_PRODUCTS = ("Product", "ProductGroup", "ProductModel", "IndividualProduct", "SomeProducts", "Vehicle", "Car")
_OFFERS = ("Offer", "AggregateOffer", "OfferForPurchase", "OfferForLease")
# The keys under which a page lists things. What it only mentions or reviews is not one of its records.
_LISTING_KEYS = frozenset(
    {"@graph", "mainEntity", "mainContentOfPage", "itemListElement", "item", "hasPart", "hasVariant"}
    | {"hasOfferCatalog", "makesOffer", "itemOffered"}
    | {"event", "events", "subEvent", "subEvents", "publication", "hasCourseInstance"}
)
# A broadcast, or one date of a series, often leaves these to what it belongs to.
_INHERITING_KEYS = ("subEvent", "subEvents", "publication", "hasCourseInstance")
_INHERITED = ("name", "location", "url", "image")
_FROM_GROUP = ("name", "description", "url", "image", "brand", "category", "aggregateRating", "offers")
_FROM_OFFER = ("name", "description", "image", "sku", "category")
_VARIATIONS = ("color", "size", "material", "pattern")


class Kind(Enum):
    EVENT = auto()
    JOB = auto()
    PRODUCT = auto()


class Thing(NamedTuple):
    kind: Kind
    node: Node
    # What it counts as when a page's kinds are compared: itself, or for a variant its group. None for what is a
    # product only by being on offer, as a venue's services are.
    counts_as: int | None
    # Whether others may have its name and link, so that only their prices tell them apart.
    is_told_by_price: bool = False
    # Of a variant.
    group: Node | None = None


class _Listed(NamedTuple):
    node: Node
    # With what it takes from the node above it.
    whole: Node


def may_be_record(type_name: str) -> bool:
    return _kind_of_type(type_name) is not None or type_name in _OFFERS


def things_in(graph: Graph) -> Iterator[Thing]:
    listed = list(_listed_nodes(graph))
    groups = _groups_of_variants(graph, [node for node, _ in listed])
    replaced_groups = set(map(id, groups.values()))
    offers: dict[int, list[Node]] = defaultdict(list)
    attached_offers: set[int] = set()
    for node, whole in listed:
        for item in graph.nodes(node, "itemOffered"):
            offers[id(item)].append(whole)
        if _kind_of(graph, node):
            attached_offers.update(map(id, graph.nodes(node, "offers")))
    for node, whole in listed:
        kind = _kind_of(graph, whole)
        if id(node) in replaced_groups or _is_heading(kind, whole):
            continue
        if id(node) in groups:
            group = groups[id(node)]
            yield Thing(Kind.PRODUCT, _as_variant(graph, whole, group), id(group), True, group)
        elif id(node) in offers and not node.keys() & {"itemListElement", "hasOfferCatalog"}:
            counts_as = id(node) if kind else None
            yield Thing(kind or Kind.PRODUCT, _as_offered(whole, offers[id(node)]), counts_as, kind is None)
        elif kind:
            yield Thing(kind, whole, id(node))
        elif id(node) not in attached_offers and _is_thing_itself(graph, whole):
            name = graph.strings(whole, "itemOffered") or whole.get("name")
            yield Thing(Kind.PRODUCT, {"name": name} | whole | {"offers": whole}, None, True)


def _listed_nodes(graph: Graph) -> Iterator[_Listed]:
    seen: set[int] = set()
    waiting: list[tuple[Node, Node]] = [(graph.top, {})]
    while waiting:
        node, inherited = waiting.pop()
        if id(node) in seen:
            continue
        seen.add(id(node))
        whole = inherited | node
        yield _Listed(node, whole)
        keys = [key for key in node if key in _LISTING_KEYS]
        below = [(inner, _handed_down(whole, key)) for key in keys for inner in graph.nodes(node, key)]
        if "offers" in node and _kind_of(graph, node) is None:
            # A page or a shop lists its goods so. Other offers are only prices.
            lists = [offer for offer in graph.nodes(node, "offers") if offer.keys() & {"itemOffered", "offers"}]
            below += [(offer, {}) for offer in lists]
        waiting += reversed(below)


def _handed_down(node: Node, key: str) -> Node:
    """Give what the nodes under this key take from their parent, unless they have their own."""
    if key in _INHERITING_KEYS:
        return _only(node, _INHERITED)
    if key == "item":
        return _only(node, ("url",))
    return {}


def _only(node: Node, keys: tuple[str, ...]) -> Node:
    return {key: node[key] for key in keys if key in node}


def _types_of(graph: Graph, node: Node) -> list[str]:
    return [short_name(name) for name in graph.strings(node, "@type")]


def _kind_of(graph: Graph, node: Node) -> Kind | None:
    return next(filter(None, map(_kind_of_type, _types_of(graph, node))), None)


def _kind_of_type(name: str) -> Kind | None:
    if name.endswith("Event") or name in _OTHER_EVENTS:
        return Kind.EVENT
    if name == "JobPosting":
        return Kind.JOB
    if name in _PRODUCTS:
        return Kind.PRODUCT
    return None


def _is_heading(kind: Kind | None, node: Node) -> bool:
    """Without a date of its own, an event is only the heading of the events under it."""
    return kind is Kind.EVENT and not node.get("startDate") and has_events_below(node)


def has_events_below(node: Node) -> bool:
    return bool(node.keys() & _INHERITING_KEYS)


# Variants


def _groups_of_variants(graph: Graph, nodes: list[Node]) -> dict[int, Node]:
    """Give each variant's group, by the variant's `id`. One that is only a link to another page is none."""
    by_group_id = {graph.text(node, "productGroupID"): node for node in nodes if "productGroupID" in node}
    groups = {}
    for node in nodes:
        for variant in graph.nodes(node, "hasVariant"):
            if variant is not node and variant.keys() & {"name", "offers"}:
                groups[id(variant)] = node
        named = graph.nodes(node, "isVariantOf")
        named += [by_group_id[name] for name in graph.strings(node, "inProductGroupWithID") if name in by_group_id]
        if named and named[0] is not node and node.keys() & {"name", "offers"}:
            groups.setdefault(id(node), named[0])
    return groups


def _as_variant(graph: Graph, variant: Node, group: Node) -> Node:
    inherited = _only(group, _FROM_GROUP)
    if graph.strings(variant, "offers", "url"):
        inherited.pop("url", None)
    whole = inherited | variant
    name = graph.text(group, "name")
    if name and graph.text(variant, "name") in ("", name):
        variations = [graph.names(variant, key) for key in _VARIATIONS]
        whole["name"] = ", ".join(filter(None, [name, *variations]))
    return whole


# Offers


def _as_offered(item: Node, offers: list[Node]) -> Node:
    return _only(offers[0], _FROM_OFFER) | {"offers": offers} | item


def _is_thing_itself(graph: Graph, offer: Node) -> bool:
    """Tell whether an offer names what it is for in words, and not as a thing."""
    is_offer = any(name in _OFFERS for name in _types_of(graph, offer))
    has_price = bool(offer.keys() & {"price", "lowPrice", "priceSpecification"})
    return is_offer and has_price and not graph.nodes(offer, "itemOffered") and "offers" not in offer
