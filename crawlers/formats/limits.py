"""Bounds that keep time and memory in proportion to the document."""

from collections.abc import Sequence
from typing import TypeVar

from crawlers.formats.document import UnreadableDocument, past_limit

_Item = TypeVar("_Item")

MAX_ROWS = 100_000
MAX_PARTS = 1_000
# Tags and attributes of XML, or values of JSON. Each takes a hundred bytes or more, however short it is written.
MAX_NODES = 5_000_000
MAX_NESTING = 256  # libxml2's own limit, which JSON shares so that there is one number.
MAX_DATA_NESTING = 100
MAX_NAME_LENGTH = 1_000
MAX_ADDRESS_LENGTH = 8_000
MAX_ENTITY_TEXT = 1_000_000
MAX_PAGE_TAGS = 1_000_000
MAX_PAGE_NESTING = 5_000
MAX_CALENDAR_LINES = 2_000_000
MAX_RECORD_TEXT = 50_000_000
MAX_RECURRENCE_STEPS = 1_000_000
# One event that takes more waits for a person, and the rest of its calendar is read.
MAX_SERIES_STEPS = 50_000


def check_row_count(count: int) -> None:
    if count > MAX_ROWS:
        raise past_limit(f"more than {MAX_ROWS:,} rows")


def spread(items: Sequence[_Item], most: int) -> list[_Item]:
    """Give at most so many of the items, taken evenly from the first to the last."""
    return list(items[:: len(items) // most + 1])


def has_too_many_values(json: str) -> bool:
    """Estimate the number of values before parsing, so commas and brackets inside texts count too."""
    return len(json) > MAX_NODES and sum(map(json.count, ",[{")) > MAX_NODES


def too_many_parts() -> UnreadableDocument:
    return past_limit(f"a row with more than {MAX_PARTS:,} parts")


def too_deep() -> UnreadableDocument:
    return past_limit(f"parts nested more than {MAX_NESTING} levels deep")


def name_too_long() -> UnreadableDocument:
    return past_limit(f"a name of more than {MAX_NAME_LENGTH:,} characters")


def page_past_limit(excess: str) -> UnreadableDocument:
    return UnreadableDocument(
        f"The page is too much for Fieldmark, as it has {excess}: look for a plainer one, or a feed."
    )


def calendar_past_limit(excess: str) -> UnreadableDocument:
    return UnreadableDocument(
        f"The calendar is too much for Fieldmark, as it has {excess}: ask its owner for a plainer one."
    )


def data_past_limit(excess: str) -> UnreadableDocument:
    return UnreadableDocument(
        f"The data is too much for Fieldmark, as it has {excess}: look for an address that gives less."
    )


def too_many_records() -> UnreadableDocument:
    return data_past_limit(f"more than {MAX_ROWS:,} records")


def too_many_values() -> UnreadableDocument:
    return data_past_limit(f"more than {MAX_NODES:,} values")


def data_too_deep() -> UnreadableDocument:
    return data_past_limit(f"values nested more than {MAX_DATA_NESTING} levels deep")


def too_many_events() -> UnreadableDocument:
    return calendar_past_limit(f"more than {MAX_ROWS:,} events")


def too_many_steps() -> UnreadableDocument:
    return calendar_past_limit(f"events that repeat too often to follow in {MAX_RECURRENCE_STEPS:,} steps")


def too_much_event_text() -> UnreadableDocument:
    return calendar_past_limit(f"too much text in its events, more than {MAX_RECORD_TEXT:,} characters")


class Allowance:
    """Bounds work that the document's size does not, because a short reference or rule can stand for a lot."""

    def __init__(self, amount: int, excess: Exception) -> None:
        self._left = amount
        self._excess = excess

    def spend(self, amount: int) -> None:
        self._left -= amount
        if self._left < 0:
            raise self._excess

    def share(self, amount: int) -> "Allowance":
        """Make an allowance for one part of the work. It raises `ShareSpent` rather than take more than `amount`."""
        return _Share(amount, self)


class ShareSpent(Exception):
    """One part of the work has taken all that it may. The rest can go on."""


class _Share(Allowance):
    def __init__(self, amount: int, whole: Allowance) -> None:
        super().__init__(amount, ShareSpent())
        self._whole = whole

    def spend(self, amount: int) -> None:
        super().spend(amount)
        self._whole.spend(amount)
