"""The JSON API. `openapi` describes it."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from crawlers import FieldmarkError
from crawlers.exports.json import record_as_data
from webapp.models import Crawler, Workspace
from webapp.services.accounts import credentials
from webapp.services.crawlers import crawlers
from webapp.services.exports import exports
from webapp.views.api import answers, openapi
from webapp.views.api.queries import CrawlersQuery, PageQuery, Query, RecordsQuery
from webapp.views.api.reference import outline
from webapp.views.common import View

logger = logging.getLogger(__name__)


def endpoint(*methods: str, needs_token: bool = True) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
            try:
                refusal = _without_token(request) if needs_token else None
                return refusal or _wrong_method(request, methods) or view(request, **arguments)
            except Http404 as error:
                return failure(404, str(error))
            except FieldmarkError as error:
                return failure(400, str(error))
            except Exception:
                logger.exception("An API request stopped on an unexpected error.")
                return failure(500, "Fieldmark stopped on an unexpected error. Try again; its log has the details.")

        # No cookie counts here, so another site has nothing to forge a request with.
        return login_not_required(csrf_exempt(never_cache(guarded)))

    return decorate


def failure(status: int, sentence: str, headers: dict[str, str] | None = None) -> HttpResponse:
    return JsonResponse({"error": sentence}, status=status, headers=headers)


def bearer_token(request: HttpRequest) -> str | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def _without_token(request: HttpRequest) -> HttpResponse | None:
    if (secret := bearer_token(request)) is None:
        advice = "Send a token in the header “Authorization: Bearer TOKEN”. Make one under Settings, API."
        return failure(401, advice, {"WWW-Authenticate": "Bearer"})
    if not credentials.use_token(secret):
        advice = "This token is unknown or was revoked. Make a new one under Settings, API."
        return failure(401, advice, {"WWW-Authenticate": 'Bearer error="invalid_token"'})
    return None


def _wrong_method(request: HttpRequest, methods: tuple[str, ...]) -> HttpResponse | None:
    if not methods or request.method in methods:
        return None
    return failure(405, f"This address takes {methods[0]}, not {request.method}.", {"Allow": ", ".join(methods)})


@endpoint("GET", "HEAD")
def list_crawlers(request: HttpRequest) -> HttpResponse:
    page, after = answers.page_of_crawlers(**CrawlersQuery(request.GET).read())
    return JsonResponse({"crawlers": page, "next": _next_page(request, after)})


@endpoint("GET", "HEAD")
def get_crawler(request: HttpRequest, crawler_id: int) -> HttpResponse:
    Query(request.GET).read()
    return JsonResponse(answers.crawler_as_data(_crawler(crawler_id)))


@endpoint("GET", "HEAD")
def list_runs(request: HttpRequest, crawler_id: int) -> HttpResponse:
    page, after = answers.page_of_runs(_crawler(crawler_id), **PageQuery(request.GET).read())
    return JsonResponse({"runs": page, "next": _next_page(request, after)})


@endpoint("GET", "HEAD")
def list_records(request: HttpRequest, crawler_id: int) -> HttpResponse:
    query, crawler = RecordsQuery(request.GET).read(), _crawler(crawler_id)
    # Read before any record and handed from page to page, since a record on an earlier page may change meanwhile.
    cursor = exports.select(crawler, query["since"]).cursor if query["cursor"] is None else query["cursor"]
    page, after = exports.page_of_records(crawler, query["since"], query["after"], query["limit"])
    records = [record_as_data(record) for record in page]
    return JsonResponse({"records": records, "cursor": cursor, "next": _next_page(request, after, cursor=cursor)})


@endpoint("POST")
def run_now(request: HttpRequest, crawler_id: int) -> HttpResponse:
    Query(request.GET).read()
    crawlers.run_soon(_crawler(crawler_id))
    is_alive = Workspace.get().crawler_process_is_alive
    message = "The run starts shortly." if is_alive else "The run waits until the crawler process is started."
    return JsonResponse({"message": message, "crawler_process_alive": is_alive}, status=202)


@endpoint("GET", "HEAD", needs_token=False)
def document(request: HttpRequest) -> HttpResponse:
    return JsonResponse(openapi.DOCUMENT, json_dumps_params={"indent": 2})


@endpoint(needs_token=False)
def nothing(request: HttpRequest, rest: str = "") -> HttpResponse:
    return failure(404, "The API has no such address. /api/docs and /api/openapi.json list those that it has.")


def _crawler(crawler_id: int) -> Crawler:
    if crawler := Crawler.objects.filter(pk=crawler_id).first():
        return crawler
    raise Http404(f"There is no crawler with the id {crawler_id}. /api/crawlers lists them.")


def _next_page(request: HttpRequest, after: int | None, **carried: int) -> str | None:
    if after is None:
        return None
    query = request.GET.copy()
    for name, value in {"after": after, **carried}.items():
        query[name] = str(value)
    return request.build_absolute_uri(f"?{query.urlencode()}")


def reference(request: HttpRequest) -> HttpResponse:
    return render(request, "openapi/reference.html", outline(openapi.DOCUMENT))
