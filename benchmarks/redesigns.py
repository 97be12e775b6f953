"""Ways in which a site is redesigned. Each keeps the labelled values, and gives every link a new address."""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape

from crawlers import Document, Row
from crawlers.facts import Haystack
from crawlers.formats import Element, Page
from crawlers.patterns.marks import Mark

Record = Sequence[Mark]

_SEPARATOR = re.compile(r" ?(?:[-–—|/·•@]|[,;:](?= )) ?|[()\[\]]")
_BRACKETS = {"(": "[", ")": "]", "[": "(", "]": ")"}
_VOID = frozenset(["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"])


def _scrambled(name: str) -> str:
    return "".join(chr(ord("a") + int(digit, 16)) for digit in f"{zlib.crc32(name.encode()):08x}")


def _other_separator(found: re.Match[str]) -> str:
    return _BRACKETS.get(found[0], " ~ " if "|" in found[0] else " | ")


def _rewritten(text: str, marks: Iterable[tuple[int, int, str]], between: Callable[[str], str]) -> str:
    pieces, position = [], 0
    for start, end, value in sorted(marks):
        pieces += [between(text[position:start]), value]
        position = end
    return "".join([*pieces, between(text[position:])])


# Feeds


def with_other_separators(row: Row, marks: Record) -> dict[str, str]:
    def changed(part: str) -> str:
        kept = [(mark.start, mark.end, mark.text(row)) for mark in marks if mark.part == part]
        return _rewritten(row.parts[part], kept, lambda text: _SEPARATOR.sub(_other_separator, text))

    return row.parts | {mark.part: changed(mark.part) for mark in marks}


def in_another_order(row: Row, marks: Record) -> dict[str, str]:
    parts = dict(row.parts)
    for part in {mark.part for mark in marks}:
        values = [mark.text(row) for mark in sorted(marks, key=lambda mark: -mark.start) if mark.part == part]
        if "\n" in parts[part] and not any("\n" in value for value in values):
            parts[part] = "\n".join(reversed(parts[part].split("\n")))
        elif len(values) > 1:
            parts[part] = " - ".join(values)
    return parts


def under_labels(row: Row, marks: Record) -> dict[str, str]:
    lines = (f"{mark.field.capitalize()}: {mark.text(row)}" for mark in marks)
    return {"title": "New on the list", "summary": "\n".join(lines)}


def feed(
    document: Document, records: Mapping[int, Record], change: Callable[[Row, Record], dict[str, str]] | None
) -> str:
    """The labelled rows as RSS. With no change it is the feed before its redesign."""
    items = []
    for number, marks in records.items():
        row = document.rows[number]
        parts = change(row, marks) if change else row.parts
        elements = {
            "description" if part == "summary" else re.sub(r"\W", "", part): text for part, text in parts.items()
        }
        elements["description"] = escape(elements.get("description", "")).replace("\n", "<br>")
        for name, address in (("link", row.link), ("guid", row.guid)):
            elements |= {name: f"https://example.org/{_scrambled(address)}" if change else address} if address else {}
        items.append("".join(f"<{name}>{escape(text)}</{name}>" for name, text in elements.items()))
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0"><channel><language>{document.language or ""}</language>{body}</channel></rss>'


FEED_REDESIGNS = {
    "changed separators": with_other_separators,
    "reordered fields": in_another_order,
    "fields moved under labels": under_labels,
}


# Pages


@dataclass(frozen=True)
class Rebuild:
    page: Page
    renames_classes: bool = False
    # New markup for the content of elements.
    contents: dict[Element, str] = field(default_factory=dict)
    reversed_in: frozenset[Element] = frozenset()
    # By place in the page's text: what is written instead of that character.
    characters: dict[int, str] = field(default_factory=dict)

    def html(self, element: Element | None = None) -> str:
        element = element or self.page.root
        nodes = element.content[::-1] if element in self.reversed_in else element.content
        inner = self.contents.get(element) or (" " * (element in self.reversed_in)).join(
            self.html(node) if isinstance(node, Element) else self._text(*node) for node in nodes
        )
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in self._attributes(element).items())
        return f"<{element.tag}{attributes}>" + ("" if element.tag in _VOID else f"{inner}</{element.tag}>")

    def _text(self, start: int, text: str) -> str:
        # A space at either end of a text node may have no place in the page's text.
        places = (start + n if self.page.text[start + n : start + n + 1] == sign else -1 for n, sign in enumerate(text))
        return escape("".join(map(self.characters.get, places, text)))

    def _attributes(self, element: Element) -> dict[str, str]:
        kept = ("class", "id", "href", "lang", "colspan", "rowspan", "style", "hidden")
        attributes = {name: element.get(name) for name in kept if name in element.attributes}
        for name in {"class", "id"} & attributes.keys() if self.renames_classes else ():
            attributes[name] = " ".join(map(_scrambled, attributes[name].split()))
        return attributes | ({"href": f"/{_scrambled(attributes['href'])}"} if "href" in attributes else {})


