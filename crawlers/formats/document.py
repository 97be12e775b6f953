"""What every reader gives: a document with rows of plain text, or a refusal that names the cause."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from crawlers.errors import FieldmarkError
from crawlers.formats.attributes import AttributeValue, RowMarkup
from crawlers.formats.page import Page
from crawlers.immutable import immutable

# The part that has a row's whole text. The cells' parts begin with CELL.
WHOLE = "text"
# An empty line, which a page's text never has, sets off the badges that are repeated at the end of that part.
BEFORE_BADGES = "\n\n"
# Ends the name of a part that a row has once for each item, and stands before the numbers that tell those apart.
REPEATED = "\t"


class Change(NamedTuple):
    """A stretch of flattened text that is seen otherwise."""

    start: int
    end: int
    text: str = ""


class StatedMoment(NamedTuple):
    """A date or a time that a page gives for machines, as written, and the stretch of a part that it is given for."""

    start: int
    end: int
    value: str


@immutable
class Row:
    """One item of a source, as plain text."""

    parts: dict[str, str]
    link: str | None = None
    published: str | None = None
    guid: str | None = None
    image: str | None = None
    # Set on a row kept from an earlier fetch, so that its "tomorrow" stays the same day.
    fetched_at: datetime | None = None
    # For a row that was cut out of a page: where it stands in the page's text, and why the cut may be wrong.
    place: tuple[int, int] | None = None
    doubt: str = ""
    # The day, as `2027-01-16`, that the source says this event was on before it was rescheduled.
    previous_date: str | None = None
    # The page's headings above the row that state a year, nearest first. They are no part of its identity.
    headings: tuple[str, ...] = ()
    # By part: the offset from UTC, as `-05:00`, that the source gives for the time in it. It stands beside the text, so
    # that it is no part of the row's identity, and holds for whatever is marked there.
    offsets: dict[str, str] = field(default_factory=dict)
    # By part, as `<time datetime>` gives them. They too stand beside the text.
    moments: dict[str, tuple[StatedMoment, ...]] = field(default_factory=dict)
    # Of an own page with a record for each date: the lines of those dates, if there is a notice among them.
    list_with_notices: str = ""
    # Of an own page, or a row with lists: the cell of the item that each badge is about, and the badge's text.
    badges: tuple[tuple[str, str], ...] = ()
    # For a variant or an occurrence: the title and the link of the group or the series that it is one of.
    one_of: tuple[str, str | None] | None = field(default=None, compare=False)
    # Its categories that have a comma in them, which is also what those are joined by.
    unbroken: tuple[str, ...] = field(default=(), compare=False)
    # By part, for a feed's row: where a reader sees its HTML otherwise than it is flattened.
    changes: dict[str, tuple[Change, ...]] = field(default_factory=dict)
    # By part, as in `#12 href`: its links, pictures and attributes. A feed's row has `markup` until they are asked for.
    attributes: dict[str, AttributeValue] = field(default_factory=dict)
    markup: RowMarkup | None = field(default=None, compare=False, repr=False)
    # Whether its parts are the values of a record of data.
    is_data: bool = field(default=False, compare=False)
    # Its parts such as `1.234` that were numbers in the source, and not texts that may mean a thousand.
    decimals: tuple[str, ...] = field(default=(), compare=False)

    @property
    def html_parts(self) -> tuple[str, ...]:
        """The parts of a row of data whose values are HTML."""
        return self.markup.parts if self.markup else ()


@dataclass(frozen=True, slots=True)
class LeftOut:
    """A row that is neither published nor held, and why."""

    # One of: dismissed, copy, rule, table (a table's title, total or note).
    cause: str
    reason: str
    text: str
    # Where it stands in a page's text.
    place: tuple[int, int] | None = None
    # Its number among the document's rows. None for one that a page's layout sets apart, and so is no row.
    row: int | None = None

    @classmethod
    def of_row(cls, cause: str, reason: str, row: Row, number: int) -> "LeftOut":
        text = row.parts.get(WHOLE) or "\n".join(row.parts.values())
        return cls(cause, reason, text, row.place, number)


@dataclass(frozen=True, slots=True)
class Document:
    rows: list[Row]
    url: str
    fetched_at: datetime
    title: str = ""
    language: str | None = None
    # A web page. Its `rows` are those that it describes in schema.org terms, if any; marks find the others.
    page: Page | None = None
    # For rows that come as finished records: the parts that are their fields when nothing is marked, with their types.
    # Outside a web page, the guids of such rows are trusted as a calendar's UIDs are.
    fields: dict[str, str] = field(default_factory=dict)
    # From this moment the same bytes may give further rows, as those of a calendar with an endless series do.
    valid_until: datetime | None = None
    # For a table, or a page that was cut into rows: what stands in its list and was not made one.
    left_out: tuple[LeftOut, ...] = ()
    # For data: all that was parsed, and the path in it to the list whose rows these are. See `formats.data`.
    tree: Any = field(default=None, compare=False, repr=False)
    list_path: tuple[str, ...] = ()

    def require_page(self, refusal: str) -> Page:
        """Give the web page that it is, or else raise with that sentence."""
        if self.page is None:
            raise UnreadableDocument(refusal)
        return self.page


@dataclass(frozen=True, slots=True)
class AdvertisedFeed:
    url: str
    title: str


class UnreadableDocument(FieldmarkError):
    """The bytes give no rows that can be trusted. The message names the cause."""


def cut_off() -> UnreadableDocument:
    return UnreadableDocument("The feed is cut off before its end: try again later, or tell the site's owner.")


def damaged(line: int) -> UnreadableDocument:
    return UnreadableDocument(f"The feed is damaged near line {line} and cannot be mended: tell the site's owner.")


def past_limit(excess: str) -> UnreadableDocument:
    return UnreadableDocument(
        f"The feed is too much for Fieldmark, as it has {excess}: ask the site's owner for a plainer one."
    )
