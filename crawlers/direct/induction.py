"""Makes one template of a page's rows, by laying them over each other and explaining where they differ.

What cannot be explained is left out. Whether that mattered shows when the filled template is read.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from crawlers.direct.entries import DataEntry
from crawlers.direct.explaining import Explainer, branching_for, first_that_applies
from crawlers.direct.template import FixedHtml, HtmlSlot, PageTemplate, Piece, Repetition, joined
from crawlers.formats import Element, Page
from crawlers.formats.text import html_to_text
from crawlers.pages.rows import FoundRow

NOTE = "<footer><hr><small>Fieldmark put this list together from the data that the page fetches.</small></footer>"
# The attributes that are a value of the data even if all rows have the same.
VALUE_ATTRIBUTES = ("href", "src", "datetime", "content", "title", "alt")
MOST_BADGES = 4
_LOOKS = ("base", "link", "style", "title")

Node = Element | str
# Tells which nodes of several rows stand for each other: their kind, and how many of that kind come before.
_Place = tuple[str, int]


@dataclass(slots=True)
class RowOutline:
    """A row as it stands in its list."""

    # From the outside in: the elements around it, each with the headings before that.
    groups: list[tuple[list[Element], Element]]
    headings: list[Element]
    nodes: list[Node]

    @property
    def wording(self) -> str:
        """All its text and attributes."""
        nodes = [*(heading for headings, _ in self.groups for heading in headings), *self.headings, *self.nodes]
        pieces = [value or "" for _, group in self.groups for value in group.attributes.values()]
        while nodes:
            node = nodes.pop()
            if isinstance(node, str):
                pieces.append(node)
            else:
                pieces += [value or "" for value in node.attributes.values()]
                nodes += _nodes_of(node)
        return "\n".join(pieces)


def find_container(rows: Sequence[FoundRow]) -> Element:
    """Give the innermost element that holds all rows with their cells."""
    places = [row.place for row in rows] + [(spot.start, spot.end) for row in rows for spot in row.spots.values()]
    start = min(start for start, _ in places)
    end = max(end for _, end in places)
    _, *around = rows[0].element.ancestors()
    return next(element for element in around if element.start <= start and end <= element.end)


def outline_rows(container: Element, rows: Sequence[FoundRow]) -> list[RowOutline] | None:
    """None unless each row is some elements in a line, and all stand equally deep in the list."""
    members = [row.element.children for row in rows]
    if not all(own and own[0].parent is row.element.parent for own, row in zip(members, rows, strict=True)):
        return None
    # What stands around only one row, such as a card with a picture, goes with it.
    while len({own[0].parent for own in members} - {container}) == len(members):
        members = [[own[0].parent or own[0]] for own in members]
    holders = {holder for own in members for element in own for holder in element.ancestors()}
    headings = _headings_before(holders, container)
    siblings = {parent: _nodes_of(parent) for parent in {own[0].parent for own in members} if parent}
    places = {node: place for nodes in siblings.values() for place, node in enumerate(nodes)}
    outlines = []
    for own in members:
        first, *around = own[0].ancestors()
        if first not in headings:
            return None
        groups = [(headings[element], element) for element in reversed(around[: around.index(container)])]
        outlines.append(RowOutline(groups, headings[first], siblings[around[0]][places[first] : places[own[-1]] + 1]))
    if len({len(outline.groups) for outline in outlines}) > 1:
        return None
    return outlines


def make_template(
    page: Page, outlines: Sequence[RowOutline], entries: Sequence[DataEntry], explainer: Explainer
) -> PageTemplate:
    """Make a template that has no page around it yet."""
    overlay = _Overlay(page, explainer)
    opening: list[Piece] = []
    closing = ""
    for groups in zip(*(outline.groups for outline in outlines), strict=True):
        opening += overlay.of_nodes([headings for headings, _ in groups], entries)
        opening += overlay.of_start_tags([element for _, element in groups], entries)
        closing = _end_tag(groups[0][1]) + closing
    opening += overlay.of_nodes([outline.headings for outline in outlines], entries)
    row = overlay.of_nodes([outline.nodes for outline in outlines], entries)
    return PageTemplate("", joined(opening), joined(row), closing, "")


def frames_around(page: Page, container: Element) -> Iterator[tuple[str, str]]:
    """Give the HTML before and after a list: the least that it can be, and then with all the rest of the page."""
    for is_whole in (False, True):
        top = _start_tag(container)
        bottom = f"</{container.tag}>"
        for inner, outer in pairwise(container.ancestors()):
            nodes = _nodes_of(outer)
            place = nodes.index(inner)
            before = "".join(_html_of(page, node, is_whole) for node in nodes[:place])
            after = "".join(_html_of(page, node, is_whole) for node in nodes[place + 1 :])
            top = _start_tag(outer) + before + top
            bottom += f"{after}</{outer.tag}>"
        yield f"<!doctype html>{top}", bottom.replace("</body>", f"{NOTE}</body>")


def _html_of(page: Page, node: Node, is_whole: bool) -> str:
    """Write a node without scripts. Unless it is wanted whole, only what gives the page its looks is kept."""
    if isinstance(node, str):
        return escape(node) if is_whole else ""
    if node.tag == "script" or (node.tag == "link" and "stylesheet" not in node.get("rel")):
        return ""
    content = page.raw.get(node, "") + "".join(_html_of(page, inner, is_whole) for inner in _nodes_of(node))
    if node.tag == "title":
        content = escape(content)
    if is_whole or node.tag in (*_LOOKS, "head"):
        return _start_tag(node) + content + _end_tag(node)
    return content


def _start_tag(element: Element) -> str:
    attributes = "".join(f' {name}="{escape(value or "")}"' for name, value in element.attributes.items())
    return f"<{element.tag}{attributes}>"


def _end_tag(element: Element) -> str:
    """The parser ignores the end tag of an element that has none, but takes `</br>` for another line break."""
    return "" if element.tag == "br" else f"</{element.tag}>"


def _nodes_of(element: Element) -> list[Node]:
    """List an element's content. Frameworks write one text as several nodes, which are joined here."""
    nodes: list[Node] = []
    for node in element.content:
        if isinstance(node, Element):
            nodes.append(node)
        elif nodes and isinstance(nodes[-1], str):
            nodes[-1] = (nodes[-1] + node.text).replace("  ", " ")
        else:
            nodes.append(node.text)
    return nodes


