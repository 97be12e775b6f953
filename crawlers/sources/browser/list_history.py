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
# Texts with the same tags around them belong to rows if there are this many. Counters and notes stand alone.
LEAST_LIKE_TEXTS = 3
# A heading or a note, such as "March" or "Sorry, try again", has no more texts than this.
MOST_TEXTS_OF_A_NOTE = 2
# A calendar has a next month for ever.
MOST_EMPTY_MONTHS = 12

_UNSEEN = frozenset(("script", "style", "noscript", "template"))
_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6", "caption"))
_NUMBER = re.compile(r"\d+")
_YEAR_ALONE = re.compile(r"\D*20\d\d\D*(?:\d\d?[月월]\D*)?")
# What calendars call the days that fill up a month's first and last week.
_OTHER_MONTH = re.compile(
    r"day[-_]*(?:other|outside)|off-range|(?:other|outside|adjacent|prev|previous|next|not-in)[-_]?month", re.IGNORECASE
)
# Clocks and countdowns change by themselves.
_TICKING = re.compile(r"\d\d?|\D*\d\d?:\d\d:\d\d\D*|.{0,40}\d ?(s|se[ck]\w*)\b\D*")

# From the body down: each element's tag, its first class, and its number among the siblings that have the same.
Path = tuple[tuple[str, str, int], ...]
# A text, and the path of its element.
Text = tuple[str, Path]
# The tags of a path.
Shape = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _LostRows:
    path: Path
    # How many of the list's children stand before them.
    position: int
    html: str
    texts: frozenset[str]


class _State:
    """A page at one moment."""

    def __init__(self, html: str, button_words: Collection[str]) -> None:
        self.tree = LexborHTMLParser(html)
        # Their events would come twice, and once under the wrong month.
        for day in self.tree.css("td[class], [role=gridcell][class]")[::-1]:
            if _OTHER_MONTH.search(day.attributes["class"] or ""):
                day.inner_html = ""
        self.texts = [
            (text, path)
            for text, path in _texts_below(self.tree.body)
            if text not in button_words and not _TICKING.fullmatch(text)
        ]
        self.known = {text for text, _ in self.texts}
        shapes = Counter(_shape(path) for _, path in self.texts)
        self.row_shapes = {shape for shape, count in shapes.items() if count >= LEAST_LIKE_TEXTS}

    def element_at(self, path: Path) -> LexborNode | None:
        element = self.tree.body
        for step in path:
            element = next((child for own, child in _children(element) if own == step), None)
        return element


class ListHistory:
    """Is shown a page after each press or scroll, and remembers the rows that went."""

    def __init__(self) -> None:
        # Whether the page's last change was more than a note such as "Loading…".
        self.has_gained_rows = False
        # Then a row that two states share is one row. Two months may each have one that reads the same.
        self.is_scrolled = False
        self._last: _State | None = None
        self._lost: list[_LostRows] = []
        # The number of each different state, by a digest of its texts.
        self._seen: dict[int, int] = {}
        self._known: set[str] = set()
        self._has_gone_back = False
        self._empty_months = 0

    @property
    def has_run_dry(self) -> bool:
        """Whether nothing but the name of the month has changed for a year."""
        return self._empty_months >= MOST_EMPTY_MONTHS

    def add(self, html: str, button_words: Collection[str] = ()) -> bool:
        """Take note of the page's next state. Tell whether it says anything that no earlier one said."""
        state = _State(html, button_words)
        count = len(self._seen)
        number = self._seen.setdefault(hash(tuple(text for text, _ in state.texts)), count)
        self._has_gone_back = number < count - 1
        fresh = state.known - self._known
        self.has_gained_rows = len(fresh) > MOST_TEXTS_OF_A_NOTE
        if number < count:
            return False
        is_empty_month = bool(fresh) and not self.has_gained_rows and all(map(_YEAR_ALONE.fullmatch, fresh))
        self._empty_months = self._empty_months + 1 if is_empty_month else 0
        self._known |= fresh
        if self._last:
            self._note_losses(self._last, state, button_words)
        self._last = state
        return True

    def _note_losses(self, before: _State, after: _State, button_words: Collection[str]) -> None:
        gone = [(text, path) for text, path in before.texts if text not in after.known]
        come = [(text, path) for text, path in after.texts if text not in before.known]
        lost = _lost_rows(before, after, gone, come, button_words, self.is_scrolled)
        if lost is None:
            return
        self._lost.append(lost)
        # What changed most may be an advertisement beside the list.
        gone, come = (_outside(lost.path, texts) for texts in (gone, come))
        if sum(_shape(path) in before.row_shapes for _, path in gone) >= LEAST_LIKE_TEXTS:
            further = _lost_rows(before, after, gone, come, button_words, self.is_scrolled)
            if further and not _is_within(lost.path, further.path):
                self._lost.append(further)

    def whole_page(self) -> str | None:
        """Give the last new state with all rows put back. None if the page still has them all."""
        if not (self._last and (self._lost or self._has_gone_back)):
            return None
        # From the last backwards, since a later state may lack the very list that earlier rows belong in.
        for lost in reversed(self._lost):
            # A list may vanish while it loads, and then be there again.
            if not lost.texts <= self._last.known:
                _put_back(lost, self._last)
        return self._last.tree.html


