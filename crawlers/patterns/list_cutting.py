"""Cuts rows that have lists: the graph cuts the row and each of its repeated parts, and lists are then split."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from crawlers.formats import Row
from crawlers.formats.document import REPEATED
from crawlers.list_fields import join_items
from crawlers.patterns.checks import UNREAD, Doubt
from crawlers.patterns.cutting import Cut, Cutter
from crawlers.patterns.dafsa import Node
from crawlers.patterns.items import USUAL_LENGTH, ItemSplit, is_repeated, without_number
from crawlers.patterns.marks import Mark, quote
from crawlers.patterns.model import Patterns

_JOINED_BY_READER = ItemSplit(separators=(", ", "\n"))


class ListCutter(Cutter):
    """Gives a mark for each item of a list. The cutter inside it gives one for each stretch of them."""

    def __init__(self, patterns: Patterns) -> None:
        super().__init__(patterns)
        self._stretches = Cutter(patterns)
        self._splits = {slot.field: model.items for slot, model in patterns.fields.items() if model.items}
        self._has_plain_parts = not all(map(is_repeated, patterns.parts))
        self._item_cutters = {part: Cutter(patterns, part) for part in patterns.parts if is_repeated(part)}
        # Genres and names come back in row after row.
        self._item_cuts: dict[tuple[str, str], Cut] = {}

    def cut(self, rows: Sequence[Row]) -> dict[int, Cut]:
        # This makes them forget the scores of an earlier document's values.
        for cutter in (self._stretches, *self._item_cutters.values()):
            cutter.cut([])
        self._item_cuts.clear()
        return super().cut(rows)

    def guess(self, row: Row) -> Cut:
        return self._with_items(row, self._stretches.guess(row))

    def node_lists(self, row: Row) -> list[tuple[Node, ...]]:
        rows = [row, *(one_item(part, text) for part, text in row.parts.items() if is_repeated(part))]
        for mark in self._stretches.guess(row).marks:
            split = self._splits.get(mark.field)
            if split and split.of_list:
                rows += [one_item(split.of_list + REPEATED, entry.text(row)) for entry in self._split(row, mark)]
        return list(dict.fromkeys(nodes for one in rows for nodes in self._stretches.node_lists(one)))

    def cut_row(self, row: Row) -> Cut | None:
        cut = self._stretches.cut_row(row)
        return cut and self._with_items(row, cut)

    def _with_items(self, row: Row, cut: Cut) -> Cut:
        """Add the items of the row's repeated parts, and put its own in the place of each stretch."""
        cuts = [self._with_stretches_split(row, cut)]
        for part, text in row.parts.items():
            if is_repeated(part) and without_number(part) in self._item_cutters:
                cuts.append(self._cut_item(row, without_number(part), Mark("", part, 0, len(text))))
        if len(cuts) == 1:
            return cuts[0]
        if cut.doubt is UNREAD and (row.is_data or not self._has_plain_parts):
            del cuts[0]
        return _merged(row, cuts, self._splits.__contains__)

    def _with_stretches_split(self, row: Row, cut: Cut) -> Cut:
        if not any(mark.field in self._splits for mark in cut.marks):
            return cut
        is_marked = self.is_marked(row)
        cuts = [Cut(tuple(mark for mark in cut.marks if mark.field not in self._splits), cut.doubt)]
        for mark in cut.marks:
            split = self._splits.get(mark.field)
            if split is None:
                continue
            stretch = mark
            if not is_marked:
                # The graph may have taken in a last separator.
                stretch = replace(mark, end=self._split(row, mark)[-1].end)
                stretch = with_rest_of_run(row, stretch, cut.marks, split)
            items = tuple(item for item in self._split(row, stretch) if item.text(row) not in split.excluded)
            if split.of_list:
                cuts += [self._cut_item(row, split.of_list + REPEATED, entry) for entry in items]
            else:
                cuts.append(Cut(items))
            if not is_marked:
                cuts.append(Cut((), _check_stretch(row, stretch, cut.marks, split)))
        return _merged(row, cuts, self._splits.__contains__)

    def _split(self, row: Row, stretch: Mark) -> tuple[Mark, ...]:
        spans = self._splits[stretch.field].spans(stretch.text(row), row.unbroken)
        return tuple(replace(stretch, start=stretch.start + start, end=stretch.start + end) for start, end in spans)

    def _cut_item(self, row: Row, part: str, place: Mark) -> Cut:
        """Cut one repetition as the graph's part of that name, and give its marks as they stand in the row."""
        key = part, place.text(row)
        if key not in self._item_cuts:
            self._item_cuts[key] = self._read_item(*key)
        cut = self._item_cuts[key]
        marks = [Mark(mark.field, place.part, place.start + mark.start, place.start + mark.end) for mark in cut.marks]
        return Cut(tuple(marks), cut.doubt)

    def _read_item(self, part: str, text: str) -> Cut:
        if part in self.patterns.whole_parts:
            return Cut((Mark(self.patterns.whole_parts[part], part, 0, len(text)),))
        item = one_item(part, text)
        cut = self._item_cutters[part].cut_row(item) or Cut(())
        if cut.doubt:
            cut = self._as_whole_item(part, text) or cut
        if cut.doubt and not cut.marks:
            name = part.removeprefix("@").removesuffix(REPEATED)
            return Cut((), Doubt("unread", f"{quote(text)} is unlike the marked items of {name}."))
        return self._with_stretches_split(item, cut)

    def _as_whole_item(self, part: str, text: str) -> Cut | None:
        """Where the markup alone sets the items apart, a short one is an item however unusual, as "80s" is."""
        field = self.patterns.whole_items.get(part)
        if field is None or len(text) > max(USUAL_LENGTH, self._splits[field].longest):
            return None
        return Cut((Mark(field, part, 0, len(text)),))


