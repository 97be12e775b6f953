"""The JSON API: its requests, parameters and answers. `openapi` describes them."""

from typing import Any, TypeVar

from django import forms
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse

from crawlers import FieldmarkError
from crawlers.exports.json import record_as_data
from crawlers.exports.records import timestamp
from crawlers.source_keys import SourceKeys, public_address
from webapp.models import Crawler, Run, Workspace
from webapp.services.crawlers import crawlers
from webapp.services.exports import exports
from webapp.services.exports.records import keys_of
from webapp.services.runs import reports
from webapp.views.access import endpoint, failure

USUAL_LIMIT = 100
MAX_LIMIT = 1000
LARGEST_NUMBER = 2**63 - 1

Listed = TypeVar("Listed", bound=Model)


class NoParameters(forms.Form):
    def read(self) -> dict[str, Any]:
        """Return the parameters, or raise FieldmarkError about the first that cannot be used."""
        # A misspelt `since` would otherwise give every record, with no sign that anything was wrong.
        unknown = sorted(self.data.keys() - self.fields.keys())
        if unknown:
            known = ", ".join(self.fields) or "none"
            raise FieldmarkError(f"There is no parameter “{unknown[0]}”. This address takes: {known}.")
        for name, errors in self.errors.items():
            raise FieldmarkError(f"The parameter “{name}” cannot be used. {errors[0]}")
        return self.cleaned_data


class PageParameters(NoParameters):
    limit = forms.IntegerField(required=False, min_value=1, max_value=MAX_LIMIT)
    after = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_NUMBER)

    def clean_limit(self) -> int:
        return self.cleaned_data["limit"] or USUAL_LIMIT

    def clean_after(self) -> int:
        return self.cleaned_data["after"] or 0


class CrawlerParameters(PageParameters):
    name = forms.CharField(required=False)
    tag = forms.CharField(required=False)


class RecordParameters(PageParameters):
    since = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_NUMBER)
    cursor = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_NUMBER)


@endpoint("GET", "HEAD")
def list_crawlers(request: HttpRequest) -> HttpResponse:
    asked = CrawlerParameters(request.GET).read()
    found = Crawler.objects.filter(pk__gt=asked["after"]).defer("history", "order").order_by("pk")
    if asked["name"]:
        found = found.filter(name=asked["name"])
    if asked["tag"]:
        found = found.filter(tags__name=asked["tag"])
    page, after = _first_page(found.prefetch_related("tags", "former_addresses"), asked["limit"])
    workspace_zone = Workspace.get().timezone
    summaries = [_crawler_as_data(crawler, workspace_zone) for crawler in page]
    return JsonResponse({"crawlers": summaries, "next": _next_page(request, after)})


@endpoint("GET", "HEAD")
def get_crawler(request: HttpRequest, crawler_id: int) -> HttpResponse:
    NoParameters(request.GET).read()
    crawler = _crawler(crawler_id)
    answer = _crawler_as_data(crawler, crawler.zone_name)
    many = crawler.version.many
    answer["fields"] = [{"name": name, "type": type, "many": name in many} for name, type in crawler.version.fields]
    answer["fixed"] = dict(crawler.fixed)
    return JsonResponse(answer)


@endpoint("GET", "HEAD")
def list_runs(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = _crawler(crawler_id)
    asked = PageParameters(request.GET).read()
    found = crawler.runs.order_by("-pk")
    if asked["after"]:
        found = found.filter(pk__lt=asked["after"])
    page, after = _first_page(found, asked["limit"])
    keys = keys_of(crawler)
    return JsonResponse({"runs": [_run_as_data(run, keys) for run in page], "next": _next_page(request, after)})


@endpoint("GET", "HEAD")
def list_records(request: HttpRequest, crawler_id: int) -> HttpResponse:
    asked = RecordParameters(request.GET).read()
    crawler = _crawler(crawler_id)
    # Read before any record and handed from page to page, since a record on an earlier page may change meanwhile.
    cursor = asked["cursor"]
    if cursor is None:
        cursor = exports.select(crawler, asked["since"]).cursor
    page, after = exports.page_of_records(crawler, asked["since"], asked["after"], asked["limit"])
    records = [record_as_data(record) for record in page]
    return JsonResponse({"records": records, "cursor": cursor, "next": _next_page(request, after, cursor=cursor)})


@endpoint("POST")
def run_now(request: HttpRequest, crawler_id: int) -> HttpResponse:
    NoParameters(request.GET).read()
    crawlers.run_soon(_crawler(crawler_id))
    is_alive = Workspace.get().crawler_process_is_alive
    message = "The run starts shortly." if is_alive else "The run waits until the crawler process is started."
    return JsonResponse({"message": message, "crawler_process_alive": is_alive}, status=202)


@endpoint(needs_token=False)
def unknown_address(request: HttpRequest, rest: str = "") -> HttpResponse:
    return failure(404, "The API has no such address. /api/docs and /api/openapi.json list those that it has.")


def _crawler(crawler_id: int) -> Crawler:
    crawler = Crawler.objects.filter(pk=crawler_id).first()
    if crawler is None:
        raise Http404(f"There is no crawler with the id {crawler_id}. /api/crawlers lists them.")
    return crawler


def _first_page(ordered: QuerySet[Listed], limit: int) -> tuple[list[Listed], int | None]:
    """Return a page, and the `after` of the next one if there is one."""
    found = list(ordered[: limit + 1])
    if len(found) <= limit:
        return found, None
    return found[:limit], found[limit - 1].pk


def _next_page(request: HttpRequest, after: int | None, **carried: int) -> str | None:
    if after is None:
        return None
    query = request.GET.copy()
    for name, value in {"after": after, **carried}.items():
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


def _run_as_data(run: Run, keys: SourceKeys) -> dict[str, Any]:
    report = reports.report(run) | {"message": keys.strip_text(run.message)}
    return {"id": run.pk, "started": timestamp(run.started_at), **report}
