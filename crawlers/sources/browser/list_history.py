"""Keeps the rows that leave a page as others come: under a "Next" button, or in a list that draws only what is in view.

They are put back into the last state of the page, so that the whole list is one document like any other.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

# The list is the innermost element that has this share of all the text that came or went.
LIST_SHARE = 0.8
MOST_COUNTERS = 3

_UNSEEN = frozenset(("script", "style", "noscript", "template"))
_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6", "caption"))
_NUMBER = re.compile(r"\d+")
# Clocks and countdowns change by themselves.
_TICKING = re.compile(r"\d\d?|\D*\d\d?:\d\d:\d\d\D*|.{0,40}\d ?(s|se[ck]\w*)\b\D*")

# From the body down: each element's tag, its first class, and its number among the siblings that have the same.
Path = tuple[tuple[str, str, int], ...]
# A text, and the path of its element.
Text = tuple[str, Path]


@dataclass(frozen=True, slots=True)
class _LostRows:
    path: Path
    # How many of the list's children stand before them.
    position: int
    html: str


class _State:
    """A page at one moment."""

    def __init__(self, html: str, button_words: Collection[str]) -> None:
        self.tree = LexborHTMLParser(html)
        self.texts = [
            (text, path)
            for text, path in _texts_below(self.tree.body)
            if text not in button_words and not _TICKING.fullmatch(text)
        ]
        self.known = {text for text, _ in self.texts}

    def element_at(self, path: Path) -> LexborNode | None:
        element = self.tree.body
        for step in path:
            element = next((child for own, child in _children(element) if own == step), None)
        return element


class ListHistory:
    """Is shown a page after each press or scroll, and remembers the rows that went."""

    def __init__(self) -> None:
        self._last: _State | None = None
        self._lost: list[_LostRows] = []
        self._seen: set[int] = set()

    def add(self, html: str, button_words: Collection[str] = ()) -> bool:
        """Take note of the page's next state. Tell whether it says anything that no earlier one said."""
        state = _State(html, button_words)
        digest = hash(tuple(text for text, _ in state.texts))
        if digest in self._seen:
            return False
        self._seen.add(digest)
        if self._last:
            lost = _lost_rows(self._last, state, button_words)
            if lost:
                self._lost.append(lost)
        self._last = state
        return True

    def whole_page(self) -> str | None:
        """Give the last state with all rows put back. None if no row has gone."""
        if not (self._last and self._lost):
            return None
        # From the last backwards, since a later state may lack the very list that earlier rows belong in.
        for lost in reversed(self._lost):
            _put_back(lost, self._last)
        return self._last.tree.html


def _lost_rows(before: _State, after: _State, button_words: Collection[str]) -> _LostRows | None:
    gone = [(text, path) for text, path in before.texts if text not in after.known]
    come = [(text, path) for text, path in after.texts if text not in before.known]
    if not gone or (len(after.texts) > len(before.texts) and _are_counters(gone, come)):
        return None
    path = _with_its_heading(_list_path(gone + come, before), gone, come, before)
    while not (before.element_at(path) and after.element_at(path)):
        path = path[:-1]
    old_rows, new_rows = ([child for _, child in _children(state.element_at(path))] for state in (before, after))
    old, new = ([_content(row).difference(button_words) for row in rows] for rows in (old_rows, new_rows))
    if _has_only_grown(old, new):
        return None
    unchanged = set(new)
    # A day's group that has been given further rows is still there.
    lost = [number for number, row in enumerate(old) if row not in unchanged and not any(row <= one for one in new)]
    if not lost:
        return None
    return _LostRows(path, lost[0], "".join(old_rows[number].html or "" for number in lost))


def _are_counters(gone: list[Text], come: list[Text]) -> bool:
    """Tell whether all that went is the like of "20 of 45 shown", in whose place there are other numbers now."""
    successors = {(_NUMBER.sub("", text), path) for text, path in come}
    return len(gone) <= MOST_COUNTERS and all((_NUMBER.sub("", text), path) in successors for text, path in gone)


def _list_path(changes: list[Text], state: _State) -> Path:
    lengths: Counter[Path] = Counter()
    for text, path in changes:
        for depth in range(len(path) + 1):
            lengths[path[:depth]] += len(text)
    path = max((path for path, length in lengths.items() if length >= LIST_SHARE * lengths[()]), key=len)
    # Where a page shows one row at a time, that is the row itself.
    is_list = any(number for (_, _, number), _ in _children(state.element_at(path)))
    return path if is_list else path[:-1]


def _with_its_heading(path: Path, gone: list[Text], come: list[Text], state: _State) -> Path:
    """Widen the list to a heading above it that changed too, since "March" is part of its rows' dates."""
    counters = {_NUMBER.sub("", text) for text, _ in come}
    gone_texts = set(gone)
    heading = None
    for text, place in state.texts:
        if place[: len(path)] == path:
            break
        is_heading = any(tag in _HEADINGS for tag, _, _ in place)
        if (text, place) in gone_texts and (is_heading or _NUMBER.sub("", text) not in counters):
            heading = place
    while heading is not None and heading[: len(path)] != path:
        path = path[:-1]
    return path


def _has_only_grown(old: list[frozenset[str]], new: list[frozenset[str]]) -> bool:
    """Tell whether rows were added below, even if the others changed a little, as those with a countdown do."""
    pairs = zip(old, new, strict=False)
    return len(new) > len(old) and all(2 * len(before & after) > len(before) for before, after in pairs if before)


def _put_back(lost: _LostRows, state: _State) -> None:
    path = lost.path
    while (element := state.element_at(path)) is None:
        path = path[:-1]
    # What a piece of markup means depends on where it stands: a table's row is nothing outside a table.
    holder = element.clone()
    holder.inner_html = lost.html
    following = [child for _, child in _children(element)][lost.position :]
    for row in list(holder.iter()):
        if following:
            following[0].insert_before(row)
        else:
            element.insert_child(row)


def _content(row: LexborNode) -> frozenset[str]:
    addresses = {link.attributes["href"] or "" for link in row.css("a[href]")}
    return frozenset(text for text, _ in _texts_below(row)) | addresses


def _texts_below(element: LexborNode | None) -> Iterator[Text]:
    stack: list[tuple[LexborNode, Path]] = [(element, ())] if element else []
    while stack:
        node, path = stack.pop()
        if node.is_text_node:
            text = " ".join((node.text_content or "").split())
            if text:
                yield text, path
        elif node.tag not in _UNSEEN:
            paths = {child.mem_id: (*path, step) for step, child in _children(node)}
            stack += reversed([(child, paths.get(child.mem_id, path)) for child in node.iter(include_text=True)])


def _children(element: LexborNode | None) -> Iterator[tuple[tuple[str, str, int], LexborNode]]:
    counts: Counter[tuple[str, str]] = Counter()
    for child in element.iter() if element else ():
        if child.is_element_node:
            classes = (child.attributes.get("class") or "").split()
            kind = child.tag or "", next(iter(classes), "")
            yield (*kind, counts[kind]), child
            counts[kind] += 1
