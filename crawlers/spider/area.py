"""The part of a front page that a person has pointed at, and finding it again."""

import re
from collections.abc import Iterable
from typing import Any

from lxml.html import HtmlElement

from crawlers.addresses import normalised
from crawlers.errors import FieldmarkError
from crawlers.formats.page import HEADING_TAGS
from crawlers.spider.links import anchors, base_of

Area = dict[str, Any]

# Names with long numbers are those of today's stories, or made by a build tool.
_PASSING = re.compile(r"\d{3}")
_LEVELS = 4


def area_of(tree: HtmlElement, link_urls: Iterable[str], base: str) -> Area:
    """Describe the smallest part that holds these links. `base` is the page's address."""
    found = list(anchors(tree, base_of(tree, normalised(base) or base)))
    # A busy front page may have dropped a story since it was shown.
    wanted = {normalised(url) for url in link_urls} & {url for _, url in found}
    held: dict[HtmlElement, set[str]] = {}
    for anchor, url in found:
        for ancestor in anchor.iterancestors():
            held.setdefault(ancestor, set()).add(url)
    holders = [part for part, urls in held.items() if wanted and wanted <= urls]
    if not holders:
        raise FieldmarkError("Those links are not on the front page any more. Load it again and point at them anew.")
    # One story's own box would not hold tomorrow's.
    lists = [part for part in holders if len(held[part]) > 1] or holders
    part = min(lists, key=lambda part: (len(held[part]), -len(list(part.iterancestors()))))
    area = _described(part)
    twins = [other for other in tree.iter(part.tag) if _names_around(other) == area["names"]]
    return area | {"twins": len(twins), "place": twins.index(part)}


def find_area(tree: HtmlElement, area: Area) -> HtmlElement | None:
    """Find the part again. It returns None rather than a guess, since another part would bring other stories."""
    parts = [part for part in tree.iter(area["tag"]) if part.find(".//a") is not None]
    twins = [part for part in tree.iter(area["tag"]) if _names_around(part) == area["names"]]
    has_same_twins = len(twins) == area["twins"]
    headed = [part for part in parts if area["heading"] and _heading(part) == area["heading"]]
    if headed:
        if has_same_twins and twins[area["place"]] in headed:
            return twins[area["place"]]
        return max(headed, key=lambda part: _likeness(part, area))
    if has_same_twins and (len(twins) == 1 or not area["heading"]):
        return twins[area["place"]]
    # Its nearest name, if that told it from all others, survives new wrappers and further classes.
    own = _nearest_names(area["names"])
    named = [part for part in parts if own and own <= _nearest_names(_names_around(part))]
    if len(named) == area["twins"] == 1:
        return named[0]
    return None


def _nearest_names(levels: list[list[str]]) -> set[str]:
    return set(next(filter(None, levels), []))


def _described(part: HtmlElement) -> Area:
    return {"tag": part.tag, "names": _names_around(part), "heading": _heading(part)}


def _names_around(part: HtmlElement) -> list[list[str]]:
    """Return its own id and classes, then those of the elements around it."""
    return [_names(element) for element in [part, *part.iterancestors()][:_LEVELS]]


def _names(element: HtmlElement) -> list[str]:
    if element.tag in ("body", "html"):
        return []
    names = [f"#{name}" for name in element.get("id", "").split()] + element.get("class", "").split()
    if element.tag in ("nav", "aside", "header", "footer"):
        names.append(f"<{element.tag}>")
    return sorted(name for name in names if not _PASSING.search(name))


def _heading(part: HtmlElement) -> str:
    """Return the heading that it starts with or follows. One that holds a long link is a story's."""
    for element in (next(part.iterchildren("*"), None), next(part.itersiblings("*", preceding=True), None)):
        if element is not None and element.tag in HEADING_TAGS:
            words = element.text_content().casefold().split()
            if len(words) < 4 or element.find(".//a") is None:
                return " ".join(words)[:100]
    return ""


def _likeness(part: HtmlElement, area: Area) -> int:
    return sum(len(set(now) & set(then)) for now, then in zip(_names_around(part), area["names"], strict=False))
