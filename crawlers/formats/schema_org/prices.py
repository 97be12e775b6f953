"""What a thing costs now, written so that it can be read without a language."""

import re
from decimal import Decimal

from crawlers.formats.schema_org.json_ld import SHOWN, Graph, Node, short_name

_AMOUNT_KEYS = ("price", "lowPrice", "highPrice", "minPrice", "maxPrice")
_DECIMAL = re.compile(r"[0-9]{1,15}(?:\.[0-9]{1,20})?")
# A number with a sign or a code beside it, as a page shows a price.
_NUMBER_WITH_SIGN = re.compile(r"(?:[A-Z]{0,3}[^\w\s.,-]|[A-Z]{3})? ?([0-9][0-9.,' ]{0,30}?) ?(?:[^\w\s.,-]|[A-Z]{3})?")
_DECIMAL_COMMA = re.compile(r"[0-9]{1,15},[0-9]{1,2}")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")

# Of an offer's prices, those of the lowest rank count.
_SALE, _USUAL, _CONDITIONAL, _LIST, _NEVER = range(5)
_RANKS_OF_PRICE_TYPES = {
    "saleprice": _SALE,
    **dict.fromkeys(("listprice", "regularprice", "minimumadvertisedprice", "invoiceprice"), _LIST),
    **dict.fromkeys(("msrp", "srp", "rrp", "uvp", "suggestedretailprice"), _LIST),
    "strikethroughprice": _NEVER,
}
_CHARGES = ("DeliveryChargeSpecification", "PaymentChargeSpecification")
# A price for members, for a kilo, or for one instalment.
_CONDITIONS = frozenset(("validForMemberTier", "referenceQuantity", "priceComponentType"))


def price_of(graph: Graph, thing: Node) -> str:
    """Write the range from the lowest to the highest offer, in the first currency that is named."""
    offers = graph.nodes(thing, "offers") + graph.nodes(thing, "offers", "offers")
    # Some sites put the price on the thing itself.
    ranked = [found for offer in offers or [thing] for found in _prices_in(graph, offer)]
    # Offers of equal standing make a range, but some sites give the list price as an offer of its own.
    least = max(_USUAL, min((rank for rank, _ in ranked), default=_USUAL))
    prices = [price for rank, price in ranked if rank <= least and rank != _NEVER]
    currency = next(iter(graph.texts([*prices, *offers, thing], "priceCurrency")), "")
    alike = [price for price in prices if graph.text(price, "priceCurrency") in (currency, "")]
    return write_amounts(graph, alike, _AMOUNT_KEYS, currency)


def _prices_in(graph: Graph, offer: Node) -> list[tuple[int, Node]]:
    """Give the offer itself, or those of its price specifications that say what it costs, with their rank."""
    specifications = graph.nodes(offer, "priceSpecification")
    if graph.strings(offer, "price"):
        specifications = [each for each in specifications if _rank(graph, each) == _SALE]
    currency = {"priceCurrency": offer.get("priceCurrency")}
    ranked = [(_rank(graph, each), currency | each) for each in (offer, *specifications)]
    ranked = [(rank, each) for rank, each in ranked if graph.texts([each], *_AMOUNT_KEYS)]
    lowest = min((rank for rank, _ in ranked), default=_USUAL)
    return [(rank, each) for rank, each in ranked if rank == lowest]


def _rank(graph: Graph, price: Node) -> int:
    if any(short_name(name) in _CHARGES for name in graph.strings(price, "@type")):
        return _NEVER
    if price.keys() & _CONDITIONS and _price_type(graph, price) in ("", "saleprice"):
        return _CONDITIONAL
    return _RANKS_OF_PRICE_TYPES.get(_price_type(graph, price), _USUAL)


def _price_type(graph: Graph, price: Node) -> str:
    written = graph.names(price, "priceType") or graph.names(price, "priceType", "@id")
    return re.sub("[^a-z]", "", short_name(written).lower())


def write_amounts(graph: Graph, nodes: list[Node], keys: tuple[str, ...], currency: str) -> str:
    """Write the lowest and the highest amount that the nodes have under these keys."""
    written = []
    numbers = []
    for node in nodes:
        for key in keys:
            text = graph.text(node, key)
            is_shown = key in graph.strings(node, SHOWN)
            if is_shown and currency:
                text = _without_sign(text)
            if text:
                written.append(text)
            # The standard's decimal mark is a dot, but what a page shows is in its own language.
            if _DECIMAL.fullmatch(text) and not (is_shown and _THOUSANDS.fullmatch(text)):
                numbers.append(Decimal(text))
    if len(set(written)) > 1:
        numbers += [Decimal(text.replace(",", ".")) for text in written if _DECIMAL_COMMA.fullmatch(text)]
    if numbers:
        ends = dict.fromkeys((min(numbers), max(numbers)))
        return " - ".join(f"{_unambiguous(number)} {currency.upper()}".strip() for number in ends)
    text = next(iter(written), "")
    if re.sub("[,.' ]", "", text).isdigit():
        return f"{text} {currency.upper()}".strip()
    return text


def _without_sign(text: str) -> str:
    match = _NUMBER_WITH_SIGN.fullmatch(text)
    return match[1] if match else text


def _unambiguous(number: Decimal) -> str:
    """Write a number, but never with three decimals, which could be taken for thousands."""
    whole, _, decimals = f"{number:f}".partition(".")
    if not decimals:
        return whole
    decimals = decimals[:2] + decimals[2:].rstrip("0")
    if len(decimals) == 3:
        decimals += "0"
    return f"{whole}.{decimals}"
