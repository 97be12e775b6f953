"""Offers to undo what a click has done to many records."""

from collections.abc import Mapping

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.timezone import now
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from webapp.models import Crawler
from webapp.services.crawlers import edits
from webapp.views.common import way_back


def offer(request: HttpRequest, page: str, said: str, action: str, fields: Mapping[str, str]) -> HttpResponse:
    """Lead to the page, and show there what was done, with a button that posts the fields to `action`.

    Unlike a message it outlives a reload, which a crawler's pages do by themselves after each run.
    """
    until = (now() + edits.TIME_TO_UNDO).timestamp()
    path = page.partition("?")[0]
    request.session["undo"] = {
        "path": path,
        "said": said,
        "action": action,
        "fields": [*fields.items()],
        "until": until,
    }
    return redirect(page)


def offer_for_edit(request: HttpRequest, page: str, said: str, made: edits.Made) -> HttpResponse:
    return offer(request, page, said, reverse("undo-edit", args=[made.edit.crawler_id, made.edit.pk]), {})


def end_offer(request: HttpRequest) -> None:
    request.session.pop("undo", None)


@require_POST
def undo(request: HttpRequest, crawler_id: int, edit_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    end_offer(request)
    try:
        edits.undo(crawler.pk, pk=edit_id)
        messages.success(request, "That is undone, and the records are as they were.")
    except FieldmarkError as error:
        messages.error(request, str(error))
    return redirect(way_back(request, crawler.get_absolute_url()))
