"""What the archive holds of an address, from any crawler or imported file. Nothing here fetches."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus

from django.db.models import Q, QuerySet

from crawlers.addresses import archive_key
from crawlers.formats.links import resolve_url
from webapp.batching import batches
from webapp.models import Capture
from webapp.models.crawlers import without_removed

MOST_REDIRECTS = 10
# How many captures a timeline has on either side.
NEIGHBOURS = 8

WHOLE = (HTTPStatus.OK, HTTPStatus.NON_AUTHORITATIVE_INFORMATION)
_IS_WHOLE = Q(status__in=WHOLE)
IS_REDIRECT = Q(status__range=(300, 399)) & ~Q(location="")


def archived() -> QuerySet[Capture]:
    """Return the captures, without those of a removed crawler or that only a draft refers to."""
    return without_removed(Capture.objects.exclude(crawler=None, archive=None))


class Holdings:
    """Tells whether an address has a capture or an archived redirect, and remembers the answer."""

    def __init__(self) -> None:
        self._known: dict[str, bool] = {}

    def look_up(self, addresses: Iterable[str]) -> None:
        keys = list({archive_key(address) for address in addresses} - self._known.keys())
        for asked in batches(keys):
            found = archived().filter(_IS_WHOLE | IS_REDIRECT, url_key__in=asked).values_list("url_key", flat=True)
            self._known |= dict.fromkeys(asked, False) | dict.fromkeys(found.distinct(), True)

    def has(self, address: str) -> bool:
        key = archive_key(address)
        if key not in self._known:
            self.look_up([address])
        return self._known[key]


def nearest(key: str, moment: datetime) -> Capture | None:
    """Return the document that an address gave nearest to that time, at the end of its archived redirects."""
    redirecting: list[str] = []
    for _ in range(MOST_REDIRECTS + 1):
        # A redirect to "https" or "www." comes back to the same key.
        found = _nearest(key, moment, _IS_WHOLE if key in redirecting else _IS_WHOLE | IS_REDIRECT)
        if found and found.status < HTTPStatus.MULTIPLE_CHOICES:
            return found
        if not found:
            break
        redirecting.append(key)
        key = archive_key(target_of(found))
    # Where a redirect leads to nothing, the same address may have given a document at another time.
    return next(filter(None, (_nearest(key, moment, _IS_WHOLE) for key in redirecting)), None)


def target_of(redirect: Capture) -> str:
    return resolve_url(redirect.location, redirect.url) or ""


def _nearest(key: str, moment: datetime, condition: Q) -> Capture | None:
    captures = archived().filter(condition, url_key=key)
    before = captures.filter(fetched_at__lte=moment).order_by("-fetched_at", "-pk").first()
    after = captures.filter(fetched_at__gt=moment).order_by("fetched_at", "pk").first()
    return min(filter(None, (before, after)), key=lambda found: abs(found.fetched_at - moment), default=None)


@dataclass(frozen=True, slots=True)
class Timeline:
    count: int
    # Oldest first, around one capture.
    shown: list[Capture]
    # The next ones beyond those, and the two ends. None if the list reaches that end.
    earlier: Capture | None
    first: Capture | None
    later: Capture | None
    last: Capture | None


def timeline_of(capture: Capture) -> Timeline:
    moment = capture.fetched_at
    captures = archived().filter(url_key=capture.url_key).order_by("fetched_at", "pk")
    up_to = captures.filter(fetched_at__lte=moment).exclude(fetched_at=moment, pk__gte=capture.pk)
    beyond = captures.filter(fetched_at__gte=moment).exclude(fetched_at=moment, pk__lte=capture.pk)
    before = list(up_to.reverse()[: NEIGHBOURS + 1])
    after = list(beyond[: NEIGHBOURS + 1])
    earlier = first = later = last = None
    if len(before) > NEIGHBOURS:
        earlier = before.pop()
        first = captures.first()
    if len(after) > NEIGHBOURS:
        later = after.pop()
        last = captures.last()
    return Timeline(captures.count(), [*reversed(before), capture, *after], earlier, first, later, last)
