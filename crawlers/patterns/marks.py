"""Marks and marked rows, and what they must be like to be learned from."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from crawlers.errors import FieldmarkError
from crawlers.field_names import name_before_removal
from crawlers.formats import Row
from crawlers.formats.attributes import AttributeValue, is_attribute
from crawlers.immutable import immutable
from crawlers.list_fields import join_items
from crawlers.patterns.dafsa import Slot
from crawlers.visible.descriptions import visible_parts

MAX_FIELDS = 50
MAX_MARKS = 100
# Of a longer list, learning finds the items after these by itself.
MOST_CONFIRMED_ITEMS = 20
MAX_EXAMPLES = 1_000
MAX_NAME_LENGTH = 60

# The one part of the row that stands for a whole page.
PAGE = "page"


class MarkError(FieldmarkError):
    """Marks that cannot be learned from."""


@immutable
class Mark:
    """A stretch of one part of a row, counted in code points, or one of its attribute values."""

    field: str
    part: str
    start: int
    end: int

    def text(self, row: Row) -> str:
        if self.part in row.attributes:
            return row.attributes[self.part].text
        return row.parts[self.part][self.start : self.end]

    def visible_text(self, row: Row) -> str:
        """Give its text as it is seen. One that is wholly hidden or struck is wanted so."""
        if self.part not in row.changes:
            return self.text(row)
        seen = visible_parts(row)[self.part]
        return seen.text[slice(*seen.from_page(self.start, self.end))] or self.text(row)

    @property
    def is_on_attribute(self) -> bool:
        return is_attribute(self.part)

    def is_whole(self, row: Row) -> bool:
        return self.part in row.parts and self.text(row).strip() == row.parts[self.part].strip()

    def without_outer_space(self, whole: str) -> "Mark":
        """`whole` is the text of its part."""
        text = whole[self.start : self.end]
        return replace(self, start=self.end - len(text.lstrip()), end=self.start + len(text.rstrip()))

    def overlaps(self, other: "Mark") -> bool:
        if self.part != other.part:
            return False
        # One attribute can give both a date and a time.
        if self.is_on_attribute:
            return self.field == other.field
        return self.start < other.end and other.start < self.end


# The whole values of a column have few different lengths, so their rows can share the marks.
shared_mark = lru_cache(maxsize=4096)(Mark)


@dataclass(frozen=True, slots=True)
class Example:
    """A marked row. With no marks it says that the row is not a record."""

    row: Row
    marks: tuple[Mark, ...]
    # The fields that were added after it was marked. It does not say whether it has them.
    unknown: frozenset[str] = frozenset()

    def slots(self) -> list[tuple[Slot, Mark]]:
        """The marks on text in reading order, each with the slot that it fills."""
        marks = [mark for mark in self.marks if not mark.is_on_attribute]
        totals = Counter(mark.field for mark in marks)
        seen: Counter[str] = Counter()
        slots = []
        for mark in in_reading_order(self.row, marks):
            seen[mark.field] += 1
            slots.append((Slot(mark.field, seen[mark.field] if totals[mark.field] > 1 else 0), mark))
        return slots


def in_reading_order(row: Row, marks: Iterable[Mark]) -> list[Mark]:
    parts = list(row.parts)

    def position(mark: Mark) -> tuple[int, int]:
        part = text_part_of(row, mark)
        return parts.index(part) if part in parts else len(parts), mark.start

    return sorted(marks, key=position)


def text_part_of(row: Row, mark: Mark) -> str:
    """Name the part in whose text a mark stands, also if it is on an attribute value."""
    value = row.attributes.get(mark.part)
    if value and value.place:
        return value.place[0]
    return mark.part


def texts_by_field(row: Row, marks: Iterable[Mark], many: Collection[str] = ()) -> dict[str, str]:
    """Each field's text. In the order given, pieces are joined by a space, and the items of a list get a line each."""
    marked: dict[str, list[str]] = {}
    for mark in marks:
        marked.setdefault(mark.field, []).append(mark.visible_text(row))
    return {field: join_items(texts) if field in many else " ".join(texts) for field, texts in marked.items()}


def check_field_name(name: str) -> None:
    if not name.strip() or name != name.strip() or not name_before_removal(name).replace("\u200c", "").isprintable():
        raise MarkError(f"{name!r} cannot be a field's name: use visible characters on one line.")
    if len(name) > MAX_NAME_LENGTH:
        raise MarkError(f"The field name {quote(name)} is longer than {MAX_NAME_LENGTH} characters.")
    if name.startswith("_"):
        raise MarkError(f"The field name {quote(name)} starts with “_”, which exports keep for their own columns.")


def check_example_count(count: int) -> None:
    if count > MAX_EXAMPLES:
        raise MarkError(f"A crawler can have at most {MAX_EXAMPLES:,} marked rows. A handful is usually enough.")


def check_mark_count(count: int) -> None:
    if count > MAX_MARKS:
        raise MarkError(f"A row can have at most {MAX_MARKS} marks.")


def within_limit(row: Row, marks: Sequence[Mark], many: Collection[str]) -> list[Mark]:
    """Cut a row's lists short if it has too many marks, as after confirming the guesses in a long list."""
    lists = {mark.field for mark in marks if mark.field in many}
    if len(marks) <= MAX_MARKS or not lists:
        return list(marks)
    room = MAX_MARKS - sum(mark.field not in lists for mark in marks)
    most = max(1, min(MOST_CONFIRMED_ITEMS, room // len(lists)))
    counts: Counter[str] = Counter()
    kept = []
    for mark in in_reading_order(row, marks):
        counts[mark.field] += 1
        if mark.field not in lists or counts[mark.field] <= most:
            kept.append(mark)
    return kept


def check_example(example: Example) -> None:
    row = example.row
    check_mark_count(len(example.marks))
    for mark in example.marks:
        check_field_name(mark.field)
        if mark.part in row.attributes:
            _check_place(mark, row.attributes[mark.part])
            continue
        if not 0 <= mark.start < mark.end <= len(row.parts.get(mark.part, "")) or not mark.text(row).strip():
            raise MarkError(f"The mark for {quote(mark.field)} covers no text of the row.")
    for first, second in pairwise(mark for _, mark in example.slots()):
        if first.overlaps(second) and not can_share_a_value(row, first, second):
            raise MarkError(f"The marks for {quote(first.field)} and {quote(second.field)} overlap.")


def can_share_a_value(row: Row, one: Mark, other: Mark) -> bool:
    """A value of data that one field takes whole can serve another too, as a moment gives a date and a time."""
    return row.is_data and one.field != other.field and (one.is_whole(row) or other.is_whole(row))


def _check_place(mark: Mark, value: AttributeValue) -> None:
    if value.place and value.place[1:] != (mark.start, mark.end):
        raise MarkError(f"The mark for {quote(mark.field)} is not where its value stands. Reload the page.")


def quote(text: str, longest: int = 60) -> str:
    """Text for use inside a sentence."""
    text = " ".join(text.split())
    return f"“{text if len(text) <= longest else text[: longest - 1] + '…'}”"