def with_renamed_classes(page: Page, records: Sequence[Record]) -> Rebuild:
    return Rebuild(page, renames_classes=True)


def _said(page: Page, mark: Mark) -> str:
    return page.text[mark.start : mark.end]


def _values(page: Page, record: Record) -> dict[str, str]:
    return {mark.field: escape(_said(page, mark)).replace("\n", "<br>") for mark in record}


def _with_list(page: Page, records: Sequence[Record], markup: str) -> Rebuild:
    marks = [mark for record in records for mark in record]
    around = page.around(min(mark.start for mark in marks), max(mark.end for mark in marks))
    container = next(e for e in around.ancestors() if e.tag not in ("table", "tbody", "thead", "tr", "p", "ul", "dl"))
    return Rebuild(page, contents={container: markup})


def as_a_table(page: Page, records: Sequence[Record]) -> Rebuild:
    names = list(dict.fromkeys(mark.field for record in records for mark in record))
    cells = ("".join(f"<td>{_values(page, record).get(name, '')}</td>" for name in names) for record in records)
    head = "".join(f"<th>{name}</th>" for name in names)
    return _with_list(
        page, records, f"<table><tr>{head}</tr>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"
    )


def as_lines(page: Page, records: Sequence[Record]) -> Rebuild:
    """Only separators tell the fields apart."""
    lines = (" | ".join(_values(page, record).values()) for record in records)
    return _with_list(page, records, "<ul>" + "".join(f"<li>{line}</li>" for line in lines) + "</ul>")


def _own_marks(records: Sequence[Record]) -> list[list[Mark]]:
    """Without the headings that records share."""
    counts = Counter(mark for record in records for mark in record)
    shared = {mark.field for mark, count in counts.items() if count > 1}
    return [[mark for mark in record if mark.field not in shared] for record in records]


def with_elements_reversed(page: Page, records: Sequence[Record]) -> Rebuild:
    own = [marks for marks in _own_marks(records) if len(marks) > 1]
    starts = [mark.start for marks in own for mark in marks]
    around = ((page.around(min(m.start for m in marks), max(m.end for m in marks)), len(marks)) for marks in own)
    rows = (row for row, count in around if sum(row.start <= start < row.end for start in starts) == count)
    return Rebuild(page, reversed_in=frozenset(row for row in rows if "br" not in (c.tag for c in row.children)))


def _replacing(start: int, end: int, text: str) -> dict[int, str]:
    return dict.fromkeys(range(start, end), "") | {start: text}


def with_two_fields_swapped(page: Page, records: Sequence[Record]) -> Rebuild:
    """The markup stays as it is, so nothing but the values shows it."""
    own, characters = [{mark.field: mark for mark in marks} for marks in _own_marks(records)], dict[int, str]()
    always = [name for name in own[0] if all(name in marks and "\n" not in _said(page, marks[name]) for marks in own)]
    for marks in own if len(always) > 1 else ():
        one, other = (marks[name] for name in always[-2:])
        characters |= _replacing(one.start, one.end, _said(page, other))
        characters |= _replacing(other.start, other.end, _said(page, one))
    return Rebuild(page, characters=characters)


def with_other_signs(page: Page, records: Sequence[Record]) -> Rebuild:
    text, values = Haystack(page.text), {_said(page, mark) for record in records for mark in record}
    # Wherever it stands, since equal labels cannot all be told apart.
    marked = {place for value in values for stretch in text.find(value) for place in range(*stretch)}
    rebuild = Rebuild(page)
    for found in _SEPARATOR.finditer(page.text):
        if marked.isdisjoint(range(*found.span())):
            rebuild.characters.update(_replacing(*found.span(), _other_separator(found)))
    return rebuild


PAGE_REDESIGNS = {
    "renamed classes": with_renamed_classes,
    "a list turned into a table": as_a_table,
    "a list turned into lines": as_lines,
    "elements in reverse order": with_elements_reversed,
    "two fields swapped": with_two_fields_swapped,
    "changed separators": with_other_signs,
}