def _kind_of(node: Node) -> str:
    if isinstance(node, str):
        return ""
    return " ".join([node.tag, *node.get("class").split()[:1]]).rstrip("0123456789")


def _headings_before(holders: set[Element], container: Element) -> dict[Element, list[Element]]:
    """Give for each element that is or holds a row the last sibling of each kind before it that holds none."""
    headings = {}
    for parent in {holder.parent for holder in holders}:
        if parent is None or container not in parent.ancestors():
            continue
        latest: dict[str, Element] = {}
        for child in parent.children:
            if child in holders:
                headings[child] = list(latest.values())
            elif child.tag != "script":
                latest[_kind_of(child)] = child
    return headings


@dataclass(frozen=True, slots=True)
class _Overlay:
    """Each method is given the same thing of several rows, and the entry behind each."""

    page: Page
    explainer: Explainer

    def of_elements(self, elements: Sequence[Element], entries: Sequence[DataEntry]) -> list[Piece]:
        if elements[0] in self.page.raw:
            return []
        content = self._as_markup(elements, entries) or self.of_nodes(list(map(_nodes_of, elements)), entries)
        return [*self.of_start_tags(elements, entries), *content, FixedHtml(_end_tag(elements[0]))]

    def of_start_tags(self, elements: Sequence[Element], entries: Sequence[DataEntry]) -> list[Piece]:
        pieces: list[Piece] = [FixedHtml(f"<{elements[0].tag}")]
        for name in dict.fromkeys(name for element in elements for name in element.attributes):
            numbers = [number for number, element in enumerate(elements) if name in element.attributes]
            value = self._of_values(name, [elements[n].get(name) for n in numbers], [entries[n] for n in numbers])
            if value is not None:
                pieces += _where(numbers, [FixedHtml(f' {name}="'), *value, FixedHtml('"')], entries)
        return [*pieces, FixedHtml(">")]

    def of_nodes(self, rows: Sequence[Sequence[Node]], entries: Sequence[DataEntry]) -> list[Piece]:
        repeated = _repeated_kinds(rows, entries)
        placed = [_by_place(nodes, repeated) for nodes in rows]
        pieces: list[Piece] = []
        for place in _merged_order(placed):
            kind, _ = place
            numbers = [number for number, nodes in enumerate(placed) if place in nodes]
            runs = [placed[number][place] for number in numbers]
            own_entries = [entries[number] for number in numbers]
            if kind in repeated:
                pieces.append(self._of_repeats(repeated[kind], runs, own_entries))
                continue
            elements = [node for node, *_ in runs if isinstance(node, Element)]
            if elements:
                pieces += self._of_optional(numbers, elements, entries)
            else:
                pieces += self._of_texts([str(nodes.get(place, [""])[0]) for nodes in placed], entries)
        return pieces

    def _of_optional(
        self, numbers: Sequence[int], elements: Sequence[Element], entries: Sequence[DataEntry]
    ) -> Sequence[Piece]:
        """Explain an element that the rows with these numbers have. As a badge, it may have a cause for each text."""
        own_entries = [entries[number] for number in numbers]
        pieces = _where(numbers, self.of_elements(elements, own_entries), entries)
        if len(numbers) == len(entries):
            return pieces
        texts = [self.page.text_of(element).strip() for element in elements]
        if not 1 < len(set(texts)) <= MOST_BADGES or (pieces and self.explainer.explain(texts, own_entries)):
            return pieces
        badges: dict[str, dict[DataEntry, Element]] = defaultdict(dict)
        for text, entry, element in zip(texts, own_entries, elements, strict=True):
            badges[text][entry] = element
        options = [(set(own), joined(self.of_elements(list(own.values()), list(own)))) for own in badges.values()]
        return first_that_applies(options, entries) or pieces

    def _of_texts(self, texts: Sequence[str], entries: Sequence[DataEntry]) -> list[Piece]:
        pieces = list(self.explainer.explain([text.strip() for text in texts], entries) or ())
        if any(text[:1].isspace() for text in texts):
            pieces.insert(0, FixedHtml(" "))
        if any(text[1:][-1:].isspace() for text in texts):
            pieces.append(FixedHtml(" "))
        return pieces

    def _of_values(self, name: str, values: Sequence[str], entries: Sequence[DataEntry]) -> Sequence[Piece] | None:
        if len(set(values)) == 1 and name not in VALUE_ATTRIBUTES:
            return [FixedHtml(escape(values[0]))]
        pieces = self.explainer.explain(values, entries, depth=1)
        if pieces is None and name == "class":
            shared = [word for word in values[0].split() if all(word in value.split() for value in values)]
            return [FixedHtml(escape(" ".join(shared)))]
        return pieces

    def _of_repeats(self, list_key: str, runs: Sequence[list[Node]], entries: Sequence[DataEntry]) -> Repetition:
        elements = [node for run in runs for node in run if isinstance(node, Element)]
        items = [item for entry in entries for item in entry.items_of(list_key)]
        between = next((node for run in runs for node in run if isinstance(node, str)), "")
        return Repetition(list_key, joined(self.of_elements(elements, items)), escape(between))

    def _as_markup(self, elements: Sequence[Element], entries: Sequence[DataEntry]) -> list[Piece]:
        """Explain the elements' whole content by one value that is HTML, if there is one."""
        texts = ["".join(self.page.text_of(element).split()) for element in elements]
        for key in dict.fromkeys(key for entry in entries for key, value in entry.values.items() if "<" in value):
            values = (html_to_text(entry.values.get(key, "")) for entry in entries)
            if all("".join(value.split()) == text for value, text in zip(values, texts, strict=True)) and any(texts):
                if self._has_wrapper(key, elements, entries):
                    break
                return [HtmlSlot(key)]
        return []

    def _has_wrapper(self, key: str, elements: Sequence[Element], entries: Sequence[DataEntry]) -> bool:
        """Whether the value stands further in, or is shown without its tags."""
        for element, entry in zip(elements, entries, strict=True):
            value = entry.values.get(key, "")
            tags = Counter(inner.tag for inner in element.descendants() if inner is not element)
            if any(count > value.lower().count(f"<{tag}") for tag, count in tags.items() if tag != "tbody"):
                return True
        return not any(element.children for element in elements)


