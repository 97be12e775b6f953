"""The reading view of a story, with the way to its neighbours in the list that it was opened from.

The address carries `list`, the address of that list, and `at`, the story's place in it, from 0.
"""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.urls import resolve, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_safe

from crawlers import FieldmarkError
from webapp.forms.record_query import RecordQueryForm
from webapp.forms.search import ScreenSearchForm
from webapp.models import Crawler, Record, SourceRow
from webapp.models.collections import Collection, MergedRecord
from webapp.models.topics import Topic
from webapp.services.collections import browsing
from webapp.services.exports import selection
from webapp.services.search import hits
from webapp.services.sites import stories
from webapp.services.topics import topics
from webapp.views.common import USUAL_PAGE_SIZE

# New stories push a list down while someone reads, so a story is looked for so many places around its old one.
DRIFT = 50
MOST_PLACE_DIGITS = 9

# A story's crawler and key.
StoryId = tuple[int, str]


@dataclass(frozen=True, slots=True)
class WayThroughList:
    """The addresses that lead on from a story."""

    back: str
    previous: str | None = None
    next: str | None = None


@require_safe
def show_story(request: HttpRequest, crawler_id: int, key: str) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    record = get_object_or_404(Record.objects.select_related("row"), row__crawler=crawler, row__key=key)
    record.crawler = crawler
    context = {
        "record": record,
        "story": stories.story_to_read(record),
        "topics": stories.topics_of(record),
        "answered_in": record.row.study_stories.select_related("study__topic", "study__collection").order_by("study"),
        "capture_id": record.row.detail_capture_id or record.row.capture_id,
        "way": _way_through_list(request.GET, (crawler_id, key)) or WayThroughList(crawler.get_absolute_url()),
    }
    return render(request, "stories/story.html", context)


def _way_through_list(given: QueryDict, story: StoryId) -> WayThroughList | None:
    """Return None if the address names no list of stories, or one that is no more."""
    address = given.get("list", "")
    at = given.get("at", "")
    is_own_page = address.startswith("/") and url_has_allowed_host_and_scheme(address, None)
    if not is_own_page or not at.isdecimal():
        return None
    place = int(at[:MOST_PLACE_DIGITS])
    parts = urlsplit(address)
    query = QueryDict(parts.query, mutable=True)
    start = max(0, place - DRIFT)
    try:
        route = resolve(parts.path)
        if route.url_name not in LISTS:
            return None
        select, page_size = LISTS[route.url_name]
        found = select(query, slice(start, place + DRIFT), *route.kwargs.values())
    except (Http404, FieldmarkError):
        return None

    near = {number: other for number, other in enumerate(found, start) if other}
    # If it has left the list, the story that has taken its place is the next.
    place = next((number for number, other in near.items() if other == story), place)
    before = [number for number in near if number < place]
    after = [number for number in near if number >= place and near[number] != story]
    query["page"] = str(place // page_size + 1)
    back = f"{parts.path}?{query.urlencode()}"

    def address_of_first(numbers: list[int]) -> str | None:
        if not numbers:
            return None
        return reverse("story", args=near[numbers[0]], query={"list": back, "at": numbers[0]})

    return WayThroughList(back, address_of_first(before[::-1]), address_of_first(after))


# Some places of each kind of list, in the order of its screen. None stands for an entry that is no story.


def _of_crawler(query: QueryDict, places: slice, crawler_id: int) -> list[StoryId | None]:
    crawler = get_object_or_404(Crawler.objects.defer("order"), pk=crawler_id)
    form = RecordQueryForm(query, selection.column_types(crawler))
    return _of_rows(list(selection.select_records(crawler, form.query)[places]))


def _of_topic(query: QueryDict, places: slice, topic_id: int) -> list[StoryId | None]:
    filings = topics.filed_by_date(get_object_or_404(Topic, pk=topic_id), query.get("order", ""))
    return _of_rows(list(filings.values_list("row", flat=True)[places]))


def _of_rows(rows: list[int]) -> list[StoryId | None]:
    found = SourceRow.objects.filter(pk__in=rows).values_list("pk", "crawler", "key")
    by_row = {row: (crawler_id, key) for row, crawler_id, key in found}
    return [by_row.get(row) for row in rows]


def _of_collection(query: QueryDict, places: slice, collection_id: int) -> list[StoryId | None]:
    collection = get_object_or_404(Collection, pk=collection_id)
    shown = browsing.choose_part(query.get("show", ""))
    order = browsing.choose_order(browsing.list_orders(collection), query.get("order", ""))
    keys = list(browsing.select(collection, shown, query.get("q", ""), order)[places])
    records = MergedRecord.objects.defer("words").in_bulk(keys)
    return browsing.stories_behind([records[key].exported for key in keys if key in records])


def _of_search(query: QueryDict, places: slice) -> list[StoryId | None]:
    form = ScreenSearchForm(query)
    if form.problem:
        return []
    found: list[StoryId | None] = []
    for hit in hits.found(form.criteria(), places.start, places.stop - places.start):
        if hit.is_story and hit.crawler_id:
            found.append((hit.crawler_id, hit.id))
        else:
            found.append(None)
    return found


# By the name of its route: how a list is selected, and how many entries its pages have.
LISTS: dict[str | None, tuple[Callable[..., list[StoryId | None]], int]] = {
    "crawler": (_of_crawler, USUAL_PAGE_SIZE),
    "topic": (_of_topic, USUAL_PAGE_SIZE),
    "collection": (_of_collection, USUAL_PAGE_SIZE),
    "search": (_of_search, hits.PAGE_SIZE),
}
