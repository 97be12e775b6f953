"""The exception that an administrator may make to robots.txt: for one public feed or calendar, as feed readers do."""

from dataclasses import dataclass, field
from datetime import datetime

from crawlers.formats.calendar import read_calendar
from crawlers.formats.feed.json_feed import read_json_feed
from crawlers.formats.feed.xml_feed import read_xml_feed
from crawlers.sources.errors import FetchError
from crawlers.sources.fetcher import Fetched

ONLY_FEEDS = (
    "An exception to robots.txt is only for a feed or a calendar, and this address gives something else; "
    "ask the site to allow Fieldmark."
)


@dataclass(frozen=True, slots=True)
class RobotsException:
    # Without a user name or password.
    url: str = field(repr=False)
    # The administrator's name, and the moment in ISO 8601.
    made_by: str
    made_at: str

    @property
    def moment(self) -> datetime:
        return datetime.fromisoformat(self.made_at)


def refuse_all_but_feeds(fetched: Fetched) -> None:
    """Raise FetchError unless what an exception let through is a feed or a calendar."""
    if fetched.unchanged:
        return
    raw = fetched.as_raw()
    if all(read(raw) is None for read in (read_calendar, read_xml_feed, read_json_feed)):
        raise FetchError("robots", ONLY_FEEDS)