def _lost_rows(
    before: _State, after: _State, gone: list[Text], come: list[Text], button_words: Collection[str], is_scrolled: bool
) -> _LostRows | None:
    row_shapes = before.row_shapes | after.row_shapes
    rows_went, rows_came = (any(_shape(path) in row_shapes for _, path in texts) for texts in (gone, come))
    if not gone or (rows_came and not rows_went and len(after.texts) > len(before.texts)):
        return None
    changes = _without_counters(gone, come, row_shapes) + _without_counters(come, gone, row_shapes)
    path = _list_path(changes or gone + come, before)
    # Beside a list that has grown, an advertisement or a filter's counts may change more than a short last part does.
    lengths = _lengths(before.texts)
    gone_lengths = _lengths(gone)
    larger = [place for place in _lengths(come) if lengths[place] > gone_lengths[()] and not gone_lengths[place]]
    for place in {path, *larger}:
        if _has_only_grown(_contents(before, place, button_words), _contents(after, place, button_words)):
            return None
    path = _with_its_heading(path, gone, come, before)
    while not (before.element_at(path) and after.element_at(path)):
        path = path[:-1]
    lost = _lost_numbers(*(_contents(state, path, button_words) for state in (before, after)))
    if not lost:
        return None
    rows = [child for _, child in _children(before.element_at(path))]
    lost_rows = [rows[number] for number in lost]
    if is_scrolled:
        _remove_rows_still_in_view(lost_rows, after.element_at(path))
    html = "".join(row.html or "" for row in lost_rows)
    return _LostRows(path, lost[0], html, frozenset(text for text, _ in gone))


def _remove_rows_still_in_view(groups: list[LexborNode], shown: LexborNode | None) -> None:
    """A group that has partly scrolled out of view ends in rows that the page still has."""
    assert shown
    in_view = {_content(element) for element in shown.traverse() if element.is_element_node}
    element = groups[-1]
    while children := [child for _, child in _children(element) if _content(child)]:
        *earlier, last = children
        # A line within a row can read as another row's does, but it is not built like the line before it.
        is_row = len(_content(last)) > 1 and _markup(last) in map(_markup, earlier)
        if is_row and _content(last) in in_view:
            last.remove()
        else:
            element = last


def _markup(element: LexborNode) -> list[tuple[str | None, str | None]]:
    return [(inner.tag, inner.attributes.get("class")) for inner in element.traverse() if inner.is_element_node]


def _lost_numbers(old: list[frozenset[str]], new: list[frozenset[str]]) -> list[int]:
    """Give the places of the rows that went, and of the headings that they stood under."""
    unchanged = set(new)
    # A day's group that has been given further rows is still there.
    lost = {number for number, row in enumerate(old) if row not in unchanged and not any(row <= one for one in new)}
    if not lost:
        return []
    # A month that goes on on the next page has its heading there again. Only what stays at the top is not needed twice.
    top = next(number for number, row in enumerate(old) if [row] != new[number : number + 1])
    largest_heading = min(MOST_TEXTS_OF_A_NOTE, max(len(old[number]) for number in lost) - 1)
    headings = {number for number in range(top, max(lost)) if 0 < len(old[number]) <= largest_heading}
    return sorted(lost | headings)


def _without_counters(texts: list[Text], others: list[Text], row_shapes: Collection[Shape]) -> list[Text]:
    """Leave out the like of "20 of 45 shown", in whose place the others have only other numbers."""
    worded = {(_NUMBER.sub("", text), path) for text, path in others if _shape(path) not in row_shapes}
    return [(text, path) for text, path in texts if (_NUMBER.sub("", text), path) not in worded]


def _lengths(texts: list[Text]) -> Counter[Path]:
    """Count the characters that each element has of these texts."""
    lengths: Counter[Path] = Counter()
    for text, path in texts:
        for depth in range(len(path) + 1):
            lengths[path[:depth]] += len(text)
    return lengths


def _list_path(changes: list[Text], state: _State) -> Path:
    lengths = _lengths(changes)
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
        if _is_within(place, path):
            break
        is_heading = any(tag in _HEADINGS for tag, _, _ in place)
        if (text, place) in gone_texts and (is_heading or _NUMBER.sub("", text) not in counters):
            heading = place
    while heading is not None and not _is_within(heading, path):
        path = path[:-1]
    return path


def _has_only_grown(old: list[frozenset[str]], new: list[frozenset[str]]) -> bool:
    """Tell whether rows were added below, even if the others changed a little, as those with a countdown do."""
    pairs = zip(old, new, strict=False)
    return len(new) > len(old) > 0 and all(2 * len(before & after) > len(before) for before, after in pairs if before)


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


def _outside(around: Path, texts: list[Text]) -> list[Text]:
    return [(text, path) for text, path in texts if not _is_within(path, around)]


def _is_within(path: Path, around: Path) -> bool:
    return path[: len(around)] == around


def _shape(path: Path) -> Shape:
    return tuple(tag for tag, _, _ in path)


def _contents(state: _State, path: Path, button_words: Collection[str]) -> list[frozenset[str]]:
    return [_content(row).difference(button_words) for _, row in _children(state.element_at(path))]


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
