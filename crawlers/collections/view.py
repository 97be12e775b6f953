"""What a collection shows: its filters, order and columns."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date

from crawlers.errors import FieldmarkError
from crawlers.exports.status import UNCONFIRMED
from crawlers.notices.finding import CANCELLED, POSTPONED, SOLD_OUT
from crawlers.patterns.marks import check_field_name
from crawlers.search.query import parse_query
from crawlers.values.comparing import FieldFilter

# Two orders that are no column's: by the start of the event, and by when a source first had the record.
BY_DATE = "date"
FIRST_SEEN = "_first_seen"
# What a filter calls a record without a status.
SCHEDULED = "scheduled"
STATUS_CHOICES = (SCHEDULED, SOLD_OUT, UNCONFIRMED, POSTPONED, CANCELLED)
MOST_DAYS = 3_660


@dataclass(frozen=True, slots=True)
class CollectionColumn:
    name: str
    type: str = "text"
    # One that is not chosen is still lined up, for filters and merging.
    is_chosen: bool = True
    # By crawler id: the field that stands in this column, or "" for none. Other crawlers go by name and meaning.
    fields: dict[str, str] = field(default_factory=dict)
    # What it holds, whatever it is called: one of `crawlers.field_meanings`, or blank.
    meaning: str = ""
    is_list: bool = False


@dataclass(frozen=True, slots=True)
class CollectionView:
    """It is stored with `crawlers.serialization`. By default: every record, with all its fields."""

    upcoming: bool = False
    # An event must reach into these days, which are written as in ISO 8601. Blank leaves that end open.
    first_day: str = ""
    last_day: str = ""
    # It must also reach into the days around today. With only one of the two, the other is 0.
    days_ahead: int | None = None
    days_back: int | None = None
    # As they are typed into a search.
    words: str = ""
    filters: tuple[FieldFilter, ...] = ()
    # Of `STATUS_CHOICES`. With none, any will do.
    statuses: tuple[str, ...] = ()

    sort: str = ""
    is_descending: bool = False
    # With none, the proposed ones.
    columns: tuple[CollectionColumn, ...] = ()
    shows_link: bool = True
    shows_image: bool = True
    merge: bool = True


def check_view(view: CollectionView) -> None:
    """Refuse a view that makes no sense, whatever its sources are."""
    for day in filter(None, (view.first_day, view.last_day)):
        _check_day(day)
    if view.last_day and view.last_day < view.first_day:
        raise FieldmarkError(f"The range of dates ends on {view.last_day}, before it begins on {view.first_day}.")
    for days in (view.days_ahead, view.days_back):
        if days is not None and not 0 <= days <= MOST_DAYS:
            raise FieldmarkError(f"A number of days must be from 0 to {MOST_DAYS:,}, and not {days}.")
    parse_query(view.words)
    for status in view.statuses:
        if status not in STATUS_CHOICES:
            raise FieldmarkError(f"There is no status “{status}”. Use one of: {', '.join(STATUS_CHOICES)}.")
    for name, count in Counter(column.name for column in view.columns).items():
        check_field_name(name)
        if count > 1:
            raise FieldmarkError(f"Two columns are named “{name}”. Give one another name.")


def _check_day(written: str) -> None:
    try:
        is_normal_form = date.fromisoformat(written).isoformat() == written
    except ValueError:
        is_normal_form = False
    if not is_normal_form:
        raise FieldmarkError(f"“{written}” is not a day. Write the year, the month and the day, as in 2027-01-16.")
