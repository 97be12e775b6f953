"""The marking screen: the page, the state that its script asks for, and the ways into and out of it."""

import json
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST

from crawlers import FieldmarkError
from crawlers.interruption import Interrupted
from crawlers.training import TrainingSet
from crawlers.training.gestures import WhichRecord
from crawlers.values import TYPES, languages
from webapp import kinds
from webapp.forms.steps import control_value
from webapp.models import Crawler, Draft, Version
from webapp.services.marking import actions, addresses, drafts, fields, lists, screen, steps, suggested, trials
from webapp.services.marking.rows import PageRows, rows_at_once, rows_to_show
from webapp.services.marking.whole_readings import stop_readings, until_next_change
from webapp.views.common import way_back


@never_cache
def mark(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = Draft.objects.filter(pk=draft_id).first()
    if draft is None:
        messages.info(request, "Those marks have been saved or discarded already.")
        return redirect("home")
    draft = drafts.catch_up(draft)
    shown = rows_to_show(draft.training_set, request.GET.get("copy"))
    sample = shown.sample(draft)
    at_once = rows_at_once(shown, request.GET.get("at", "0"))
    context = {
        "draft": draft,
        "training_set": shown.training_set,
        "copy": sample.get("copy"),
        "feeds": [] if draft.crawler else shown.advertised_feeds(),
        "frames": [] if draft.crawler else shown.embedded_lists(),
        "load_more": _load_more_offer(draft, shown.training_set),
        "offers_browser": isinstance(shown, PageRows) and steps.may_show_more_in_browser(draft, shown.snapshot),
        "lists": None if shown.is_detail else lists.choice_of(draft, shown.training_set),
        "data": {"sample": sample, "state": screen.state(draft, at_once), "types": TYPES},
        "languages": languages(),
        "known_fields": fields.list_field_names(),
        "is_repair": _is_repair(draft),
        "may_suggest": draft.crawler is None and not shown.is_detail,
    }
    return render(request, kinds.templates_for(draft.crawler, "marking/mark.html"), context)


def _load_more_offer(draft: Draft, training_set: TrainingSet) -> dict[str, str] | None:
    button = steps.proposed_button(draft, training_set.list_snapshot)
    if button is None:
        return None
    return {"words": button.words, "value": control_value(button)}


def _is_repair(draft: Draft) -> bool:
    """Tell whether the draft began with the marks of a repair, or of a try at one."""
    if draft.crawler is None:
        return False
    return draft.crawler.version.kind == Version.REPAIRED or draft.since != draft.crawler.version.since


@never_cache
@gzip_page
def state(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    """Answer the screen's script with the state, after the change that it has posted, if any."""
    draft = Draft.objects.filter(pk=draft_id).first()
    if draft is None:
        return JsonResponse({"error": str(drafts.DraftGone())}, status=404)
    if request.method == "POST":
        stop_readings(draft.pk)
        try:
            change = json.loads(request.body)
            draft = screen.edit(draft, change)
        except WhichRecord as question:
            return JsonResponse({"ask": actions.describe_question(question, change)})
        except (FieldmarkError, ValueError) as error:
            return JsonResponse({"error": str(error)}, status=400)
    shown = rows_to_show(draft.training_set, request.GET.get("copy"))
    if "rest" not in request.GET:
        return JsonResponse(screen.state(draft, rows_at_once(shown, request.GET.get("near", ""))))
    try:
        with until_next_change(draft.pk):
            return JsonResponse(screen.state(draft, shown))
    except Interrupted:
        return JsonResponse({"is_overtaken": True})


@never_cache
def page_lists(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = get_object_or_404(Draft, pk=draft_id)
    return render(request, "marking/page_lists.html", {"lists": suggested.list_page_lists(draft.training_set)})


@require_POST
def preview_built_link(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    """An address that does not fit yet is an ordinary answer, since the person may still be typing."""
    draft = get_object_or_404(Draft, pk=draft_id)
    try:
        return JsonResponse(addresses.preview(draft.training_set, json.loads(request.body), drafts.zone_name(draft)))
    except (FieldmarkError, ValueError) as error:
        return JsonResponse({"error": str(error)})


@require_POST
def edit(request: HttpRequest, crawler_id: int) -> HttpResponse:
    """Reopen a crawler's marks, at a stored row or a test run's row if one is given."""
    crawler = get_object_or_404(Crawler, pk=crawler_id)
    draft = drafts.reopen(crawler)
    Draft.objects.filter(pk=draft.pk).update(return_to=way_back(request, ""))
    if "ticket" in request.POST:
        return redirect(drafts.open_at_fetched(draft, *trials.row_of(request.POST["ticket"])))
    if "row" in request.POST:
        return redirect(drafts.open_at_stored(draft, get_object_or_404(crawler.rows, key=request.POST["row"])))
    return redirect(draft)


@require_POST
def mark_row(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = get_object_or_404(Draft, pk=draft_id)
    return redirect(drafts.open_at_fetched(draft, *trials.row_of(request.POST.get("ticket", ""))))


@require_POST
def open_detail(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = get_object_or_404(Draft, pk=draft_id)
    try:
        return redirect(drafts.open_detail(draft, request.POST.get("link", "")))
    except FieldmarkError as error:
        messages.error(request, f"That record's page could not be opened. {error}")
        return redirect(draft)


@require_POST
def discard(request: HttpRequest, draft_id: UUID) -> HttpResponse:
    draft = Draft.objects.filter(pk=draft_id).first()
    if draft is None:
        return redirect("mark", draft_id)
    drafts.discard(draft)
    return redirect(way_back(request, draft.return_to) or draft.crawler or "home")
