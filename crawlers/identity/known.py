"""What a crawler knows from its earlier runs. It is loaded once, and all of a run's decisions are taken on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple, Protocol

from crawlers.facts import Facts, last_day
from crawlers.formats import Document, Row

# Why a row can wait for a person, beside the doubts of the patterns.
MISREAD = "misread"  # It says what it said, but is now read otherwise.
UNTRUSTED = "untrusted"  # It came during an alarm.
CARRIED = "carried"  # It waited before a redesign.
DETAIL = "detail"  # Its own page was not read.
CANCELLED = "cancelled"  # It has vanished before its day.
MOVED = "moved"  # It may be a known record on another date.
# These ask what has happened to one event, and not how rows are to be read.
ABOUT_AN_EVENT = (CANCELLED, MOVED)
# The doubt of a story's row once a person has chosen not to publish it.
UNWANTED_STORY = "Its text was in doubt, and it was left out in Review."


@dataclass(eq=False, slots=True)
class KnownRow:
    """A row of an earlier run, as it is stored."""

    # Later rows have higher numbers.
    number: int
    # The id of its record.
    key: str
    row: Row
    # When its text was first fetched.
    fetched_at: datetime
    first_seen: datetime
    # None while it is listed.
    last_seen: datetime | None = None
    left_at: datetime | None = None
    is_listed: bool = True
    # Why it waits for a person. Blank if it does not.
    cause: str = ""
    reason: str = ""
    # What was last read from it without doubt, even if that has been withdrawn since.
    record: Facts | None = None
    is_withdrawn: bool = False
    # A rule keeps it from being published.
    is_skipped: bool = False
    # The same, unless the marks have made it no record.
    facts: Facts | None = None

    @property
    def settled_facts(self) -> Facts | None:
        """Its facts, unless it waits for a person, in which case they may be out of date."""
        if self.cause:
            return None
        return self.facts

    def is_over(self, types: Mapping[str, str], today: date) -> bool:
        """Whether it is an event whose day has passed. A story, which is dated the day that it came, never is."""
        day = last_day(self.facts, types)
        return day is not None and self.first_seen.date() < day < today


class RowKeys(NamedTuple):
    """The digests by which a row that has left is found again. A blank one finds nothing."""

    content_key: str
    guid_key: str
    link_key: str
    name_key: str


class PastRuns(Protocol):
    """Look-ups in what is too large to be loaded whole. They change nothing, and a stored row is always one object."""

    def find_gone(self, keys: Sequence[RowKeys]) -> list[KnownRow]:
        """Return the latest of the rows that have left and have any of these digests."""

    def lately_gone(self) -> list[KnownRow]:
        """Return the rows that left last."""

    def gone_during_alarm(self) -> list[KnownRow]:
        """Return the untrusted rows that have left again."""

    def usual_records(self) -> list[Facts]:
        """Return the latest records that were read from the source's present layout."""

    def sampled_rows(self) -> list[Row]:
        """Return the rows that were on screen when the source was marked."""

    def marked_pages(self) -> list[Document]:
        """Return the pages of the list as they were when they were marked."""


class Vitals(NamedTuple):
    """What is remembered of a healthy run."""

    rows: int
    read: int
    # How much of a page's text lies outside its rows.
    surroundings: int
    # How many records the total that data states has counted, and the source has not given.
    shortfall: int = 0


@dataclass(frozen=True, slots=True)
class CrawlerState:
    # Oldest first.
    listed: list[KnownRow]
    # The keys of the listed rows, in the source's order.
    order: list[str]
    # When the source last answered. None before the first run.
    seen_at: datetime | None
    # The pieces of its rows' links that are made anew at each fetch.
    link_tokens: list[str]
    # With no history, the next document is taken on trust.
    history: list[Vitals]
    is_suspended: bool
    # How many runs in a row could not follow the list to its end.
    short_runs: int
    # The address and the number of rows of each page of the list, when it was last followed to its end.
    list_pages: list[tuple[str, int]]
    past: PastRuns

    def listed_in_order(self) -> list[KnownRow]:
        places = {key: place for place, key in enumerate(self.order)}
        return sorted(self.listed, key=lambda known: places.get(known.key, 0))
