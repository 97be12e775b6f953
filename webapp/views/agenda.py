"""A collection's page for visitors, and its single events for their calendars.

Nothing here reads the session, so a visitor gets no cookie.
"""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.cache import get_conditional_response
from django.utils.timezone import now
from django.views.decorators.clickjacking import xframe_options_exempt, xframe_options_sameorigin
from django.views.decorators.http import require_safe

from crawlers import FieldmarkError
from crawlers.agenda.entries import google_calendar_address, heading_of
from crawlers.exports import FORMATS
from webapp.forms.agenda import read_agenda_query
from webapp.forms.parameters import check_parameters
from webapp.models.collections import Collection
from webapp.services.collections import agenda, updating
from webapp.views.common import file_headers, plain_refusal


@xframe_options_exempt
def page(request: HttpRequest, collection: Collection) -> HttpResponse:
    """Answer at a collection's secret address, also in a frame on any site."""
    calendar = request.build_absolute_uri(reverse("secret-export", args=[collection.secret, "ics"]))
    addresses = {
        "events": f"{collection.secret}/",
        "calendar": calendar,
        "subscription": "webcal:" + calendar.partition(":")[2],
        "feed": reverse("secret-export", args=[collection.secret, "rss"]),
    }
    return _page(request, collection, addresses, agenda.content_security_policy())


@require_safe
@xframe_options_sameorigin
def own_page(request: HttpRequest, collection_id: int) -> HttpResponse:
    """Show the page to someone who is signed in, whether or not it is published."""
    collection = get_object_or_404(Collection, pk=collection_id)
    policy = agenda.content_security_policy() + "; frame-ancestors 'self'"
    return _page(request, collection, {"events": "page/"}, policy)


@login_not_required
@require_safe
def event(request: HttpRequest, secret: str, key: str, format: str) -> HttpResponse:
    return _event(request, Collection.objects.filter(secret=secret).first(), key, format)


@require_safe
def own_event(request: HttpRequest, collection_id: int, key: str, format: str) -> HttpResponse:
    return _event(request, get_object_or_404(Collection, pk=collection_id), key, format)


def _page(request: HttpRequest, collection: Collection, addresses: dict[str, str], policy: str) -> HttpResponse:
    try:
        query = read_agenda_query(request.GET)
    except FieldmarkError as error:
        response = plain_refusal(str(error))
    else:
        updating.catch_up(collection)
        shown = agenda.Agenda(collection, query)
        etag = f'W/"{shown.fingerprint()}"'
        response = get_conditional_response(request, etag) or HttpResponse(
            shown.render(addresses).encode(errors="replace")
        )
        response["ETag"] = etag
        for name, value in file_headers(collection.name, "html", as_attachment=False).items():
            response[name] = value
    response["Content-Security-Policy"] = policy
    response["Referrer-Policy"] = "no-referrer"
    return response


def _event(request: HttpRequest, collection: Collection | None, key: str, format: str) -> HttpResponse:
    try:
        check_parameters(request.GET, [])
    except FieldmarkError as error:
        return plain_refusal(str(error))
    record = collection and agenda.dated_record(collection, key)
    if not record or format not in ("ics", "google"):
        return plain_refusal("This event is no longer listed.", status=404)
    if format == "google":
        return HttpResponseRedirect(google_calendar_address(record, now()), headers={"Referrer-Policy": "no-referrer"})
    headers = file_headers(heading_of(record)[:60], "ics", as_attachment=True)
    return HttpResponse(agenda.calendar_of(record), FORMATS["ics"].content_type, headers=headers)