def with_parts_split(row: Row, texts: dict[str, str], many: Collection[str]) -> dict[str, str]:
    """Split the lists among a row's own parts, such as its categories, which have no marks to learn from."""
    for name in many:
        text = texts.get(name)
        if text:
            items = [text[start:end] for start, end in _JOINED_BY_READER.spans(text, row.unbroken)]
            texts = texts | {name: join_items(items)}
    return texts


def one_item(part: str, text: str) -> Row:
    """Make a row of one repetition, which the graph learns and cuts by itself."""
    return Row({without_number(part): text}, place=(0, len(text)))


def with_rest_of_run(row: Row, stretch: Mark, marks: tuple[Mark, ...], split: ItemSplit) -> Mark:
    """Extend a stretch over the like items that follow it, up to the next mark."""
    text = row.parts[stretch.part]
    later = [mark.start for mark in marks if mark.part == stretch.part and mark.start >= stretch.end]
    return replace(stretch, end=split.end_of_run(text, stretch.start, stretch.end, min(later, default=len(text))))


def separator_after(row: Row, stretch: Mark, marks: tuple[Mark, ...], split: ItemSplit) -> str:
    """Give the separator of items with which a stretch leads on to text that is in no field."""
    separator = split.separator_at(row.parts[stretch.part], stretch.end)
    if any(mark.part == stretch.part and mark.start == stretch.end + len(separator) for mark in marks):
        return ""
    return separator


def _check_stretch(row: Row, stretch: Mark, marks: tuple[Mark, ...], split: ItemSplit) -> Doubt | None:
    name = split.of_list or stretch.field
    if split.is_ambiguous(stretch.text(row)):
        return Doubt("ambiguous", f"The {name} {quote(stretch.text(row))} can be split in more than one way.")
    separator = separator_after(row, stretch, marks, split)
    if separator and separator not in split.followers:
        rest = row.parts[stretch.part][stretch.end + len(separator) :].partition("\n")[0]
        return Doubt("extra", f"The {name} seem to go on with {quote(rest)}, which is unlike the marked ones.")
    return None


def _merged(row: Row, cuts: list[Cut], is_list: Callable[[str], bool]) -> Cut:
    """Put the items in reading order. The pieces of other fields keep theirs."""
    order = {part: number for number, part in enumerate(row.parts)}
    marks = [mark for cut in cuts for mark in cut.marks]
    others = [mark for mark in marks if not is_list(mark.field)]
    items = sorted((mark for mark in marks if is_list(mark.field)), key=lambda mark: (order[mark.part], mark.start))
    return Cut((*others, *items), next((cut.doubt for cut in cuts if cut.doubt), None))
