"""A capture, what its page loads, and a crawler's list of them."""

import re
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from crawlers.data_fields import labelled_rows
from crawlers.sources import without_credentials
from crawlers.viewing.addresses import AssetKind
from crawlers.viewing.replay import wayback_address
from webapp import kinds
from webapp.forms.captures import DayForm
from webapp.models import Capture, Crawler, Record
from webapp.services.captures import captures, holdings, replaying
from webapp.views.common import page_of
from webapp.views.frames import ASSET_HEADERS, asset_response, no_asset

SHOWN_RECORDS = 20
SHOWN_CHARACTERS = 500_000
LONGEST_FILE_NAME = 100


@require_safe
def capture(request: HttpRequest, capture_id: int) -> HttpResponse:
    found = holdings.archived().select_related("crawler", "archive").filter(pk=capture_id).first()
    if found is None:
        return render(request, "captures/gone.html", status=HTTPStatus.NOT_FOUND)
    records = replaying.records_of(found)
    context = {
        "capture": found,
        "address": without_credentials(found.url),
        "size": replaying.size_of(found),
        "wayback": wayback_address(found.url, found.fetched_at),
        "timeline": holdings.timeline_of(found),
        "records": [(record, _name_of(record)) for record in records[:SHOWN_RECORDS]],
        "more_records": max(0, records.count() - SHOWN_RECORDS),
    }
    return render(request, "captures/capture.html", context | _content(request, found))


def _name_of(record: Record) -> str:
    texts, _ = record.published
    return texts.get("title") or " · ".join(texts.values())


def _content(request: HttpRequest, capture: Capture) -> dict[str, Any]:
    if capture.location and HTTPStatus.MULTIPLE_CHOICES <= capture.status < HTTPStatus.BAD_REQUEST:
        target = holdings.target_of(capture)
        onward = ""
        if holdings.Holdings().has(target):
            onward = replaying.link_to(capture, target)
        return {"target": without_credentials(target or capture.location), "onward": onward}
    replay = replaying.replay(capture)
    document = replay.document and replaying.in_crawlers_list(capture, replay.document)
    if document and document.page and "text" in request.GET:
        return {"title": document.title, "is_page_text": True, **_shortened(document.page.text)}
    if document and document.page:
        return {
            "title": document.title,
            "view": replaying.page_view(capture, document.page),
            "other_pages": replaying.onward_links(capture, document.page),
            "is_blank": not document.page.text,
        }
    if document and document.list_path:
        page = page_of(request, document.rows)
        rows = labelled_rows(list(page), document.language)
        return {"title": document.title, "is_feed": True, "page": page, "data_rows": rows}
    if document:
        return {"title": document.title, "is_feed": True, "page": page_of(request, document.rows)}
    return {"title": replay.title, "replay": replay, **_shortened(replay.text)}


def _shortened(text: str) -> dict[str, Any]:
    return {"text": text[:SHOWN_CHARACTERS], "is_cut": len(text) > SHOWN_CHARACTERS}


@require_safe
def download(request: HttpRequest, capture_id: int) -> HttpResponse:
    found = _capture(capture_id)
    headers = ASSET_HEADERS | {"Content-Disposition": f'attachment; filename="{_file_name(found)}"'}
    return HttpResponse(captures.data_of(found), "application/octet-stream", headers=headers)


def _file_name(capture: Capture) -> str:
    without_query = re.split("[?#]", without_credentials(capture.url))[0]
    last_step = unquote(without_query.rstrip("/").rpartition("/")[2])
    name = re.sub(r"[^A-Za-z0-9.]+", "-", last_step)[-LONGEST_FILE_NAME:].strip("-.") or "capture"
    if "html" in capture.content_type and not name.endswith((".html", ".htm")):
        return f"{name}.html"
    return name


@require_safe
def image(request: HttpRequest, capture_id: int) -> HttpResponse:
    found = _capture(capture_id)
    served = replaying.as_asset(found, "media", found)
    if not served:
        raise Http404
    return asset_response(*served)


@require_safe
def asset(request: HttpRequest, capture_id: int, key: str, kind: AssetKind) -> HttpResponse:
    served = replaying.asset(_capture(capture_id), key, kind)
    if not served:
        return no_asset(HTTPStatus.NO_CONTENT)
    return asset_response(*served)


@require_safe
def follow(request: HttpRequest, capture_id: int, key: str) -> HttpResponse:
    origin = _capture(capture_id)
    target = holdings.nearest(key, origin.fetched_at)
    if target is None:
        messages.warning(request, "That address leads to one that is not in the archive. Try the Wayback Machine.")
    return redirect(target or origin)


def of_crawler(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    form = DayForm(request.GET)
    shows_assets = "assets" in request.GET
    shown = crawler.captures.filter(is_asset=shows_assets).order_by("-fetched_at", "-pk")
    if form.is_valid() and form.cleaned_data["until"]:
        shown = shown.filter(fetched_at__lte=form.end_of(form.cleaned_data["until"]))
    context = {
        "crawler": crawler,
        "page": page_of(request, shown),
        "form": form,
        "shows_assets": shows_assets,
        "assets": crawler.captures.filter(is_asset=True).count(),
    }
    return render(request, kinds.templates_for(crawler, "captures/list.html"), context)


def _capture(capture_id: int) -> Capture:
    return get_object_or_404(holdings.archived(), pk=capture_id)
