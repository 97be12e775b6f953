"""When a record's own page is fetched again, and whether a value on it has been edited."""

from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta
from typing import Any, Self

from crawlers.facts import Haystack
from crawlers.sources import NO_VALIDATORS, Validators

HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
WEEK = timedelta(weeks=1)

IMMINENT_DAYS = 2
NEAR_DAYS = 14
JUST_PAST_DAYS = 7
# A page is tried in this many runs in a row before the waits begin.
QUICK_TRIES = 3
MOST_DOUBLINGS = 10
# A page comes due a little early, so that a run which is a few seconds ahead of it does not pass it by.
EARLY = 0.95
# How much of the text before a value tells its place, and how many lines from there it may only have slipped to.
CONTEXT_LENGTH = 20
NEARBY_LINES = 3


@dataclass(frozen=True, slots=True)
class PageCheck:
    """What came of the last request for a record's own page."""

    checked_at: datetime
    # A digest of the layout that its cells were cut by. Other marks need the whole page again.
    layout: str
    # The crawler's `refresh_requests` at the time.
    refresh_requests: int
    validators: Validators = NO_VALIDATORS
    # How many requests in a row have failed, and why the last did.
    failures: int = 0
    error: str = ""

    def due_at(self, day: date | None, today: date) -> datetime:
        """Return when to ask again, for a record that takes place on `day`."""
        wait = refresh_interval(day, today)
        if self.failures:
            wait = min(retry_wait(self.failures), max(wait, DAY))
        return self.checked_at + EARLY * wait

    def to_data(self) -> dict[str, Any]:
        return asdict(self) | {"checked_at": self.checked_at.isoformat()}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        parsed: dict[str, Any] = {
            "checked_at": datetime.fromisoformat(data["checked_at"]),
            "validators": Validators(*data["validators"]),
        }
        return cls(**data | parsed)


def refresh_interval(day: date | None, today: date) -> timedelta:
    """Return how often to ask. A change matters most, and is likeliest, just before an event."""
    if day is None:
        return DAY
    days_ahead = (day - today).days
    if days_ahead < -JUST_PAST_DAYS:
        return WEEK
    if days_ahead < 0 or days_ahead > NEAR_DAYS:
        return DAY
    if days_ahead > IMMINENT_DAYS:
        return 6 * HOUR
    return HOUR


def retry_wait(failures: int) -> timedelta:
    """Return no wait at first, and then an hour, doubling with each further failure."""
    if failures < QUICK_TRIES:
        return timedelta(0)
    doublings = min(failures - QUICK_TRIES, MOST_DOUBLINGS)
    return HOUR * (1 << doublings)


def was_replaced(value: str, new_value: str, old_text: str, new_text: str) -> bool:
    """Whether a page's value has given way to a new one, although it still stands somewhere on the page.

    Times and prices recur, as in a list of other events beside the text.
    """
    old_places = list(Haystack(old_text).find(value))
    is_rarer = Haystack(new_text).count(value) < len(old_places)
    for start, _ in old_places:
        context = old_text[max(0, start - CONTEXT_LENGTH) : start]
        _, found, rest = new_text.partition(context + new_value)
        nearby = "\n".join(rest.split("\n", NEARBY_LINES)[:NEARBY_LINES])
        if found and context + value not in new_text and (is_rarer or not Haystack(nearby).has(value)):
            return True
    return False
