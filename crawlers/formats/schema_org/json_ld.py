"""A page's JSON-LD blocks, mended and joined into one graph."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from crawlers.formats import limits
from crawlers.formats.page import Page
from crawlers.formats.parts import listed
from crawlers.formats.text import decode_references, to_plain_text

Node = dict[str, Any]

# Numbers stay as written, and a raw line break inside a string is let through.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_COMMENT = r"/\*.*?(?:\*/|\Z) | //[^\n]*+"
_STRING_OR_JUNK = re.compile(
    rf"""(?P<string>"(?:[^"\\]|\\.)*+"?) | {_COMMENT} | <!-- | --> | <!\[CDATA\[ | \]\]> | ;""", re.DOTALL | re.VERBOSE
)
_STRING_OR_LAST_COMMA = re.compile(r"""(?P<string>"(?:[^"\\]|\\.)*+"?)|,(?=\s*+[]},])""", re.DOTALL)
_ESCAPE = re.compile(r"""(\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))|\\(')?""")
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
    waiting = list(blocks)
    while waiting:
        value = waiting.pop()
        if isinstance(value, list):
            waiting += value
        elif isinstance(value, dict):
            yield value
            waiting += value.values()


def _plain(text: str) -> str:
    if "&lt;" in text:
        text = decode_references(text)  # Publishing systems often escape a text's HTML once more for the block.
    return to_plain_text(text)
