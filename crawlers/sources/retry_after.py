"""How long a site asks to be left alone."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus

from crawlers.sources.limits import DAY
from crawlers.sources.transport import Answer

_PAUSE_IF_UNSTATED = 60.0
_SECONDS = re.compile(r"[0-9]+(\.[0-9]+)?")


def requested_pause(answer: Answer) -> float | None:
    if answer.status not in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
        return None
    seconds = _stated_pause(answer)
    if seconds is None:
        return _PAUSE_IF_UNSTATED if answer.status == HTTPStatus.TOO_MANY_REQUESTS else None
    return min(max(seconds, 0), DAY)


def _stated_pause(answer: Answer) -> float | None:
    value = answer.header("Retry-After")
    if _SECONDS.fullmatch(value):
        return float(value)
    until = _read_date(value)
    # By the server's own clock, which may differ from ours.
    now = _read_date(answer.header("Date")) or datetime.now(UTC)
    return (until - now).total_seconds() if until else None


def _read_date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)
