"""What PDF and office files say of themselves is often a program's default."""

import re
from datetime import UTC, date, datetime

_DAY = re.compile(r"\s*(?:D:)?(\d{4})-?(\d\d)-?(\d\d)")
# Where a computer's clock starts when it was never set.
_CLOCK_STARTS = (date(1970, 1, 1), date(1980, 1, 1), date(2000, 1, 1), date(2001, 1, 1))
_PLACEHOLDER = re.compile(
    r"\W*(?:untitled(?: document)?|unknown|none|title|(?:word )?document|powerpoint presentation|slide)\W*\d*", re.I
)


def stated_day(stamp: str) -> date | None:
    """The day of "2020-03-04T10:00:00Z" or "D:20200304100000+01'00'", in the writer's own zone."""
    try:
        day = date(*map(int, found.groups())) if (found := _DAY.match(stamp)) else None
    except ValueError:
        return None
    is_likely = day and day not in _CLOCK_STARTS and _CLOCK_STARTS[0] < day
    return day if day and is_likely and (day - datetime.now(UTC).date()).days <= 1 else None


def stated_title(title: str) -> str:
    return "" if _PLACEHOLDER.fullmatch(title[:100]) else title.removeprefix("Microsoft Word - ")
