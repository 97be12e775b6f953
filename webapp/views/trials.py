"""The page of a test run, for a draft or for a saved crawler."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from crawlers import Extractor, FieldmarkError
from crawlers.sources import Source
from webapp.models import Crawler, Draft
from webapp.services.marking import drafts, trials
from webapp.services.marking.fields import colours, field_colours
from webapp.services.marking.further_pages import propose_further_pages
from webapp.services.runs import moves, store

MOST_SHOWN = 200


def test_draft(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = get_object_or_404(Draft, pk=draft_id)
    if request.method != "POST":
        return redirect(draft)
    extractor = drafts.extractor_of(draft)
    context = {
        "draft": draft,
        "mark_url": reverse("mark-row", args=[draft_id]),
        "colours": colours([*draft.training_set.types, *extractor.all_types]),
    }
    address = moves.current_address(draft.crawler) if draft.crawler else ""
    return render(request, "marking/test_run.html", context | _trial(draft.source, extractor, address))


def test_crawler(request: HttpRequest, crawler_id: int) -> HttpResponse:
    crawler = get_object_or_404(Crawler, pk=crawler_id, kind=Crawler.LIST)
    if request.method != "POST":
        return redirect(crawler)
    context = {
        "crawler": crawler,
        "mark_url": reverse("edit", args=[crawler_id]),
        "colours": field_colours(crawler.version),
    }
    context |= _trial(crawler.source, store.current_extractor(crawler), moves.current_address(crawler))
    return render(request, "marking/test_run.html", context)


@require_POST
def further_pages(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    return JsonResponse(propose_further_pages(get_object_or_404(Draft, pk=draft_id)))


def _trial(source: Source, extractor: Extractor, address: str) -> dict[str, Any]:
    try:
        trial = trials.try_out(source, extractor, address)
    except FieldmarkError as error:
        return {"error": str(error)}
    rows = trial.result.rows
    held = [(rows[found.row], found.reason, trial.ticket(found.row)) for found in trial.result.held[:MOST_SHOWN]]
    return {
        "trial": trial,
        "columns": list(extractor.all_types),
        "many": extractor.published_lists,
        "records": trial.result.records[:MOST_SHOWN],
        "held": held,
        "left_out": trial.result.left_out[:MOST_SHOWN],
    }
