"""Sources that have moved for good. The new address is kept beside the person's own, which is never overwritten."""

from collections.abc import Sequence
from datetime import timedelta
from urllib.parse import urlsplit

from django.utils.timezone import now

from crawlers.sources import Fetched, with_credentials_of
from webapp.models import Crawler, SourceRow

# Sites take back "permanent" redirects too, so the person's own address is asked again after this long.
RECHECK_AFTER = timedelta(weeks=1)


def current_address(crawler: Crawler) -> str:
    """Where the source is now, with the user name and password only if that is at the same origin."""
    if not crawler.moved_to:
        return crawler.url
    return with_credentials_of(crawler.moved_to, crawler.url)


def addresses_to_try(crawler: Crawler) -> list[str]:
    """Both addresses of a source that has moved, in the order to try them. None for any other source."""
    if not crawler.moved_to:
        return []
    if crawler.move_checked_at is None or crawler.move_checked_at + RECHECK_AFTER <= now():
        return [crawler.url, current_address(crawler)]
    return [current_address(crawler), crawler.url]


def after_good_run(
    crawler: Crawler, address: str, fetched: Fetched, rows: Sequence[SourceRow] | None
) -> dict[str, object]:
    """The crawler's columns to write after `address` has read well. `rows` is None if the source was unchanged."""
    if not (crawler.moved_to or fetched.moved_to):
        return {}
    moved_to = "" if address == crawler.url else crawler.moved_to
    if fetched.moved_to == crawler.source:
        moved_to = ""
    elif fetched.moved_to and (fetched.moved_to == crawler.moved_to or _is_same_source(crawler, fetched, rows)):
        moved_to = fetched.moved_to
    if crawler.url not in (address, *addresses_to_try(crawler)[:1]):
        return {"moved_to": moved_to}
    return {"moved_to": moved_to, "move_checked_at": now()}


def _is_same_source(crawler: Crawler, fetched: Fetched, rows: Sequence[SourceRow] | None) -> bool:
    """Whether a redirect leads to the source that was known, and not to a front page or to some other list."""
    # A front page often shows a few of the list's records, and is where sites send what they cannot find.
    is_web_page = "html" in (fetched.content_type or "html")
    if is_web_page and _is_front_page(fetched.moved_to) and not _is_front_page(crawler.url):
        return False
    if rows is None or crawler.seen_at is None:
        return True
    return any(row.first_seen <= crawler.seen_at for row in rows)


def _is_front_page(url: str) -> bool:
    parts = urlsplit(url)
    return parts.path == "/" and not parts.query
