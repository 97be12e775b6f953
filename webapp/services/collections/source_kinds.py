"""What a source lists, where its fields' names do not tell: a "date" may be that of a show, a story or a judgment."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from functools import lru_cache

from crawlers.collections.meanings import EVENT_TIMES, meanings_of_fields
from crawlers.field_meanings import PLACE_MEANINGS, meanings_of
from webapp.models import Crawler, Record, Version

SAMPLED_RECORDS = 200
# A story from far to the east is dated tomorrow.
ZONE_MARGIN = timedelta(days=1)
REMEMBERED_CRAWLERS = 4096

_SIGNS_OF_EVENTS = frozenset((*EVENT_TIMES, *PLACE_MEANINGS, "tickets")) - {"date"}


def is_news_feed(crawler: Crawler, version: Version | None, types: Mapping[str, str]) -> bool:
    """Tell whether a source's "date" is the day of publishing, which is how a suggested table names that.

    Some feeds of events put the event's date there. They have a place or a time, or they announce things ahead.
    """
    if version is None:
        return False
    marks = [mark for example in version.marks["examples"] for mark in example["marks"]]
    parts = {mark["part"] for mark in marks if mark["field"] == "date"}
    if not parts or not all("published" in meanings_of(part) for part in parts):
        return False
    meanings = meanings_of_fields(types)
    return _SIGNS_OF_EVENTS.isdisjoint(meanings.values()) and not announces_ahead(crawler, meanings)


def announces_ahead(crawler: Crawler, meanings: Mapping[str, str]) -> bool:
    """Tell whether any of a source's newest records was seen before its date. One with no records yet may."""
    names = tuple(name for name, meaning in meanings.items() if meaning in ("date", "end date"))
    return _announces_ahead(crawler.pk, names, state=(crawler.created_at, crawler.change))


@lru_cache(maxsize=REMEMBERED_CRAWLERS)
def _announces_ahead(crawler_id: int, names: tuple[str, ...], state: object) -> bool:
    newest = Record.objects.filter(crawler=crawler_id).order_by("-pk")[:SAMPLED_RECORDS]
    seen = list(newest.values_list("values", "row__first_seen"))
    return not seen or any(_lies_ahead(map(values.get, names), first_seen) for values, first_seen in seen)


def _lies_ahead(forms: Iterable[str | None], first_seen: datetime) -> bool:
    last_day = (first_seen + ZONE_MARGIN).date().isoformat()
    moments = [moment for form in forms if form for moment in form.replace("/", "\n").split()]
    return any(moment[: len(last_day)] > last_day for moment in moments)
