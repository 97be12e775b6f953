"""Changes to how a source is asked for that take one click: dates that move, and exceptions to robots.txt."""

import logging
from dataclasses import replace

from django.contrib.auth.models import User
from django.utils.timezone import now

from crawlers import FieldmarkError
from crawlers.sources import FetchError, Source
from crawlers.sources.date_offers import DateOffer, offer_dates
from crawlers.sources.fetcher import RefusalError
from crawlers.sources.robots_exception import RobotsException
from crawlers.values.locales import load_time_zone
from webapp.models import Crawler, Draft, Workspace
from webapp.services.crawlers import crawlers
from webapp.services.sources import sources

logger = logging.getLogger(__name__)


def date_offer(holder: Crawler | Draft) -> DateOffer | None:
    """Return the offer for a list, or for the draft of a new one, whose address or request holds the present date."""
    if isinstance(holder, Draft):
        if holder.crawler_id:
            return None
        zone_name = Workspace.get().timezone
        language = holder.sample.get("language")
    elif holder.is_site:
        return None
    else:
        zone_name = holder.zone_name
        language = holder.language
    return offer_dates(holder.source, now().astimezone(load_time_zone(zone_name)).date(), language or "")


def accept_date_offer(holder: Crawler | Draft, months: int) -> Source:
    offer = date_offer(holder)
    if offer is None:
        raise FieldmarkError("The address no longer has today's date in it. Look at it in the crawler's settings.")
    source = replace(offer.source, months=months, robots_exception=None)
    if isinstance(holder, Draft):
        Draft.objects.filter(pk=holder.pk).update(url=source.url, access=source.stored_access())
    else:
        crawlers.change_source(holder.pk, lambda _: source)
    return source


def could_be_excepted(source: Source, error: FieldmarkError) -> bool:
    """Tell whether robots.txt refused the address itself, and not one that it redirects to."""
    is_refused = isinstance(error, FetchError) and error.kind == "robots" and not isinstance(error, RefusalError)
    return is_refused and source.may_be_excepted and source.robots_exception is None


def with_robots_exception(source: Source, account: User, excepted_url: str) -> Source:
    """Record an exception for the address that the administrator was shown."""
    if not account.is_superuser:
        raise FieldmarkError("Only an administrator can make an exception to robots.txt. Ask one of them.")
    if not source.may_be_excepted:
        raise FieldmarkError("An exception to robots.txt is only for one fixed address that is open to all.")
    if excepted_url != source.url:
        raise FieldmarkError("The address has changed since it was refused, so no exception was made. Try it again.")
    exception = RobotsException(source.url, account.get_username(), now().isoformat(timespec="seconds"))
    return replace(source, robots_exception=exception)


def make_robots_exception(crawler: Crawler, account: User, excepted_url: str) -> None:
    if crawler.is_site:
        raise FieldmarkError("A news site is always crawled as its robots.txt says.")
    # Only the answer shows whether it is a feed or a calendar.
    sources.first_page(with_robots_exception(crawler.source, account, excepted_url))
    crawlers.change_source(crawler.pk, lambda source: with_robots_exception(source, account, excepted_url))
    logger.info("%r made an exception to robots.txt for crawler %s.", account.get_username(), crawler.pk)


def revoke_robots_exception(crawler: Crawler, account: User) -> None:
    crawlers.change_source(crawler.pk, lambda source: replace(source, robots_exception=None))
    logger.info("%r revoked the exception to robots.txt of crawler %s.", account.get_username(), crawler.pk)
