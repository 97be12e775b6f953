"""A collection's page for visitors, and its single events for their calendars.

A visitor needs no cookie and gets none, since browsers keep them from a frame on another site.
"""

from urllib.parse import urlencode

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.cache import get_conditional_response
from django.utils.timezone import now
from django.views.decorators.clickjacking import xframe_options_exempt, xframe_options_sameorigin
from django.views.decorators.http import require_safe

from crawlers import FieldmarkError
from crawlers.collections.agenda.entries import calendar_of, google_event_of
from crawlers.exports import FORMATS
from crawlers.exports.records import title_of
from webapp.forms.agenda import read_agenda_query
from webapp.forms.parameters import check_parameters
from webapp.models.collections import Collection
from webapp.services.collections import agenda, publishing
from webapp.views.common import file_headers, plain_refusal, secret_address, status_for, subscription_address

HTML = "html"
GOOGLE = "google"
NO_EVENT = "This event is no longer listed."
LONGEST_FILE_NAME = 60


@xframe_options_exempt
def page(request: HttpRequest, collection: Collection) -> HttpResponse:
    """Answer at a collection's secret address, also in a frame on any site."""
    addresses = {
        "events": f"{collection.secret}/",
        "calendar": secret_address(request, collection.secret, "ics"),
        "subscription": subscription_address(request, collection.secret),
        "feed": secret_address(request, collection.secret, "rss"),
    }
    return _page(request, collection, addresses, agenda.content_security_policy())


@require_safe
@xframe_options_sameorigin
def own_page(request: HttpRequest, collection_id: int) -> HttpResponse:
    """Show the page to someone who is signed in, whether or not it is published."""
    collection = get_object_or_404(Collection, pk=collection_id)
    policy = agenda.content_security_policy() + "; frame-ancestors 'self'"
    return _page(request, collection, {"events": "page/"}, policy)


def download(request: HttpRequest, collection: Collection) -> StreamingHttpResponse:
    check_parameters(request.GET, [])
    publishing.catch_up_to_serve(collection)
    headers = file_headers(collection.name, HTML, as_attachment=True)
    return StreamingHttpResponse(agenda.write_page(collection), "text/html; charset=utf-8", headers=headers)


@login_not_required
@require_safe
def event(request: HttpRequest, secret: str, key: str, format: str) -> HttpResponse:
    collection = Collection.objects.filter(secret=secret).first()
    if collection is None:
        return plain_refusal(NO_EVENT, status=404)
    if (key, format) == ("all", GOOGLE) and not request.GET:
        return _to_google({"cid": subscription_address(request, collection.secret)})
    return _event(request, collection, key, format)


@require_safe
def own_event(request: HttpRequest, collection_id: int, key: str, format: str) -> HttpResponse:
    return _event(request, get_object_or_404(Collection, pk=collection_id), key, format)


def _page(request: HttpRequest, collection: Collection, addresses: dict[str, str], policy: str) -> HttpResponse:
    # A refusal has to be readable in the frame too.
    try:
        query = read_agenda_query(request.GET)
        publishing.catch_up_to_serve(collection)
        response = _unless_known(request, agenda.Agenda(collection, query), addresses)
    except FieldmarkError as error:
        response = plain_refusal(str(error), status_for(error))
    response["Content-Security-Policy"] = policy
    response["Referrer-Policy"] = "no-referrer"
    return response


def _unless_known(request: HttpRequest, shown: agenda.Agenda, addresses: dict[str, str]) -> HttpResponse:
    etag = f'W/"{shown.fingerprint()}"'
    response = get_conditional_response(request, etag)
    if response is None:
        response = HttpResponse(shown.render(addresses).encode(errors="replace"))
    response["ETag"] = etag
    for name, value in file_headers(shown.collection.name, HTML, as_attachment=False).items():
        response[name] = value
    return response


def _event(request: HttpRequest, collection: Collection, key: str, format: str) -> HttpResponse:
    try:
        check_parameters(request.GET, [])
        publishing.catch_up_to_serve(collection)
    except FieldmarkError as error:
        return plain_refusal(str(error), status_for(error))
    record = agenda.dated_record(collection, key)
    if record is None or format not in ("ics", GOOGLE):
        return plain_refusal(NO_EVENT, status=404)
    if format == GOOGLE:
        return _to_google(google_event_of(record, now()))
    headers = file_headers(title_of(record)[:LONGEST_FILE_NAME], "ics", as_attachment=True)
    return HttpResponse(calendar_of(record), FORMATS["ics"].content_type, headers=headers)


def _to_google(query: dict[str, str]) -> HttpResponse:
    address = "https://calendar.google.com/calendar/render?" + urlencode(query, errors="replace")
    return HttpResponseRedirect(address, headers={"Referrer-Policy": "no-referrer"})
