"""The JSON API: its requests, parameters and answers. `openapi` describes them."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict

from crawlers.exports.json import record_as_data
from crawlers.exports.records import timestamp
from crawlers.source_keys import SourceKeys, public_address
from webapp.forms.parameters import (
    CollectedParameters,
    CrawlerParameters,
    NameParameters,
    NoParameters,
    PageParameters,
    RecordParameters,
    SearchParameters,
)
from webapp.models import Crawler, Run, Workspace
from webapp.models.collections import Collection
from webapp.services.collections import publishing, updating
from webapp.services.collections.sources import coverage_of
from webapp.services.crawlers import crawlers
from webapp.services.exports import exports
from webapp.services.exports.collected import page_of_collection
from webapp.services.exports.records import RecordPage, keys_of
from webapp.services.runs import reports
from webapp.services.search import hits, index
from webapp.services.topics import topics
from webapp.views.access import endpoint, failure

SECONDS_TO_COUNT_RECORDS = 2

Listed = TypeVar("Listed", bound=Model)


@endpoint("GET", "HEAD")
def list_crawlers(request: HttpRequest) -> HttpResponse:
    asked = CrawlerParameters(request.GET).read()
    found = Crawler.objects.defer("history", "order")
    if asked["tag"]:
        found = found.filter(tags__name=asked["tag"])
    page, after = _asked_page(found.prefetch_related("tags", "former_addresses"), asked)
    workspace_zone = Workspace.get().timezone
    summaries = [_crawler_as_data(crawler, workspace_zone) for crawler in page]
    return JsonResponse({"crawlers": summaries, "next": _next_page(request, after=after)})


@endpoint("GET", "HEAD")
def get_crawler(request: HttpRequest, crawler_id: int) -> HttpResponse:
    NoParameters(request.GET).read()
    crawler = _one_of(Crawler.objects.all(), crawler_id)
    answer = _crawler_as_data(crawler, crawler.zone_name)
    many = crawler.version.many
    answer["fields"] = [{"name": name, "type": type, "many": name in many} for name, type in crawler.version.fields]
    answer["fixed"] = dict(crawler.fixed)
    return JsonResponse(answer)


@endpoint("GET", "HEAD")
def list_runs(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = _one_of(Crawler.objects.all(), crawler_id)
    asked = PageParameters(request.GET).read()
    found = crawler.runs.order_by("-pk")
    if asked["after"]:
        found = found.filter(pk__lt=asked["after"])
    page, after = _first_page(found, asked["limit"])
    keys = keys_of(crawler)
    return JsonResponse({"runs": [_run_as_data(run, keys) for run in page], "next": _next_page(request, after=after)})


@endpoint("GET", "HEAD")
def list_collections(request: HttpRequest) -> HttpResponse:
    page, after = _asked_page(Collection.objects.all(), NameParameters(request.GET).read())
    for collection in page:
        updating.catch_up(collection, SECONDS_TO_COUNT_RECORDS / len(page))
    return JsonResponse({"collections": list(map(_collection_as_data, page)), "next": _next_page(request, after=after)})


@endpoint("GET", "HEAD")
def get_collection(request: HttpRequest, collection_id: int) -> HttpResponse:
    NoParameters(request.GET).read()
    collection = _one_of(Collection.objects.all(), collection_id)
    updating.catch_up(collection, SECONDS_TO_COUNT_RECORDS)
    return JsonResponse(_collection_as_data(collection))


@endpoint("GET", "HEAD")
def list_topics(request: HttpRequest) -> HttpResponse:
    page, after = _asked_page(topics.with_counts(), NameParameters(request.GET).read())
    return JsonResponse({"topics": list(map(_topic_as_data, page)), "next": _next_page(request, after=after)})


@endpoint("GET", "HEAD")
def get_topic(request: HttpRequest, topic_id: int) -> HttpResponse:
    NoParameters(request.GET).read()
    return JsonResponse(_topic_as_data(_one_of(topics.with_counts(), topic_id)))


@endpoint("GET", "HEAD")
def list_records(request: HttpRequest, model: type[Any], subject_id: int) -> HttpResponse:
    asked = RecordParameters(request.GET).read()
    subject = _one_of(model.objects.all(), subject_id)
    return _answer_with_records(request, asked, partial(exports.page_of_records, subject))


@endpoint("GET", "HEAD")
def list_collected(request: HttpRequest, collection_id: int) -> HttpResponse:
    asked = CollectedParameters(request.GET).read()
    collection = _one_of(Collection.objects.all(), collection_id)
    publishing.catch_up_to_serve(collection)
    return _answer_with_records(request, asked, partial(page_of_collection, collection))


def _answer_with_records(request: HttpRequest, asked: dict[str, Any], read: Callable[..., RecordPage]) -> HttpResponse:
    # Read before any record and handed from page to page, since a record on an earlier page may change meanwhile.
    cursor = asked["cursor"]
    if cursor is None:
        cursor = exports.cursor_after(asked["since"])
    page, after = read(asked["since"], asked["after"], asked["limit"])
    records = [record_as_data(record) for record in page]
    return JsonResponse({"records": records, "cursor": cursor, "next": _next_page(request, after=after, cursor=cursor)})


@endpoint("GET", "HEAD")
def search(request: HttpRequest) -> HttpResponse:
    form = SearchParameters(_with_ids(request.GET))
    asked = form.read()
    criteria = form.criteria()
    is_complete = index.catch_up(index.SECONDS_BEFORE_A_SEARCH)
    total = criteria.hits(criteria.query).count()
    page = asked["page"] or 1
    start = min(total, (page - 1) * asked["limit"])
    end = min(total, start + asked["limit"])
    answer = {
        "total": total,
        "hits": hits.described(criteria, start, end - start),
        "compared": {term: criteria.hits(query).count() for term, query in asked["compare"].items()},
        "complete": is_complete,
        "next": _next_page(request, page=page + 1) if end < total else None,
    }
    return JsonResponse(answer)


def _with_ids(given: QueryDict) -> QueryDict:
    """Put ids in the place of names. The search screen's address has ids, but a program knows a tag only by name."""
    query = given.copy()
    for kind, find in {"crawler": exports.crawler_named, "tag": exports.tag_named, "topic": topics.named}.items():
        values = query.getlist(kind)
        if len(values) == 1 and values[0].isprintable() and values[0] and not values[0].isdecimal():
            query[kind] = str(find(values[0]).pk)
    return query


