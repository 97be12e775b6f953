"""The links, pictures and hidden values that the marking screen offers, as data for its script."""

from itertools import islice
from typing import Any

from crawlers.attribute_values.elements import Values, useful_values
from crawlers.attribute_values.pieces import whole_of
from crawlers.attributes.traits import purposes_of, words_in
from crawlers.formats import Page
from crawlers.formats.attributes import OWN_LINK, PICTURE, WORDS, AttributeValue, split_part
from crawlers.formats.parts import MAIN_PARTS
from crawlers.patterns.marks import MAX_NAME_LENGTH, PAGE

MOST_ON_A_PAGE = 20_000
LONGEST_SHOWN = 300
# A link with more words than this is named after its record, and gives no name for a field.
MOST_WORDS_IN_A_NAME = 1

_NAMES = {PICTURE: "image", "datetime": "when", "title": "tooltip", "alt": "description", "aria-label": "label"}


def offered_on_page(page: Page) -> list[dict[str, Any]]:
    return offered(dict(islice(useful_values(page, PAGE).items(), MOST_ON_A_PAGE)))


def offered(values: Values) -> list[dict[str, Any]]:
    """Describe each value. An attribute that only repeats its element's link or picture is listed under that."""
    described: dict[tuple[int, str], dict[str, Any]] = {}
    for part, value in values.items():
        number, _ = split_part(part)
        key = number, value.address or part
        if key in described:
            described[key]["same"].append(part)
        elif value.place and value.attribute != OWN_LINK:
            described[key] = _describe(part, value, *value.place)
    return list(described.values())


def _describe(part: str, value: AttributeValue, text_part: str, start: int, end: int) -> dict[str, Any]:
    return {
        "part": part,
        "same": [],
        "attribute": value.attribute,
        "text": value.address if value.text == value.address else value.text[:LONGEST_SHOWN],
        "address": value.address,
        "name": _proposed_name(value)[:MAX_NAME_LENGTH],
        "is_icon": not value.words and (text_part == PAGE or start == end),
        "on": text_part,
        "start": start,
        "end": end,
    }


def _proposed_name(value: AttributeValue) -> str:
    if value.attribute == WORDS:
        [first_step, *inner_steps] = value.way
        if value.place and value.place[0] == first_step and not inner_steps and first_step not in MAIN_PARTS:
            return " ".join(words_in(first_step)) or "link"
        words = value.words.lower().split()
        if 0 < len(words) <= MOST_WORDS_IN_A_NAME and words[0].isalpha():
            return words[0]
        return min(purposes_of(value), default="link")
    if whole_of(value.attribute) != value.attribute:
        return words_in(value.attribute)[-1]
    if value.attribute == "content" and value.hints:
        return " ".join(words_in(value.hints.rpartition(":")[2])) or value.attribute
    return _NAMES.get(value.attribute) or " ".join(words_in(value.attribute.removeprefix("data-"))) or "value"
