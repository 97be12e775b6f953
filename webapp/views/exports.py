"""Downloading the records of a crawler, a tag, a topic or a collection, and sharing them by secret addresses."""

from collections.abc import Iterable
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db.models.functions import Lower
from django.http import Http404, HttpRequest, HttpResponse, QueryDict, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.cache import get_conditional_response
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from crawlers import FieldmarkError
from crawlers.exports import FORMATS
from crawlers.source_keys import SourceKeys
from webapp.forms.parameters import check_parameters
from webapp.forms.search import SearchForm
from webapp.models import Crawler, Tag
from webapp.models.collections import Collection
from webapp.models.search import SavedSearch
from webapp.models.topics import Topic
from webapp.services.accounts import secret_addresses
from webapp.services.accounts.secret_addresses import Owner
from webapp.services.archives.exporting import warc_of
from webapp.services.collections import publishing
from webapp.services.crawlers import definitions
from webapp.services.exports import exports
from webapp.services.search import hits
from webapp.views import agenda
from webapp.views.access import account_of
from webapp.views.common import file_headers, plain_refusal, secret_address, status_for

WARC = "warc"


@require_safe
def download(request: HttpRequest, model: type[exports.Subject], subject_id: int, format: str) -> HttpResponseBase:
    subject = cast(exports.Subject, get_object_or_404(model, pk=subject_id))
    if format == agenda.HTML and isinstance(subject, Collection):
        return agenda.download(request, subject)
    if format != WARC:
        return _stream(request, subject, format, as_attachment=True)
    check_parameters(request.GET, [])
    if isinstance(subject, Collection):
        publishing.catch_up_to_serve(subject)
    chunks: Iterable[bytes] = ()
    if request.method != "HEAD":
        chunks = warc_of(subject, is_gzipped=True)
    headers = file_headers(subject.name, "warc.gz", as_attachment=True)
    return StreamingHttpResponse(chunks, "application/gzip", headers=headers)


@require_safe
def download_definition(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    check_parameters(request.GET, [])
    headers = file_headers(crawler.name, "definition.json", as_attachment=True)
    return HttpResponse(definitions.definition_json(crawler), "application/json", headers=headers)


@login_not_required
@xframe_options_exempt
@require_safe
def by_secret(request: HttpRequest, secret: str, format: str) -> HttpResponseBase:
    owner = secret_addresses.owner_of(secret)
    if owner is None:
        return plain_refusal("Nothing is published at this address. It may have been replaced or revoked.", status=404)
    if format == agenda.HTML and isinstance(owner, Collection):
        return agenda.page(request, owner)
    try:
        return _stream(request, owner, format, as_attachment=False)
    except Http404 as error:
        return plain_refusal(str(error), status=404)
    except FieldmarkError as error:
        return plain_refusal(str(error), status_for(error))


def _stream(request: HttpRequest, owner: Owner, extension: str, as_attachment: bool) -> HttpResponseBase:
    if extension not in FORMATS:
        raise Http404(f"There is no such format here. Use one of: {', '.join(FORMATS)}. A collection has html too.")
    format = FORMATS[extension]
    selection = _select(request, owner)
    # Weak, because two exports of the same records differ in when they were made.
    etag = f'W/"{selection.fingerprint(format)}"'
    response: HttpResponseBase | None = get_conditional_response(request, etag)
    if response is None:
        chunks: Iterable[bytes] = ()
        if request.method != "HEAD":
            chunks = selection.write(format)
        response = StreamingHttpResponse(chunks, format.content_type)
    response["ETag"] = etag
    if selection.cursor is not None:
        response["Fieldmark-Cursor"] = str(selection.cursor)
    for name, value in file_headers(owner.name, extension, as_attachment).items():
        response[name] = value
    return response


def _select(request: HttpRequest, owner: Owner) -> exports.Selection:
    if isinstance(owner, SavedSearch):
        check_parameters(request.GET, [])
        criteria = SearchForm(QueryDict(owner.parameters)).criteria()
        return hits.select_latest(criteria, owner.name, request.build_absolute_uri(owner.get_absolute_url()))
    check_parameters(request.GET, ["since"])
    since = exports.parse_cursor(request.GET.get("since"))
    if not isinstance(owner, Collection):
        return exports.select(owner, since)
    publishing.catch_up_to_serve(owner)
    return exports.select(owner, since, page=request.build_absolute_uri(request.path.rpartition(".")[0] + ".html"))


def share(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    context = {
        "crawler": crawler,
        "tags": crawler.tags.order_by("name"),
        "key_names": SourceKeys(crawler.url).names,
        "key_warning": definitions.key_warning(crawler),
    }
    return _share(request, crawler, "download", "exports/crawler.html", context)


def tag(request: HttpRequest, tag_id: int) -> HttpResponse:
    tag = get_object_or_404(Tag, pk=tag_id)
    context = {"tag": tag, "crawlers": tag.crawlers.defer("history", "order", "settled").order_by(Lower("name"))}
    return _share(request, tag, "download-tag", "exports/tag.html", context)


def share_topic(request: HttpRequest, topic_id: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=topic_id)
    return _share(request, topic, "download-topic", "exports/topic.html", {"topic": topic})


def _share(
    request: HttpRequest, subject: Crawler | Tag | Topic, download_view: str, template: str, context: dict[str, Any]
) -> HttpResponse:
    if request.method != "POST":
        context |= format_addresses(request, subject, download_view) | {"has_dates": exports.has_dates(subject)}
        return render(request, template, context)
    if "revoke" in request.POST:
        secret_addresses.revoke(subject)
        messages.success(request, "The addresses no longer work.")
    else:
        secret_addresses.replace(subject, account_of(request))
        messages.success(request, "There are new addresses.")
    return redirect(request.path)


def format_addresses(request: HttpRequest, subject: exports.Subject, download_view: str) -> dict[str, Any]:
    """Give a page's context for the list of formats, and note that this person has seen their secret addresses."""
    secret_addresses.note_holder(account_of(request), [subject])
    secret = subject.secret
    formats = [
        {
            "label": format.label,
            "download": reverse(download_view, args=[subject.pk, name]),
            "address": secret and secret_address(request, secret, name),
        }
        for name, format in FORMATS.items()
    ]
    warc = reverse(download_view, args=[subject.pk, WARC])
    return {"formats": formats, "warc": warc, "has_secret": bool(secret)}