@endpoint("POST")
def run_now(request: HttpRequest, crawler_id: int) -> HttpResponse:
    NoParameters(request.GET).read()
    crawlers.run_soon(_one_of(Crawler.objects.all(), crawler_id))
    is_alive = Workspace.get().crawler_process_is_alive
    message = "The run starts shortly." if is_alive else "The run waits until the crawler process is started."
    return JsonResponse({"message": message, "crawler_process_alive": is_alive}, status=202)


@endpoint(needs_token=False)
def unknown_address(request: HttpRequest, rest: str = "") -> HttpResponse:
    return failure(404, "The API has no such address. /api/docs and /api/openapi.json list those that it has.")


def _one_of(candidates: QuerySet[Listed], wanted_id: int) -> Listed:
    found = candidates.filter(pk=wanted_id).first()
    if found is None:
        noun = candidates.model._meta.verbose_name
        raise Http404(f"There is no {noun} with the id {wanted_id}. /api/{noun}s lists them.")
    return found


def _asked_page(candidates: QuerySet[Listed], asked: dict[str, Any]) -> tuple[list[Listed], int | None]:
    if asked["name"]:
        candidates = candidates.filter(name=asked["name"])
    return _first_page(candidates.filter(pk__gt=asked["after"]).order_by("pk"), asked["limit"])


def _first_page(ordered: QuerySet[Listed], limit: int) -> tuple[list[Listed], int | None]:
    """Return a page, and the `after` of the next one if there is one."""
    found = list(ordered[: limit + 1])
    if len(found) <= limit:
        return found, None
    return found[:limit], found[limit - 1].pk


def _next_page(request: HttpRequest, **changed: object) -> str | None:
    """Return this address with some parameters changed, or None if one of them has no next value."""
    if None in changed.values():
        return None
    query = request.GET.copy()
    for name, value in changed.items():
        query[name] = str(value)
    return request.build_absolute_uri(f"?{query.urlencode()}")


def _crawler_as_data(crawler: Crawler, workspace_zone: str) -> dict[str, Any]:
    """Name the columns one by one, so that no secret can slip in."""
    return {
        "id": crawler.pk,
        "name": crawler.name,
        "kind": crawler.kind,
        "url": public_address(crawler.url),
        "state": crawler.state,
        "problem": keys_of(crawler).strip_text(crawler.error or crawler.alarm) or None,
        "paused": crawler.paused,
        "every": crawler.every,
        "at": crawler.at or None,
        "on": crawler.on or None,
        "timezone": crawler.timezone or workspace_zone,
        "tags": sorted(tag.name for tag in crawler.tags.all()),
        "record_count": crawler.record_count,
        "held_count": crawler.held_count,
        "last_run": crawler.last_run_at and timestamp(crawler.last_run_at),
        "next_run": crawler.next_run_at and timestamp(crawler.next_run_at),
    }


def _collection_as_data(collection: Collection) -> dict[str, Any]:
    coverage = coverage_of(collection)
    return {
        "id": collection.pk,
        "name": collection.name,
        "published": collection.secret is not None,
        "crawlers": coverage.crawlers,
        "tags": coverage.tags,
        "topics": coverage.topics,
        "columns": collection.column_names,
        "record_count": collection.record_count,
    }


def _topic_as_data(topic: Any) -> dict[str, Any]:
    return {
        "id": topic.pk,
        "name": topic.name,
        "words": topic.words,
        "required": topic.required,
        "excluded": topic.excluded,
        "record_count": topic.count,
    }


def _run_as_data(run: Run, keys: SourceKeys) -> dict[str, Any]:
    report = reports.report(run) | {"message": keys.strip_text(run.message)}
    return {"id": run.pk, "started": timestamp(run.started_at), **report}