def _where(numbers: Sequence[int], pieces: list[Piece], entries: Sequence[DataEntry]) -> list[Piece]:
    """Give pieces that only the rows with these numbers have, under the condition that tells which do."""
    if len(numbers) == len(entries):
        return pieces
    having = set(numbers)
    branching = branching_for([int(number in having) for number in range(len(entries))], [(), joined(pieces)], entries)
    if branching is None:
        return []
    return [branching]


def _repeated_kinds(rows: Sequence[Sequence[Node]], entries: Sequence[DataEntry]) -> dict[str, str]:
    """Find the kinds of element of which each row has one for each item of a list, and give the keys of those lists."""
    counts = [Counter(map(_kind_of, nodes)) for nodes in rows]
    repeated: dict[str, str] = {}
    for key in dict.fromkeys(key for entry in entries for key in entry.lists):
        lengths = [len(entry.lists.get(key, ())) for entry in entries]
        if max(lengths) < 2:
            continue
        for kind in filter(None, counts[lengths.index(max(lengths))]):
            if [count[kind] for count in counts] == lengths:
                repeated.setdefault(kind, key)
    return repeated


def _by_place(nodes: Sequence[Node], repeated: dict[str, str]) -> dict[_Place, list[Node]]:
    """Give each node its place. The elements of a list, with the texts between them, have one together."""
    kinds = list(map(_kind_of, nodes))
    for number in range(1, len(nodes) - 1):
        if not kinds[number] and kinds[number - 1] in repeated and kinds[number - 1] == kinds[number + 1]:
            kinds[number] = kinds[number - 1]
    placed: dict[_Place, list[Node]] = {}
    seen: Counter[str] = Counter()
    last: _Place = ("", 0)
    for kind, node in zip(kinds, nodes, strict=True):
        if kind in repeated:
            last = (kind, 0)
            placed.setdefault(last, []).append(node)
        elif kind:
            last = (kind, seen[kind])
            placed[last] = [node]
            seen[kind] += 1
        else:
            placed[f"text after {last[0]}", last[1]] = [node]
    return placed


def _merged_order(rows: Sequence[dict[_Place, list[Node]]]) -> list[_Place]:
    order: list[_Place] = []
    for places in sorted(dict.fromkeys(map(tuple, rows)), key=len, reverse=True):
        position = 0
        for place in places:
            if place not in order:
                order.insert(position, place)
            position = order.index(place) + 1
    return order
