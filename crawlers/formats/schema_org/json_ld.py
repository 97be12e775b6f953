"""A page's JSON-LD blocks, mended and joined into one graph, and the forms in which its values are written."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, tzinfo
from typing import Any

from crawlers.formats import limits
from crawlers.formats.page import Page
from crawlers.formats.parts import listed
from crawlers.formats.text import decode_references, to_plain_text
from crawlers.formats.timestamps import offset_zone

Node = dict[str, Any]
# Lists the keys of a node whose values are text that the page shows, and so are written in its language.
SHOWN = "@shown"

# Numbers stay as written, and a raw line break inside a string is let through.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_COMMENT = r"/\*.*?(?:\*/|\Z) | //[^\n]*+"
_STRING_OR_JUNK = re.compile(
    rf"""(?P<string>"(?:[^"\\]|\\.)*+"?) | {_COMMENT} | <!-- | --> | <!\[CDATA\[ | \]\]> | ;""", re.DOTALL | re.VERBOSE
)
_STRING_OR_LAST_COMMA = re.compile(r"""(?P<string>"(?:[^"\\]|\\.)*+"?)|,(?=\s*+[]},])""", re.DOTALL)
_ESCAPE = re.compile(r"""(\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))|\\(')?""")
_ISO_MOMENT = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d))?[\d.]*+ ?(Z|[+-][\d:]++|UTC)?)?")
# Keeps a long list of empty values from being free to read.
_LEAST_COST = 20


class Graph:
    """Reads values as publishers write them: singly or in lists, in place or as a reference to an `@id`."""

    def __init__(self, blocks: list[object]) -> None:
        self.top: Node = {"@graph": blocks}
        self._allowance = limits.Allowance(limits.MAX_RECORD_TEXT, limits.page_past_limit("too much in its records"))
        self._by_id: dict[str, Node] = {}
        for node in _all_nodes(blocks):
            if isinstance(node.get("@id"), str) and len(node) > len(self._by_id.get(node["@id"], ())):
                self._by_id[node["@id"]] = node

    def values(self, node: Node, *path: str) -> list[Node | str]:
        """Follow the keys of `path`, and give all the values at its end."""
        found: list[Node | str] = [node]
        for key in path:
            holders = [value for value in found if isinstance(value, dict) and value.get(key) is not None]
            found = [value for holder in holders for value in self._listed(holder[key])]
        return found

    def nodes(self, node: Node, *path: str) -> list[Node]:
        return [value for value in self.values(node, *path) if isinstance(value, dict)]

    def strings(self, node: Node, *path: str) -> list[str]:
        return [value.strip() for value in self.values(node, *path) if isinstance(value, str) and value.strip()]

    def text(self, node: Node, *path: str) -> str:
        return next(map(_plain, self.strings(node, *path)), "")

    def texts(self, nodes: list[Node], *keys: str) -> list[str]:
        texts = [self.text(node, key) for node in nodes for key in keys]
        return [text for text in texts if text]

    def names(self, node: Node, *path: str) -> str:
        names = []
        for value in self.values(node, *path):
            if isinstance(value, str):
                names.append(_plain(value))
            else:
                names.append(self.text(value, "name"))
        return listed(names)

    def _listed(self, given: object) -> Iterator[Node | str]:
        waiting = [given]
        while waiting:
            value = waiting.pop()
            self._allowance.spend(_LEAST_COST)
            if isinstance(value, list):
                waiting += reversed(value)
            elif isinstance(value, str):
                self._allowance.spend(len(value))
                yield value
            elif isinstance(value, dict) and "@value" in value:
                waiting.append(value["@value"])
            elif isinstance(value, dict):
                yield self._resolve(value)

    def _resolve(self, node: Node) -> Node:
        is_reference = isinstance(node.get("@id"), str) and node.keys() <= {"@id", "@type"}
        if is_reference:
            return self._by_id.get(node["@id"], node)
        return node


def short_name(term: str) -> str:
    """Give `Event` for `schema:Event` or `https://schema.org/Event`."""
    return term.rstrip("/").rpartition("/")[2].rpartition(":")[2]


def read_moment(written: str) -> date | None:
    """Read an ISO 8601 date or time, or give None."""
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


def blocks_of(page: Page) -> list[object]:
    texts = [text for element, text in page.raw.items() if "ld+json" in element.get("type").lower()]
    if limits.has_too_many_values("".join(texts)):
        return []
    return [_parse(text) for text in texts]


def _parse(text: str) -> object:
    """Parse a block, or give None for one that cannot be mended."""
    with suppress(ValueError, RecursionError):
        return _DECODER.decode(text)
    with suppress(ValueError, RecursionError):
        return _DECODER.decode(f"[{_mended(text)}]")
    return None


def _mended(text: str) -> str:
    if '"' not in text:
        text = decode_references(text)  # A template escaped the whole block.
    for junk in (_STRING_OR_JUNK, _STRING_OR_LAST_COMMA):
        text = junk.sub(lambda match: match["string"] or "", text)
    return _ESCAPE.sub(lambda match: match[1] or match[2] or "\\\\", text)


def _all_nodes(blocks: list[object]) -> Iterator[Node]:
    # Microdata can refer to itself.
    seen: set[int] = set()
    waiting = list(blocks)
    while waiting:
        value = waiting.pop()
        if isinstance(value, list):
            waiting += value
        elif isinstance(value, dict) and id(value) not in seen:
            seen.add(id(value))
            yield value
            waiting += value.values()


def _plain(text: str) -> str:
    if "&lt;" in text:
        text = decode_references(text)  # Publishing systems often escape a text's HTML once more for the block.
    return to_plain_text(text)
