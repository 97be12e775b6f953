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
    """Return where the source is now, with the user name and password only if that is at the same origin."""
    if not crawler.moved_to:
        return crawler.url
    return with_credentials_of(crawler.moved_to, crawler.url)


def addresses_to_try(crawler: Crawler) -> list[str]:
    """Return both addresses of a source that has moved, in the order to try them."""
    if _is_recheck_due(crawler):
        return [crawler.url, current_address(crawler)]
    return [current_address(crawler), crawler.url]


def after_good_run(
    crawler: Crawler, address: str, fetched: Fetched, rows: Sequence[SourceRow] | None
) -> dict[str, object]:
    """Return the columns to write after `address` has read well. `rows` is None if the source was unchanged."""
    if not (crawler.moved_to or fetched.moved_to):
        return {}
    columns: dict[str, object] = {"moved_to": _new_address(crawler, address, fetched, rows)}
    if address == crawler.url or _is_recheck_due(crawler):
        columns["move_checked_at"] = now()
    return columns


def _new_address(crawler: Crawler, address: str, fetched: Fetched, rows: Sequence[SourceRow] | None) -> str:
    """Return where the source has moved to. Blank if it is at the person's own address."""
    if fetched.moved_to == crawler.shown_url:
        return ""
    if fetched.moved_to and (fetched.moved_to == crawler.moved_to or _is_same_source(crawler, fetched, rows)):
        return fetched.moved_to
    if address == crawler.url:
        return ""
    return crawler.moved_to


def _is_recheck_due(crawler: Crawler) -> bool:
    return crawler.move_checked_at is None or crawler.move_checked_at + RECHECK_AFTER <= now()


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
